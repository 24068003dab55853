package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// A Name is the full name of a definition.
type Name struct {
	Module, Name string
}

func (n Name) String() string {
	return n.Module + "." + n.Name
}

// matches reports whether text is Name or Module.Name. Testing the suffix first saves
// building the full name of every type.
func (n Name) matches(text string) bool {
	return text == n.Name || strings.HasSuffix(text, n.Name) && text == n.String()
}

// A Template is a parameterized type.
type Template struct {
	Name   Name
	Params []string
}

// An Instance is a parameterized type with its arguments. It has either Type or Err.
type Instance struct {
	Text string // as it was asked for
	Type *Type
	Err  error
}

// A LeftOut is a type that cannot be used, because it reaches an error in the specification.
type LeftOut struct {
	Name   Name
	Causes func() error // returns the errors that it reaches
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
		if (Name{t.Module, t.Name}).matches(name) {
			found = t
			qualified = append(qualified, t.Module+"."+t.Name)
		}
	}
	for _, t := range s.LeftOut {
		if t.Name.matches(name) {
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

// lookupInstance returns one of s.Instances. A merged schema has an entry from each of its
// parts, and usually only one of those knows the type. So it looks for one without an error.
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

// A LeftOutError says that a type cannot be used. Its text begins with the errors that the type reaches.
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

// WarningsWithLeftOut returns the warnings, and a line that names up to limit types that are left out.
func (s *Schema) WarningsWithLeftOut(limit int) []string {
	lines := slices.Clone(s.Warnings)
	var names []string
	for _, t := range s.LeftOut {
		names = append(names, t.Name.Name)
	}
	if names != nil {
		lines = append(lines, "warning: these types reach a fault, and are left out: "+joinFirst(names, limit))
	}
	return lines
}

// joinFirst lists up to limit names, and counts the rest.
func joinFirst(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}

// noSuchType returns the error for a name that is not a type's, with the best advice that there is.
func (s *Schema) noSuchType(name string) error {
	var names []string
	for _, t := range s.Templates {
		if t.Name.matches(name) {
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
	const limit = 20
	var constructed, others []string
	for _, t := range s.TopLevel() {
		if t.Fields != nil {
			constructed = append(constructed, t.Name)
		} else {
			others = append(others, t.Name)
		}
	}
	return joinFirst(spelling.Prefer(append(constructed, others...), "PDU", "Message"), limit)
}

// Merge returns a schema that has the types of several others. It is only for looking those up.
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
