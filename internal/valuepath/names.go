package valuepath

import (
	"iter"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// iesIn returns the types of the IEs that a name may refer to at t. The type t may be
// an IE, a list of IEs, or a record with such members.
func iesIn(t *schema.Type) (ies []*schema.Type) {
	if ie := t.IEField(); ie != nil {
		return append(ies, ie)
	}
	for _, f := range t.Fields {
		if ie := f.Type.IEField(); ie != nil {
			ies = append(ies, ie)
		}
	}
	return ies
}

// idPrefix begins the names of IEs and procedures, and may be left out.
const idPrefix = "id-"

// numberNamed returns the value of the INTEGER type t that has the given name.
func numberNamed(t *schema.Type, name string) (number int64, isNamed bool) {
	for candidate, value := range namedNumbers(t) {
		if candidate == name || strings.TrimPrefix(candidate, idPrefix) == name {
			return value.SmallInt()
		}
	}
	return 0, false
}

// namesOfNumbers returns the names that numberNamed accepts, without idPrefix.
func namesOfNumbers(t *schema.Type) (names []string) {
	for name := range namedNumbers(t) {
		names = append(names, strings.TrimPrefix(name, idPrefix))
	}
	return names
}

// namedNumbers yields the names of an INTEGER type's values: its own named numbers, and
// then the value references in its object set, such as id-RAN-UE-NGAP-ID.
func namedNumbers(t *schema.Type) iter.Seq2[string, *schema.Value] {
	return func(yield func(string, *schema.Value) bool) {
		if t.Kind != schema.Integer {
			return
		}
		for i := range t.Named {
			if !yield(t.Named[i].Name, &t.Named[i].Value) {
				return
			}
		}
		if t.Table == nil {
			return
		}
		for _, row := range t.Table.Rows {
			name := row.Object.Refs[t.Column]
			if name != "" && row.Value != nil && !yield(name, row.Value) {
				return
			}
		}
	}
}
