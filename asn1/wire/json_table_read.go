package wire

import (
	"math"
	"reflect"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// Unmarshal reads JER into *pointer, which it zeroes first. The type has the given line and ASN.1 name.
func (table *JSONTable) Unmarshal(line int, name string, text []byte, pointer any) error {
	d := description{table, table.typeAt(line), name}
	return d.unmarshal(text, pointer)
}

func (d *description) unmarshal(text []byte, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	v.SetZero()
	j := ParseJSON(text)
	r := tableReader{table: d.table}
	r.value(j, d.line, v)
	return j.Finish(d.name)
}

// A tableReader reads JER into a generated value, by reflection. Each method reads
// the JSON value j, of the type t, into the variable v. Errors are recorded in j.
type tableReader struct {
	table     *JSONTable
	enclosing []typedValue      // the values around the current one, outermost first
	within    map[*jsonType]int // how many of them have each type
}

// A typedValue is a variable with its line of the table.
type typedValue struct {
	t *jsonType
	v reflect.Value
}

// value reads a value of any type.
func (r *tableReader) value(j *JSON, t *jsonType, v reflect.Value) {
	set := func(x any) { v.Set(reflect.ValueOf(x).Convert(v.Type())) }
	switch t.kind {
	case "bool":
		v.SetBool(j.Bool())
	case "null":
		j.Null()
	case "int":
		set(j.int64(t.number(0), t.number(1)))
	case "uint":
		n, fits := j.Integer().Uint64()
		v.SetUint(n)
		if !fits {
			j.unexpected(rangeOf(0, math.MaxUint64).String())
		}
	case "big":
		set(j.Integer())
	case "enum":
		set(j.Enum(r.table.ref(t, 0).(*Enumeration)))
	case "real":
		v.SetFloat(j.Real())
	case "word":
		n := int(t.number(0))
		v.SetUint(toWord(j.Bits(n).Bytes, n))
	case "bits":
		s := j.Bits(int(t.number(0)))
		s.Bytes = OrCameEmpty(s.Bytes)
		set(s)
	case "array":
		data := j.Octets()
		copy(v.Bytes(), data)
		if len(data) != v.Len() {
			j.failAs(asn1.ErrInvalid, Size{Min: v.Len(), Max: v.Len()}.mismatch(len(data)))
		}
	case "hex":
		set(OrCameEmpty(j.Octets()))
	case "text":
		v.SetString(j.Text())
	case "ies":
		r.ies(j, t, v)
	case "open":
		r.open(j, t, v)
	default:
		r.constructed(j, t, v)
	}
}

// constructed reads a record, a CHOICE or a list.
func (r *tableReader) constructed(j *JSON, t *jsonType, v reflect.Value) {
	// As in the packed rules, only a value inside another of its own type counts toward MaxDepth.
	if r.within == nil {
		r.within = map[*jsonType]int{}
	}
	r.within[t]++
	if r.within[t] > 1 {
		defer j.Leave()
		j.Enter()
	}

	r.enclosing = append(r.enclosing, typedValue{t, v})
	switch {
	case j.err != nil:
	case t.kind == "record":
		r.record(j, t, v)
	case t.kind == "choice":
		r.choice(j, t, v)
	default:
		r.list(j, t, v)
	}
	r.enclosing = r.enclosing[:len(r.enclosing)-1]
	r.within[t]--
}

// list reads a list. It grows the slice only as elements prove valid, so a long array of invalid
// ones allocates little.
func (r *tableReader) list(j *JSON, t *jsonType, v reflect.Value) {
	n := j.Len()
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for i, element := range j.Elements() {
		if i == v.Cap() {
			hasGrown := growList(j, v, min(n, 8*i+16))
			if !hasGrown {
				return
			}
		}
		v.SetLen(i + 1)
		r.value(element, t.element, v.Index(i))
	}
}

// growList gives a slice a larger capacity. It reports false if the message cannot afford that.
func growList(j *JSON, list reflect.Value, capacity int) bool {
	added := capacity - list.Cap()
	size := list.Type().Elem().Size()
	if !j.Affords(added, size) {
		j.failAs(asn1.ErrLimit, memoryLimitMismatch(j.limit))
		return false
	}
	j.Charge(uintptr(added) * size)
	grown := reflect.MakeSlice(list.Type(), list.Len(), capacity)
	reflect.Copy(grown, list)
	list.Set(grown)
	return true
}

// record reads a SEQUENCE or a SET. It takes the members in the type's order, so an open type's key
// is read before it.
func (r *tableReader) record(j *JSON, t *jsonType, v reflect.Value) {
	j.Object()
	for i := range t.members {
		m := &t.members[i]
		member := j.Get(m.name)
		switch {
		case member == nil && m.hasFlag(requiredFlag) && m.group < 0:
			j.Need(m.name)
		case member == nil:
		case m.place < 0:
			r.value(member, m.t, v)
		default:
			r.value(member, m.t, m.add(&j.Memory, v))
		}
	}

	// A required member of an extension group is missing only if the group is present.
	for _, m := range t.members {
		if m.hasFlag(requiredFlag) && m.group >= 0 && !v.Field(m.group).IsNil() {
			j.Need(m.name)
		}
	}
	if u := unknownOf(v); u != nil {
		j.Unknown(u)
	}
}

// choice reads a CHOICE. Its struct holds the alternative in its first field, an interface.
func (r *tableReader) choice(j *JSON, t *jsonType, v reflect.Value) {
	name, value := j.Alternative()
	for i := range t.members {
		switch m := &t.members[i]; {
		case m.name != name:
			continue
		case m.place < 0:
			r.value(value, m.t, v)
		default:
			r.value(value, m.t, r.hold(&j.Memory, m, v.Field(0)))
		}
		if u := unknownOf(v); u != nil {
			j.Trailing(u)
		}
		return
	}

	isExtensible := t.words[0] == "true"
	if isExtensible {
		j.OtherAlternative(unknownOf(v))
	} else {
		j.OtherAlternative(nil)
	}
}

// open reads an open type, as the type that its keys select, or else as raw octets.
func (r *tableReader) open(j *JSON, t *jsonType, v reflect.Value) {
	if v.Kind() == reflect.Struct { // As a CHOICE's alternative, the interface is wrapped in a struct.
		v = v.Field(0)
	}
	row, hasKeys := r.row(t)
	_, isRaw := j.Raw()
	switch {
	case !isRaw && !hasKeys:
		j.fail("a value that has the key of this open type", "only a part of one")
	case isRaw || row == nil:
		held := r.hold(&j.Memory, &jsonMember{place: int(t.number(1))}, v)
		*pointerAs[asn1.Raw](held) = j.NeedRaw()
	default:
		r.value(j, row.t, r.hold(&j.Memory, row, v))
	}
}

// ies reads a container of IEs into the fields of the struct v.
func (r *tableReader) ies(j *JSON, t *jsonType, v reflect.Value) {
	set := r.table.ref(t, 0).(*IESet)
	u := unknownOf(v)
	elements := j.Elements()
	if t.words[1] == "single" {
		elements = slices.All([]*JSON{j})
	}

	var ies IEReader
	var scratch reflect.Value // the struct that repeated IEs pass through
	for _, j := range elements {
		j.Object()
		idType := t.members[ieID].t
		id := j.Need(t.members[ieID].name).int64(idType.number(0), idType.number(1))
		criticality := j.Need(t.members[ieCriticality].name).Enum(set.Criticality)
		value := j.Need(t.members[ieValue].name)

		slot := ies.Slot(&j.Memory, set, u, id, criticality)
		if slot < 0 {
			(*u).KeepRaw(value.NeedRaw())
			continue
		}
		if raw, isBroken := value.Raw(); isBroken {
			ies.keepBroken(&j.Memory, set, u, raw)
			continue
		}

		holder := v
		if ies.Repeated {
			if !scratch.IsValid() {
				scratch = reflect.New(reflect.TypeOf(r.table.ref(t, 2)).Elem())
			}
			holder = scratch.Elem()
		}
		m := &t.members[ieFirstSlot+slot]
		if isChoice(v.Type()) {
			r.value(value, m.t, r.hold(&j.Memory, m, holder.Field(0)))
		} else {
			r.value(value, m.t, m.add(&j.Memory, holder))
		}
		if ies.Repeated {
			(*u).MoveRepeat(&j.Memory, scratch.Interface(), m.place-slot)
		}
	}
	ies.Finish(&j.Memory, set, u, t.words[1] == "optional")
}

// row returns the row of an open type that its keys select, or nil if they select none.
// It reports false if no enclosing value has the keys, because reading started inside that value.
func (r *tableReader) row(t *jsonType) (m *jsonMember, hasKeys bool) {
	var owners []reflect.Value
	for owner := range r.table.owners(t) {
		i := len(r.enclosing) - 1
		for i >= 0 && r.enclosing[i].t != owner {
			i--
		}
		if i < 0 {
			return nil, false
		}
		owners = append(owners, r.enclosing[i].v)
	}
	if row := callGenerated(r.table.ref(t, 0), owners...).Int(); row >= 0 && t.members[row].t != nil {
		return &t.members[row], true
	}
	return nil, true
}

// unknownOf returns the address of a struct's field Unknown_, or nil if it has none. That field is
// always the last.
func unknownOf(v reflect.Value) **Unknown {
	if n := v.NumField(); n > 0 {
		u, _ := v.Field(n - 1).Addr().Interface().(**Unknown)
		return u
	}
	return nil
}

// add makes the member present in the struct v, and returns the variable to read its value into.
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
	case m.hasFlag(optFlag):
		v.Field(1).SetBool(true)
		return v.Field(0)
	case m.hasFlag(pointerFlag):
		return filled(v)
	}
	return v
}

// hold stores in the interface holder a pointer to a new value of the member's type, and returns that value.
func (r *tableReader) hold(memory *Memory, m *jsonMember, holder reflect.Value) reflect.Value {
	t := reflect.TypeOf(r.table.Refs[m.place]).Elem()
	memory.Charge(t.Size())
	pointer := reflect.New(t)
	holder.Set(pointer)
	return pointer.Elem()
}
