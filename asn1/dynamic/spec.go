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

// instances caches the instances of parameterized types that have been asked for.
// A compiled schema cannot be added to, so each instance is compiled from the sources again.
type instances struct {
	sources []extract.Source
	prefer  []string

	mutex  sync.Mutex // guards byName
	byName map[string]*schema.Schema
}

// Load compiles the modules in the files and folders together. A file may be
// ASN.1 source, a 3GPP .docx or its .zip, a text export, or an RFC.
//
// Load goes on past an error in a module. It leaves out the types that depend on the
// faulty part, and [Spec.Warnings] reports them. If no type is left, Load fails, and
// its error lists every fault with its position.
func Load(paths ...string) (*Spec, error) {
	return Loader{}.Load(paths...)
}

// LoadFS is like [Load], but reads from a file system, such as an embedded one.
// With no paths it loads the whole file system.
func LoadFS(fsys fs.FS, paths ...string) (*Spec, error) {
	return Loader{}.LoadFS(fsys, paths...)
}

// A Loader is for files and folders that hold different copies of the same module.
type Loader struct {
	// Prefer names the files or folders whose copy is to be used. They must be among those that are loaded.
	Prefer []string
}

// Load is like the function [Load], with the loader's preferences.
func (l Loader) Load(paths ...string) (*Spec, error) {
	return l.compile(extract.Load(paths...))
}

// LoadFS is like the function [LoadFS], with the loader's preferences.
func (l Loader) LoadFS(fsys fs.FS, paths ...string) (*Spec, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	return l.compile(extract.LoadFS(fsys, paths...))
}

// compile takes the two results of extract.Load or extract.LoadFS.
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
	cache := &instances{sources: sources, prefer: slices.Clone(l.Prefer), byName: map[string]*schema.Schema{}}
	return &Spec{schema: s, instances: cache}, nil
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

// Type returns the type with the given name. If several modules define that name, write Module.Name.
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

// compile returns a schema that has the named instance.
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
