package wire

import (
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A JSONTable gives a generated package its JSON, which as code would be a third
// of the package's build time. Reading goes by reflection, and writing by a [jsonNode] for each type.
//
// Types has a line for each type, in words. T is the number of a line, from 0,
// and R an index into Refs, or -1 for none.
//
//	bool | null | uint | big | real | array | hex | text
//	int LEAST MOST
//	word BITS
//	bits BITS [named]         -1 if that varies
//	enum R                    an *Enumeration
//	list T [set]
//	record R MEMBER...        R completes a copy of the struct, or reports false
//	choice EXTENSIBLE MEMBER...
//	ies R KIND R MEMBER...    an *IESet; single, list or optional; the struct for a repeated IE;
//	                          the members id, criticality and value, then one for each slot
//	open R R T,T... MEMBER... a function that finds the row from pointers to the enclosing
//	                          values of types T; the type for a raw value; a member for each row
//
// A MEMBER is name:flags:place:T. For a struct's field the place is its index,
// after that of its group and a dot if it has one. For a value in an interface
// it is the R of a nil pointer of the type. With no place, the member is a
// container of IEs that its struct has flattened. The flags are r for required,
// o for held in an asn1.Opt, p for held by pointer, and n for absent if nil.
// A member with a DEFAULT ends in :R, for a pointer to that.
//
// Names has a line for each declared type: its T, its name in Go, and its name in ASN.1 if that differs.
type JSONTable struct {
	Types string
	Refs  []any
	Names string

	once  sync.Once
	types []jsonType

	namesOnce sync.Once
	byGoName  map[string]*description

	roots     sync.Map   // the *jsonNode of each type that a walk has begun at, by the type of a pointer to it
	preparing sync.Mutex // held while nodes are made or filled in
	nodes     map[jsonNodeKey]*jsonNode
}

type jsonType struct {
	form    string
	words   []string // after the form, up to the members
	members []jsonMember
	element *jsonType // of a list

	holdsKey bool // whether an open type finds its key in a value of this type
}

type jsonMember struct {
	name, flags  string
	group, place int // -1 for none
	t            *jsonType
	defaultValue any // a pointer, or nil
}

// The words of a line that only asn1.Equal needs.
const (
	namedBitsWord = "named"
	setOfWord     = "set"
)

func (t *jsonType) has(word string) bool {
	return slices.Contains(t.words, word)
}

func (t *jsonType) number(i int) int64 {
	n, _ := strconv.ParseInt(t.words[i], 10, 64)
	return n
}

func (m *jsonMember) is(flag byte) bool { return strings.IndexByte(m.flags, flag) >= 0 }

func index(word string) int {
	if i, err := strconv.Atoi(word); err == nil {
		return i
	}
	return -1
}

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

func (table *JSONTable) parse(t *jsonType, words []string) {
	t.form = words[0]
	for _, word := range words[1:] {
		parts := strings.Split(word, ":")
		if len(parts) == 1 {
			t.words = append(t.words, word)
			continue
		}
		m := jsonMember{name: parts[0], flags: parts[1], group: -1, place: index(parts[2])}
		if group, place, grouped := strings.Cut(parts[2], "."); grouped {
			m.group, m.place = index(group), index(place)
		}
		if i := index(parts[3]); i >= 0 {
			m.t = &table.types[i]
		}
		if len(parts) > 4 {
			m.defaultValue = table.Refs[index(parts[4])]
		}
		t.members = append(t.members, m)
	}
	if t.form == "list" {
		t.element = &table.types[t.number(0)]
	}
	if t.form == "open" {
		for owner := range table.owners(t) {
			owner.holdsKey = true
		}
	}
}

// owners yields the enclosing types in which an open type finds its keys.
func (table *JSONTable) owners(open *jsonType) iter.Seq[*jsonType] {
	return func(yield func(*jsonType) bool) {
		for word := range strings.SplitSeq(open.words[2], ",") {
			if !yield(&table.types[index(word)]) {
				return
			}
		}
	}
}

// ref returns what a word of a type's line refers to, or nil.
func (table *JSONTable) ref(t *jsonType, word int) any {
	if i := t.number(word); i >= 0 {
		return table.Refs[i]
	}
	return nil
}

// A jsonWalk is a walk through a value by a table.
type jsonWalk struct {
	table     *JSONTable
	enclosing []enclosing
}

type enclosing struct {
	t *jsonType
	v reflect.Value
}

// heldType returns the pointer type of a value in an interface.
func (k *jsonWalk) heldType(m *jsonMember) reflect.Type {
	return reflect.TypeOf(k.table.Refs[m.place])
}

// call calls a generated function, which returns one result, on pointers to the values.
func call(function any, values ...reflect.Value) reflect.Value {
	f := reflect.ValueOf(function)
	for i, v := range values {
		values[i] = v.Addr().Convert(f.Type().In(i))
	}
	return f.Call(values)[0]
}

// row returns the member for the row of an open type that its keys select, or nil.
// It reports false if the walk began within the value that has the keys.
func (k *jsonWalk) row(t *jsonType) (m *jsonMember, hasKeys bool) {
	var owners []reflect.Value
	for owner := range k.table.owners(t) {
		i := len(k.enclosing) - 1
		for i >= 0 && k.enclosing[i].t != owner {
			i--
		}
		if i < 0 {
			return nil, false
		}
		owners = append(owners, k.enclosing[i].v)
	}
	if row := call(k.table.ref(t, 0), owners...).Int(); row >= 0 && t.members[row].t != nil {
		return &t.members[row], true
	}
	return nil, true
}

// unknownOf returns the member Unknown_ of a struct, or nil if it has none.
func unknownOf(v reflect.Value) **Unknown {
	if n := v.NumField(); n > 0 {
		u, _ := v.Field(n - 1).Addr().Interface().(**Unknown)
		return u
	}
	return nil
}

// as returns a pointer to v as the type that its own is defined by.
func as[T any](v reflect.Value) *T {
	return v.Addr().Convert(reflect.TypeFor[*T]()).Interface().(*T)
}

// add makes a struct's member present, and returns it.
func (m *jsonMember) add(memory *Memory, v reflect.Value) reflect.Value {
	filled := func(pointer reflect.Value) reflect.Value {
		if pointer.IsNil() {
			memory.Charge(pointer.Type().Elem().Size())
			pointer.Set(reflect.New(pointer.Type().Elem()))
		}
		return pointer.Elem()
	}
	if m.group >= 0 {
		v = filled(v.Field(m.group))
	}
	v = v.Field(m.place)
	switch {
	case m.is('o'):
		v.Field(1).SetBool(true)
		return v.Field(0)
	case m.is('p'):
		return filled(v)
	}
	return v
}

// hold puts a new value of the member's type in an interface, and returns it.
func (k *jsonWalk) hold(memory *Memory, m *jsonMember, holder reflect.Value) reflect.Value {
	memory.Charge(k.heldType(m).Elem().Size())
	pointer := reflect.New(k.heldType(m).Elem())
	holder.Set(pointer)
	return pointer.Elem()
}

// The members of an "ies" type.
const (
	ieID = iota
	ieCriticality
	ieValue
	ieFirstSlot
)

// isChoice reports whether a struct that holds IEs has them as alternatives.
func isChoice(t reflect.Type) bool {
	first := t.Field(0)
	return first.Name == "Alt" && first.Type.Kind() == reflect.Interface
}
