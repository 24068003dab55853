package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// A Name is that of a definition.
type Name struct {
	Module, Name string
}

func (n Name) String() string {
	return n.Module + "." + n.Name
}

// is reports whether text is Name or Module.Name.
func (n Name) is(text string) bool {
	return text == n.Name || strings.HasSuffix(text, n.Name) && text == n.String()
}

// A Template is a parameterized type.
type Template struct {
	Name   Name
	Params []string
}

// An Instance is a parameterized type with its arguments, or why there is none.
type Instance struct {
	Text string // as it was asked for
	Type *Type
	Err  error
}

// A LeftOut is a type that reaches a fault.
type LeftOut struct {
	Name   Name
	Causes func() error // the faults that it reaches
}

// NamesInstance reports whether a type's name has arguments, as DialArg{usual} has.
func NamesInstance(name string) bool {
	return strings.Contains(name, "{")
}

// Lookup returns the type called Name, or Module.Name, or one of s.Instances.
// The error for a wrong name lists likely ones.
func (s *Schema) Lookup(name string) (*Type, error) {
	if NamesInstance(name) {
		return s.lookupInstance(name)
	}
	var found *Type
	var causes func() error
	var qualified []string
	for _, t := range s.Types {
		if (Name{t.Module, t.Name}).is(name) {
			found = t
			qualified = append(qualified, t.Module+"."+t.Name)
		}
	}
	for _, t := range s.LeftOut {
		if t.Name.is(name) {
			causes = t.Causes
			qualified = append(qualified, t.Name.String())
		}
	}
	switch {
	case len(qualified) > 1:
		return nil, fmt.Errorf("several modules define %s; say which: %s", name, strings.Join(qualified, ", "))
	case causes != nil:
		return nil, &LeftOutError{name, causes()}
	case found == nil:
		return nil, s.noSuchType(name)
	}
	return found, nil
}

// lookupInstance prefers one that was made, since s may be merged from schemas that were all asked for it.
func (s *Schema) lookupInstance(text string) (*Type, error) {
	err := fmt.Errorf("the instance %s was not compiled", text)
	for _, instance := range s.Instances {
		switch {
		case instance.Text != text:
		case instance.Err == nil:
			return instance.Type, nil
		default:
			err = &LeftOutError{text, instance.Err}
		}
	}
	return nil, err
}

// A LeftOutError is about a type that reaches faults. It begins with their places.
type LeftOutError struct {
	Name   string
	Causes error
}

func (e *LeftOutError) Error() string {
	return fmt.Sprintf("%v\n%s cannot be used until this is mended", e.Causes, e.Name)
}

func (e *LeftOutError) Unwrap() error {
	return e.Causes
}

// WarningsWithLeftOut returns the warnings, and a line that names the first so many types that are left out.
func (s *Schema) WarningsWithLeftOut(most int) []string {
	lines := slices.Clone(s.Warnings)
	var names []string
	for _, t := range s.LeftOut {
		names = append(names, t.Name.Name)
	}
	if names != nil {
		lines = append(lines, "warning: these types reach a fault, and are left out: "+list(names, most))
	}
	return lines
}

func list(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (s *Schema) noSuchType(name string) error {
	var names []string
	for _, t := range s.Templates {
		if t.Name.is(name) {
			return fmt.Errorf("%s has parameters; name an instance of it, as '%[1]s{%s}' with an argument in place of each",
				name, strings.Join(t.Params, ", "))
		}
		names = append(names, t.Name.Name)
	}
	for _, t := range s.Types {
		names = append(names, t.Name)
	}
	for _, t := range s.LeftOut {
		names = append(names, t.Name.Name)
	}
	if near := spelling.Likely(name, names); len(near) > 0 {
		return fmt.Errorf("the specification has no type %q; did you mean %s?", name, strings.Join(near, ", "))
	}
	return fmt.Errorf("the specification has no type %q; likely ones are %s", name, s.LikelyMessages())
}

// LikelyMessages lists, for an error, the types most likely to be whole messages.
func (s *Schema) LikelyMessages() string {
	const most = 20
	var constructed, others []string
	for _, t := range s.TopLevel() {
		if t.Fields != nil {
			constructed = append(constructed, t.Name)
		} else {
			others = append(others, t.Name)
		}
	}
	return list(spelling.Prefer(append(constructed, others...), "PDU", "Message"), most)
}

// Merge returns a schema in which to look up the types of several.
func Merge(schemas ...*Schema) *Schema {
	all := new(Schema)
	for _, s := range schemas {
		all.Types = append(all.Types, s.Types...)
		all.Templates = append(all.Templates, s.Templates...)
		all.Instances = append(all.Instances, s.Instances...)
		all.LeftOut = append(all.LeftOut, s.LeftOut...)
		all.Warnings = append(all.Warnings, s.Warnings...)
		all.HasUnsupported = all.HasUnsupported || s.HasUnsupported
	}
	return all
}
