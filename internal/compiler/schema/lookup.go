package schema

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// Lookup returns the type called Name, or Module.Name. The error for a wrong name lists likely ones.
func (s *Schema) Lookup(name string) (*Type, error) {
	var found []*Type
	var names, qualified []string
	for _, t := range s.Types {
		if name == t.Name || strings.HasSuffix(name, t.Name) && name == t.Module+"."+t.Name {
			found, qualified = append(found, t), append(qualified, t.Module+"."+t.Name)
		}
		names = append(names, t.Name)
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("several modules define %s; say which: %s", name, strings.Join(qualified, ", "))
	}
	if near := spelling.Likely(name, names); len(near) > 0 {
		return nil, fmt.Errorf("the specification has no type %q; did you mean %s?", name, strings.Join(near, ", "))
	}
	return nil, fmt.Errorf("the specification has no type %q; likely ones are %s", name, s.LikelyMessages())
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
	names := spelling.Prefer(append(constructed, others...), "PDU", "Message")
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
