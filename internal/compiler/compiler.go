package compiler

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/check"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// Options say how to compile. The zero value is tolerant: an error in the specification
// becomes a warning, and only the types that depend on it are left out.
type Options struct {
	Strict bool     // whether any error in the specification fails the compilation
	Prefer []string // where copies of a module differ, use the copy in these files and folders

	// Types has the names that the caller will look up. Those that name an instance of a
	// parameterized type, such as Range{1, 9}, are instantiated along with the specification.
	Types []string
}

// Load compiles the specification in the given files and folders. Any error in it fails the
// compilation.
func Load(paths ...string) (*schema.Schema, error) {
	return Options{Strict: true}.Load(paths...)
}

// Compile compiles the modules of one specification. Any error in them fails the compilation.
func Compile(sources ...extract.Source) (*schema.Schema, error) {
	return Options{Strict: true}.Compile(sources...)
}

// Load compiles the specification in the given files and folders.
func (o Options) Load(paths ...string) (*schema.Schema, error) {
	sources, err := extract.Load(paths...)
	if err != nil {
		return nil, err
	}
	return o.Compile(sources...)
}

// Compile compiles the modules of one specification.
//
// It returns the specification's errors as a [syntax.Errors] if o is strict, or if no
// type survives them. Otherwise it returns a schema, which has the errors and their warnings.
func (o Options) Compile(sources ...extract.Source) (*schema.Schema, error) {
	var errs syntax.Errors
	modules, err := parse(sources, o.Prefer, &errs)
	if err != nil {
		return nil, err
	}
	instances := slices.DeleteFunc(slices.Clone(o.Types), func(name string) bool { return !schema.NamesInstance(name) })
	s := check.Modules(modules, &errs, instances...)

	// A wrong name in o.Types is not an error in the specification. Lookup reports it later.
	errs = slices.DeleteFunc(errs, func(e *syntax.Error) bool { return e.Pos.File.Name == check.RequestFile })
	s.Errors = errs.Err()

	// If names clash, even an empty schema is returned, so that the caller can try the sources separately.
	isEmpty := len(s.Types) == 0 && len(s.Instances) == 0 && len(s.Templates) == 0
	if s.Errors != nil && (o.Strict || isEmpty && !s.NamesClash) {
		return nil, s.Errors
	}
	s.Warnings = warnings(errs)
	return s, nil
}

// Generate compiles the specification in the given files and folders, and writes a Go package in
// dir. Prefer is as in [Options]. Warnings go to log.
func Generate(paths, prefer []string, dir string, options gogen.Options, log io.Writer) error {
	named := slices.AppendSeq(slices.Clone(options.Types), maps.Keys(options.Names))
	slices.Sort(named)
	s, err := Options{Prefer: prefer, Types: named}.Load(paths...)
	if err != nil {
		return err
	}

	// Without named entry points, the user wants every type. A clash of names would drop too many of them.
	takesAll := len(options.Types) == 0
	if takesAll && s.Errors != nil && (s.NamesClash || len(s.Types) == 0) {
		return s.Errors
	}

	options.Handwritten = gogen.Handwritten(dir, options.Package)
	files, err := gogen.Generate(s, options)
	if err != nil {
		return err
	}

	lines := s.Warnings
	if takesAll {
		lines = s.WarningsWithLeftOut(len(s.LeftOut))
	}
	for _, line := range lines {
		_, _ = fmt.Fprintln(log, line) // a lost warning is no reason to stop
	}
	return gogen.Write(dir, files)
}
