// Package compiler turns published specifications into a schema. Each phase is a package:
//
//	extract  takes the ASN.1 out of files and documents, keeping every line in its place
//	syntax   parses it into modules
//	check    resolves those into a schema, the graph in which nothing is left to look up
//	gogen    writes Go from a schema
//
// Package dynamic takes the place of the last for those who generate no code.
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

// Options say how to compile. The zero value goes on wherever the meaning is clear.
type Options struct {
	Strict bool     // whether any fault is an error
	Prefer []string // the files and folders whose copy of a module is the one to use
	Types  []string // the names that will be looked up, so that the instances among them are made
}

// Load compiles the specification in the given files and folders, and refuses any fault.
func Load(paths ...string) (*schema.Schema, error) {
	return Options{Strict: true}.Load(paths...)
}

// Compile compiles modules that belong together, and refuses any fault.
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

// Compile compiles modules that belong together. Their faults are an error, a
// [syntax.Errors], if o is strict or if they leave no type standing.
func (o Options) Compile(sources ...extract.Source) (*schema.Schema, error) {
	var errs syntax.Errors
	modules, err := parse(sources, o.Prefer, &errs)
	if err != nil {
		return nil, err
	}
	instances := slices.DeleteFunc(slices.Clone(o.Types), func(name string) bool { return !schema.NamesInstance(name) })
	s := check.Modules(modules, &errs, instances...)

	// A wrong name is no fault of the specification, and Lookup reports it.
	errs = slices.DeleteFunc(errs, func(e *syntax.Error) bool { return e.Pos.File.Name == check.RequestFile })
	s.Errors = errs.Err()
	isEmpty := len(s.Types) == 0 && len(s.Instances) == 0 && len(s.Templates) == 0
	if s.Errors != nil && (o.Strict || isEmpty && !s.NamesClash) {
		return nil, s.Errors
	}
	s.Warnings = warnings(errs)
	return s, nil
}

// Generate compiles the specification in the given files and folders into a Go
// package in dir. It writes its warnings to log.
func Generate(paths, prefer []string, dir string, options gogen.Options, log io.Writer) error {
	named := slices.AppendSeq(slices.Clone(options.Types), maps.Keys(options.Names))
	slices.Sort(named)
	s, err := Options{Prefer: prefer, Types: named}.Load(paths...)
	if err != nil {
		return err
	}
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
