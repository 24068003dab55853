package compiler

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// The same module often arrives more than once, for example in a document and in a file that was
// extracted from it. This file chooses which copy to compile, by these rules in order:
//
//   - If the user prefers some copies, the others are dropped.
//   - A copy in a document is dropped if a plain file from the same folder has the module.
//   - Of equal copies, the first is kept.
//
// Copies that still differ are all kept, and package check reports the clash.

// A parsedSource is a source with its modules and its syntax errors.
type parsedSource struct {
	extract.Source
	modules   []*syntax.Module
	errs      syntax.Errors
	preferred bool
}

// A moduleCopy is one source's copy of a module.
type moduleCopy struct {
	*syntax.Module
	source *parsedSource
}

// parse parses the sources, and returns their modules without the copies that are dropped. It adds
// syntax errors to errs. It fails only if a path in prefer matches no source.
func parse(sources []extract.Source, prefer []string, errs *syntax.Errors) ([]*syntax.Module, error) {
	parsed := make([]*parsedSource, len(sources))
	byName := map[string][]moduleCopy{}
	for i, source := range sources {
		p := &parsedSource{Source: source}
		p.modules = syntax.Parse(&syntax.File{Name: source.Name, Text: source.Text}, &p.errs)
		for _, m := range p.modules {
			byName[m.Name.Text] = append(byName[m.Name.Text], moduleCopy{m, p})
		}
		parsed[i] = p
	}
	err := markPreferred(parsed, prefer)
	if err != nil {
		return nil, err
	}

	dropped := map[*syntax.Module]bool{}
	for _, copies := range byName {
		kept := choose(copies, errs)
		for _, c := range copies {
			dropped[c.Module] = !slices.Contains(kept, c)
		}
	}
	var modules []*syntax.Module
	for _, p := range parsed {
		modules = append(modules, p.without(dropped, errs)...)
	}
	return modules, nil
}

// markPreferred marks the sources that are one of the paths, or lie within one.
func markPreferred(parsed []*parsedSource, paths []string) error {
	for _, path := range paths {
		found := false
		for _, p := range parsed {
			if isWithin(p.Name, path) {
				p.preferred = true
				found = true
			}
		}
		if !found {
			return fmt.Errorf("%s: its modules cannot be preferred, since it is not among the files given", path)
		}
	}
	return nil
}

// isWithin reports whether the file called name is path, or is in the folder path.
func isWithin(name, path string) bool {
	name, _ = filepath.Abs(name) // this fails only if there is no working folder
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(path, name)
	return err == nil && filepath.IsLocal(relative)
}

// choose returns the copies of one module that are kept. For a copy
// that is dropped without the user asking for that, it adds a note to errs.
func choose(copies []moduleCopy, errs *syntax.Errors) (kept []moduleCopy) {
	isPreferred := func(c moduleCopy) bool { return c.source.preferred }
	if slices.ContainsFunc(copies, isPreferred) {
		copies = slices.DeleteFunc(slices.Clone(copies), func(c moduleCopy) bool { return !isPreferred(c) })
	}

	for _, c := range copies {
		extracted := slices.IndexFunc(copies, func(other moduleCopy) bool {
			return c.source.IsDocument && !other.source.IsDocument && other.source.Folder == c.source.Folder
		})
		equal := slices.IndexFunc(kept, func(other moduleCopy) bool { return other.Equal(c.Module) })
		switch {
		case extracted >= 0:
			from := copies[extracted].source.Name
			errs.Notef(c.Name.Pos, "module %s is taken from %s, and not from this document", c.Name.Text, from)
		case equal >= 0:
			errs.Notef(c.Name.Pos, "module %s is the same as in %s, and counts once", c.Name.Text, kept[equal].source.Name)
		default:
			kept = append(kept, c)
		}
	}
	return kept
}

// without returns the source's modules that are not dropped, and adds its syntax errors to errs.
//
// It leaves out the errors inside a dropped module. If the source is a document
// and all its modules are dropped, it leaves out the errors between them too.
func (p *parsedSource) without(dropped map[*syntax.Module]bool, errs *syntax.Errors) (kept []*syntax.Module) {
	ignored := map[*syntax.Error]bool{}
	for _, m := range p.modules {
		if !dropped[m] {
			kept = append(kept, m)
			continue
		}
		for _, e := range m.Errors {
			ignored[e] = true
		}
	}

	isReplaced := p.IsDocument && kept == nil && p.modules != nil
	for _, e := range p.errs {
		if !isReplaced && !ignored[e] {
			*errs = append(*errs, e)
		}
	}
	return kept
}
