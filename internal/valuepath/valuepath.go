package valuepath

import (
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A Path is a series of steps.
type Path []Step

// A Step leads from a value to one or more values within it.
type Step struct {
	text string // as it was written
	kind stepKind

	index int    // for byIndex
	key   Path   // for bySearch, the part before the "="
	want  string // for bySearch, the part after it

	// A Resolver sets the rest.

	// numbers has the number that a key must have, for each type that the key may be of.
	// For bySearch that is the number in want. For byName it is the id of the named IE.
	numbers map[*schema.Type]int64

	members         []member              // the fields that the step may name
	followsAnyDepth bool                  // whether the step before it is **
	roles           map[*schema.Type]role // for anyDepth, the types that are worth searching
}

// A member is a field, with a type that has it.
type member struct {
	owner *schema.Type
	field *schema.Field
}

type stepKind uint8

const (
	byName         stepKind = iota // name
	anyAlternative                 // *
	byIndex                        // [2]
	bySearch                       // [id=10]
	everyElement                   // [*] or []
	anyDepth                       // **
	everyIfList                    // added by a Resolver: everyElement on a list, and no step on any other value
	badSubscript                   // anything else in brackets
)

// Parse splits a path into names and subscripts. A subscript may hold dots, as an OID has.
func Parse(text string) Path {
	var path Path
	text = strings.TrimLeft(text, ".")
	for text != "" {
		end := strings.IndexAny(text, ".[")
		if end == 0 { // a subscript
			end = strings.IndexByte(text, ']') + 1
		}
		if end <= 0 {
			end = len(text)
		}
		path = append(path, parseStep(text[:end]))
		text = strings.TrimLeft(text[end:], ".")
	}
	return path
}

func parseStep(text string) Step {
	s := Step{text: text}
	switch {
	case text == "*":
		s.kind = anyAlternative
	case text == "**":
		s.kind = anyDepth
	case text == "[*]", text == "[]":
		s.kind = everyElement
	case text[0] == '[' && strings.HasSuffix(text, "]"):
		s.parseSubscript(text[1 : len(text)-1])
	}
	return s
}

func (s *Step) parseSubscript(inside string) {
	key, want, isSearch := strings.Cut(inside, "=")
	index, err := strconv.Atoi(inside)
	switch {
	case isSearch:
		s.kind = bySearch
		s.key = Parse(key)
		s.want = want
	case err == nil && index >= 0:
		s.kind = byIndex
		s.index = index
	default:
		s.kind = badSubscript
	}
}

// String returns the step as it was written.
func (s *Step) String() string { return s.text }

// IsInList reports whether the step leads from a list to its elements.
func (s *Step) IsInList() bool {
	return s.kind == byIndex || s.kind == bySearch || s.kind == everyElement || s.kind == everyIfList
}

// Held returns the value inside v, if v is an open type whose type is known. Otherwise it returns v.
func Held(v *schema.Value) *schema.Value {
	for v.Present() && v.Type.Kind == schema.Open && v.Items() != nil {
		v = &v.Items()[0]
	}
	return v
}

// Child returns the value that a plain step leads to from v, or nil. A search finds its first match.
func (s *Step) Child(v *schema.Value) *schema.Value {
	if i := s.Index(v); i >= 0 && i < len(v.Items()) {
		return &v.Items()[i]
	}
	if f := s.Field(v); f != nil {
		return v.Member(f)
	}
	return nil
}

// Field returns the member or alternative of v's type that a plain step names, or nil.
func (s *Step) Field(v *schema.Value) *schema.Field {
	switch {
	case !v.Present():
	case s.kind == byName && (s.members != nil || s.numbers == nil): // unless it names only an IE
		return v.Type.Field(s.text)
	case s.kind == anyAlternative && v.Type.Kind == schema.Choice && v.N() >= 0:
		return v.Type.Fields[v.N()]
	}
	return nil
}

// Index returns the position that a plain step names in the list v, or -1. It may be past the end.
func (s *Step) Index(v *schema.Value) int {
	switch {
	case !v.Present() || !v.Type.Kind.IsList():
	case s.kind == byIndex:
		return s.index
	case s.kind == bySearch:
		items := v.Items()
		for i := range items {
			if s.matches(&items[i]) {
				return i
			}
		}
	}
	return -1
}

// matches reports whether an element is one that a search asks for.
func (s *Step) matches(element *schema.Value) bool {
	key := Held(element)
	for i := range s.key {
		key = Held(s.key[i].Child(key))
	}
	if !key.Present() {
		return false
	}
	if wanted, isKnown := s.numbers[key.Type]; isKnown {
		number, isSmall := key.SmallInt()
		return isSmall && number == wanted
	}
	switch t := key.Type; {
	case t.Kind == schema.Enumerated && t.Enum.Name(key.N()) == s.want:
		return true
	case (t.Kind == schema.Text || t.Kind == schema.OID || t.Kind == schema.RelativeOID) && key.Data() == s.want:
		return true
	}

	// Any other key is compared by its JSON. Hex needs no quotes, and may be in either case.
	json, err := interpret.MarshalJSON(key)
	if err != nil {
		return false
	}
	isHex := key.Type.Kind == schema.OctetString || key.Type.Kind == schema.BitString
	return string(json) == s.want || isHex && strings.EqualFold(strings.Trim(string(json), `"`), s.want)
}
