package dynamic

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A Spec is a set of ASN.1 modules, compiled.
type Spec struct {
	schema    *schema.Schema
	instances *instances
}

// Instances are those of parameterized types that have been asked for.
// A schema does not change, so each is compiled from the text again.
type instances struct {
	sources []extract.Source
	prefer  []string

	mutex  sync.Mutex
	byName map[string]*schema.Schema
}

// Load compiles the modules in the files and folders together. A file may be
// ASN.1 source, a 3GPP .docx or its .zip, a text export, or an RFC.
//
// It goes on past a fault, which [Spec.Warnings] then has, and leaves out the
// types that reach it. If none is left, the error lists every fault with its place.
func Load(paths ...string) (*Spec, error) {
	return Loader{}.Load(paths...)
}

// LoadFS is Load from a file system, such as an embedded one. No paths means all of it.
func LoadFS(fsys fs.FS, paths ...string) (*Spec, error) {
	return Loader{}.LoadFS(fsys, paths...)
}

// A Loader loads a specification that has different copies of a module.
type Loader struct {
	// Prefer names, among the files and folders that are loaded, those whose copy is to be used.
	Prefer []string
}

// Load is as the function [Load].
func (l Loader) Load(paths ...string) (*Spec, error) {
	return l.compile(extract.Load(paths...))
}

// LoadFS is as the function [LoadFS].
func (l Loader) LoadFS(fsys fs.FS, paths ...string) (*Spec, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	return l.compile(extract.LoadFS(fsys, paths...))
}

func (l Loader) compile(sources []extract.Source, err error) (*Spec, error) {
	if err != nil {
		return nil, err
	}
	s, err := compiler.Options{Prefer: l.Prefer}.Compile(sources...)
	if err != nil {
		return nil, err
	}
	if len(s.Types) == 0 && s.NamesClash && s.Errors != nil {
		return nil, s.Errors
	}
	return &Spec{s, &instances{sources: sources, prefer: slices.Clone(l.Prefer), byName: map[string]*schema.Schema{}}}, nil
}

// Warnings returns a line for each of the first faults that loading went past,
// and one that names the types which are left out.
func (s *Spec) Warnings() []string {
	return s.schema.WarningsWithLeftOut(len(s.schema.LeftOut))
}

// Types returns the names of the types, in the order written.
func (s *Spec) Types() []string {
	names := make([]string, len(s.schema.Types))
	for i, t := range s.schema.Types {
		names[i] = t.Name
	}
	return names
}

// Type returns the type called Name, or where several modules have that, Module.Name.
// An instance of a parameterized type is named with its arguments, as in DialArg{usual}.
func (s *Spec) Type(name string) (*Type, error) {
	compiled, err := s.schemaWith(name)
	if err != nil {
		return nil, err
	}
	t, err := compiled.Lookup(name)
	if err != nil {
		return nil, err
	}
	err = compiled.Supports(t)
	if err != nil {
		return nil, err
	}
	return &Type{t}, nil
}

// schemaWith returns the schema in which to look up a name.
func (s *Spec) schemaWith(name string) (*schema.Schema, error) {
	if !schema.NamesInstance(name) {
		return s.schema, nil
	}
	return s.instances.compile(name)
}

func (i *instances) compile(name string) (*schema.Schema, error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.byName[name] == nil {
		compiled, err := compiler.Options{Prefer: i.prefer, Types: []string{name}}.Compile(i.sources...)
		if err != nil {
			return nil, err
		}
		i.byName[name] = compiled
	}
	return i.byName[name], nil
}
