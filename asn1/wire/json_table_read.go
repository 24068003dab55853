package wire

import (
	"math"
	"reflect"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// Unmarshal is the inverse of Marshal. It zeroes *pointer first.
func (table *JSONTable) Unmarshal(line int, name string, text []byte, pointer any) error {
	d := description{table, table.typeAt(line), name}
	return d.unmarshal(text, pointer)
}

func (d *description) unmarshal(text []byte, pointer any) error {
	v, j := reflect.ValueOf(pointer).Elem(), ParseJSON(text)
	v.SetZero()
	r := tableReader{jsonWalk: jsonWalk{table: d.table}}
	r.value(j, d.line, v)
	return j.Finish(d.name)
}

type tableReader struct {
	jsonWalk
	within map[*jsonType]int // how many values of each type enclose the one at hand
}

func (r *tableReader) value(j *JSON, t *jsonType, v reflect.Value) {
	set := func(x any) { v.Set(reflect.ValueOf(x).Convert(v.Type())) }
	switch t.form {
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

func (r *tableReader) constructed(j *JSON, t *jsonType, v reflect.Value) {
	// A level counts toward the limit once a value lies within another of its type.
	if r.within == nil {
		r.within = map[*jsonType]int{}
	}
	r.within[t]++
	if r.within[t] > 1 {
		defer j.Leave()
		j.Enter()
	}
	r.enclosing = append(r.enclosing, enclosing{t, v})
	switch {
	case j.err != nil:
	case t.form == "record":
		r.record(j, t, v)
	case t.form == "choice":
		r.choice(j, t, v)
	default:
		r.list(j, t, v)
	}
	r.enclosing = r.enclosing[:len(r.enclosing)-1]
	r.within[t]--
}

// list grows the slice only as elements prove good, so that a long array of the wrong things costs nothing.
func (r *tableReader) list(j *JSON, t *jsonType, v reflect.Value) {
	n := j.Len()
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for i, element := range j.Elements() {
		if i == v.Cap() && !growList(j, v, min(n, 8*i+16)) {
			return
		}
		v.SetLen(i + 1)
		r.value(element, t.element, v.Index(i))
	}
}

// growList gives a slice a larger capacity. It reports false if the message cannot afford that.
func growList(j *JSON, list reflect.Value, capacity int) bool {
	added, size := capacity-list.Cap(), list.Type().Elem().Size()
	if !j.Affords(added, size) {
		j.failAs(asn1.ErrLimit, tooMuchMemory(j.limit))
		return false
	}
	j.Charge(uintptr(added) * size)
	grown := reflect.MakeSlice(list.Type(), list.Len(), capacity)
	reflect.Copy(grown, list)
	list.Set(grown)
	return true
}

func (r *tableReader) record(j *JSON, t *jsonType, v reflect.Value) {
	j.Object()
	for i := range t.members {
		m := &t.members[i]
		switch member := j.Get(m.name); {
		case member == nil && m.is('r') && m.group < 0:
			j.Need(m.name)
		case member == nil:
		case m.place < 0:
			r.value(member, m.t, v)
		default:
			r.value(member, m.t, m.add(&j.Memory, v))
		}
	}
	for _, m := range t.members {
		if m.is('r') && m.group >= 0 && !v.Field(m.group).IsNil() {
			j.Need(m.name)
		}
	}
	if u := unknownOf(v); u != nil {
		j.Unknown(u)
	}
}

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
	if t.words[0] == "true" {
		j.OtherAlternative(unknownOf(v))
	} else {
		j.OtherAlternative(nil)
	}
}

func (r *tableReader) open(j *JSON, t *jsonType, v reflect.Value) {
	if v.Kind() == reflect.Struct { // an alternative, which holds only the interface
		v = v.Field(0)
	}
	row, hasKeys := r.row(t)
	_, isRaw := j.Raw()
	switch {
	case !isRaw && !hasKeys:
		j.fail("a value that has the key of this open type", "only a part of one")
	case isRaw || row == nil:
		*as[asn1.Raw](r.hold(&j.Memory, &jsonMember{place: int(t.number(1))}, v)) = j.NeedRaw()
	default:
		r.value(j, row.t, r.hold(&j.Memory, row, v))
	}
}

func (r *tableReader) ies(j *JSON, t *jsonType, v reflect.Value) {
	set, u := r.table.ref(t, 0).(*IESet), unknownOf(v)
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
		slot, holder := ies.Slot(&j.Memory, set, u, id, criticality), v
		if slot < 0 {
			(*u).KeepRaw(value.NeedRaw())
			continue
		}
		if raw, isBroken := value.Raw(); isBroken {
			ies.keepBroken(&j.Memory, set, u, raw)
			continue
		}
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
