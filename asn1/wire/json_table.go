package wire

import (
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A JSONTable describes the types of a generated package, so that this package can convert them to
// and from JSON. As generated code, that would take a third of the package's build time. Reading
// uses reflection, and writing uses a node that is prepared once for each type.
//
// Types has one line for each type, made of words. Below, T is the number of another line, counted
// from 0. R is an index into Refs, or -1 for none.
//
//	bool | null | uint | big | real | array | hex | text
//	int LEAST MOST
//	word BITS                    a BIT STRING that Go holds as a number
//	bits BITS [named]            BITS is -1 if the size varies
//	enum R                       R is an *Enumeration
//	list T [set]
//	record R MEMBER...           a SEQUENCE or SET
//	choice EXTENSIBLE MEMBER...
//	ies R KIND R MEMBER...       a container of IEs
//	open R R T,T... MEMBER...    an open type
//
// In a record, R is a function that fills in the members which its open type determines, such as a
// procedure code. It is given a copy of the struct, and reports whether it succeeded.
//
// In a container of IEs, the first R is the *IESet, and the second is a nil pointer to the struct
// for a repeated IE. KIND is single, list or optional. The first three members are the id, the
// criticality and the value of an IE. One member for each slot follows.
//
// In an open type, each member is a row of the object set. The first R is a function that selects
// the row, given pointers to the enclosing values of the types T, which hold the keys. The second R
// is a nil pointer to the type for an undecoded value.
//
// A MEMBER is name:flags:place:T. If it has a DEFAULT, :R follows, for a pointer to that value.
// The place is one of these:
//
//	3      the index of a struct's field
//	2.3    field 3 of the extension group that field 2 points to
//	R      for a value in an interface, a nil pointer of its type
//	       (empty) the member is a container of IEs, which are fields of the struct itself
//
// The flags are r for required, o for held in an [asn1.Opt], p for held by pointer, and n for
// absent if nil.
//
// Names has one line for each declared type: its T, its name in Go, and its name in ASN.1 if that differs.
type JSONTable struct {
	Types string
	Refs  []any
	Names string

	once  sync.Once
	types []jsonType // Types, parsed on first use

	namesOnce sync.Once
	byGoName  map[string]*description // Names, parsed on first use

	roots     sync.Map   // from a pointer type to the *jsonNode of its element, for the types that walks have started at
	preparing sync.Mutex // held while nodes are created or filled in
	nodes     map[jsonNodeKey]*jsonNode
}

// A jsonType is one parsed line of a [JSONTable].
type jsonType struct {
	kind    string   // the first word
	words   []string // the other words, up to the members
	members []jsonMember
	element *jsonType // of a list

	holdsKey bool // whether an open type finds its key in a value of this type
}

// A jsonMember is one parsed MEMBER of a line.
type jsonMember struct {
	name, flags  string
	group, place int // -1 for none
	t            *jsonType
	defaultValue any // a pointer, or nil
}

// The flags of a member.
const (
	requiredFlag = 'r'
	optFlag      = 'o'
	pointerFlag  = 'p'
	nilableFlag  = 'n'
)

// The words of a line that only asn1.Equal needs.
const (
	namedBitsWord = "named"
	setOfWord     = "set"
)

func (t *jsonType) hasWord(word string) bool {
	return slices.Contains(t.words, word)
}

// number returns word i of the line as a number.
func (t *jsonType) number(i int) int64 {
	n, _ := strconv.ParseInt(t.words[i], 10, 64)
	return n
}

func (m *jsonMember) hasFlag(flag byte) bool { return strings.IndexByte(m.flags, flag) >= 0 }

// parseIndex returns the number in word, or -1 if it is empty.
func parseIndex(word string) int {
	if i, err := strconv.Atoi(word); err == nil {
		return i
	}
	return -1
}

// typeAt returns line i. The first call parses the whole table.
func (table *JSONTable) typeAt(i int) *jsonType {
	table.once.Do(func() {
		lines := strings.Split(strings.TrimSpace(table.Types), "\n")
		table.types = make([]jsonType, len(lines))
		for i, line := range lines {
			table.parse(&table.types[i], strings.Fields(line))
		}
	})
	return &table.types[i]
}

// parse fills in t from the words of its line.
func (table *JSONTable) parse(t *jsonType, words []string) {
	t.kind = words[0]
	for _, word := range words[1:] {
		parts := strings.Split(word, ":")
		if len(parts) == 1 {
			t.words = append(t.words, word)
			continue
		}
		t.members = append(t.members, table.parseMember(parts))
	}
	if t.kind == "list" {
		t.element = &table.types[t.number(0)]
	}
	if t.kind == "open" {
		for owner := range table.owners(t) {
			owner.holdsKey = true
		}
	}
}

// parseMember returns the member whose parts are a name, flags, a place, a type, and perhaps a default.
func (table *JSONTable) parseMember(parts []string) jsonMember {
	m := jsonMember{name: parts[0], flags: parts[1], group: -1, place: parseIndex(parts[2])}
	if group, place, isGrouped := strings.Cut(parts[2], "."); isGrouped {
		m.group = parseIndex(group)
		m.place = parseIndex(place)
	}
	if i := parseIndex(parts[3]); i >= 0 {
		m.t = &table.types[i]
	}
	if len(parts) > 4 {
		m.defaultValue = table.Refs[parseIndex(parts[4])]
	}
	return m
}

// owners yields the enclosing types in which an open type finds its keys.
func (table *JSONTable) owners(open *jsonType) iter.Seq[*jsonType] {
	return func(yield func(*jsonType) bool) {
		for word := range strings.SplitSeq(open.words[2], ",") {
			if !yield(&table.types[parseIndex(word)]) {
				return
			}
		}
	}
}

// ref returns the entry of Refs that a word of t's line refers to, or nil.
func (table *JSONTable) ref(t *jsonType, word int) any {
	if i := t.number(word); i >= 0 {
		return table.Refs[i]
	}
	return nil
}

// callGenerated calls a generated function with pointers to the values, and returns its one result.
func callGenerated(function any, values ...reflect.Value) reflect.Value {
	f := reflect.ValueOf(function)
	for i, v := range values {
		values[i] = v.Addr().Convert(f.Type().In(i))
	}
	return f.Call(values)[0]
}

// pointerAs returns the address of v as a *T. The type of v must be T, or be defined as T.
func pointerAs[T any](v reflect.Value) *T {
	return v.Addr().Convert(reflect.TypeFor[*T]()).Interface().(*T)
}

// These are the indexes of the members in the line of a container of IEs.
const (
	ieID = iota
	ieCriticality
	ieValue
	ieFirstSlot
)

// isChoice reports whether a struct that holds IEs is a CHOICE, which has them as alternatives and
// not as fields.
func isChoice(t reflect.Type) bool {
	first := t.Field(0)
	return first.Name == "Alt" && first.Type.Kind() == reflect.Interface
}
