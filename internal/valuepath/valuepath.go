// Package valuepath is the language of paths into ASN.1 values, such as
// "initiatingMessage.value.protocolIEs[id=85].value".
//
// [Parse] splits a path into steps. The plain steps lead to one value each, and
// are all that package dynamic offers: [Step.Child] takes one, and [Path.Check]
// holds them against a type.
//
// The command line has more: every element of a list, any depth, an IE by its name,
// and the inside of an opened string. Such a path may lead to several values. A
// [Resolver] (resolve.go) holds it against the types and prepares it, and a
// [Walker] (walk.go) then follows it through each message, unless [Path.Direct] can.
// A Resolver also takes the spellings of other tools (habits.go).
package valuepath

import (
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A Path is a series of steps.
type Path []Step

// A Step leads from a value to those in it.
type Step struct {
	text string // as it was written
	kind stepKind

	index int    // of byIndex
	key   Path   // of bySearch
	want  string // likewise

	// numbers has what a name stands for, by the type of the key: the name that
	// bySearch wants, or that of the IE which byName leads to. A Resolver sets it.
	numbers map[*schema.Type]int64

	members         []member // those of that name which a Resolver found
	followsAnyDepth bool

	roles map[*schema.Type]role // of anyDepth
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
	everyIfList                    // not written: everyElement for a list, and no step for another value
	badSubscript
)

// Parse splits a path into names and subscripts. A subscript may hold dots, as an OID has.
func Parse(text string) Path {
	var path Path
	for text = strings.TrimLeft(text, "."); text != ""; {
		end := strings.IndexAny(text, ".[")
		if end == 0 {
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
		s.kind, s.key, s.want = bySearch, Parse(key), want
	case err == nil && index >= 0:
		s.kind, s.index = byIndex, index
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

// Held returns the value in an open type whose type is known, and any other as it is.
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
	case s.kind == byName && (s.members != nil || s.numbers == nil):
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
			if s.finds(&items[i]) {
				return i
			}
		}
	}
	return -1
}

// finds reports whether an element is one that a search asks for.
func (s *Step) finds(element *schema.Value) bool {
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
	json, err := interpret.MarshalJSON(key)
	isHex := key.Type.Kind == schema.OctetString || key.Type.Kind == schema.BitString
	return err == nil && (string(json) == s.want || isHex && strings.EqualFold(strings.Trim(string(json), `"`), s.want))
}
