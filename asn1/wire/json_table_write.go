package wire

import (
	"reflect"

	"github.com/busyhour/busyhour/asn1"
)

// Marshal returns the JER of *pointer, whose type has the given line and ASN.1 name.
func (table *JSONTable) Marshal(line int, name string, pointer any) ([]byte, error) {
	w := tableWriter{jsonWalk: jsonWalk{table: table}}
	w.value(table.typeAt(line), reflect.ValueOf(pointer).Elem())
	return w.Finish(name)
}

type tableWriter struct {
	JERWriter
	jsonWalk
}

func (w *tableWriter) value(t *jsonType, v reflect.Value) {
	switch t.form {
	case "bool":
		w.Bool(v.Bool())
	case "null":
		w.Null()
	case "int", "uint":
		if v.CanInt() {
			w.Integer(asn1.NewInt(v.Int()))
		} else {
			w.Integer(asn1.NewUint(v.Uint()))
		}
	case "big":
		w.Integer(*as[asn1.Int](v))
	case "enum":
		w.Enum(v.Convert(reflect.TypeFor[int64]()).Int(), w.ref(t, 0).(*Enumeration))
	case "real":
		w.Real(v.Float())
	case "word":
		w.word(v.Uint(), int(t.number(0)))
	case "bits":
		w.Bits(*as[asn1.BitString](v), int(t.number(0)))
	case "array":
		w.Octets(v.Bytes())
	case "hex":
		w.Octets(v.Convert(reflect.TypeFor[[]byte]()).Bytes())
	case "text":
		w.Text(v.String())
	case "ies":
		w.ies(t, v)
	case "open":
		w.open(t, v)
	default:
		w.constructed(t, v)
	}
}

func (w *tableWriter) constructed(t *jsonType, v reflect.Value) {
	if len(w.path) > maxRecursion {
		w.invalid(holdsItself)
	}
	if w.err != nil {
		return
	}
	if t.form == "list" {
		w.Open('[')
		for i := range v.Len() {
			w.Item()
			w.value(w.table.typeAt(int(t.number(0))), v.Index(i))
		}
		w.Close(']')
		return
	}
	if t.form == "record" && w.ref(t, 0) != nil {
		v = w.completed(t, v)
	}
	w.enclosing = append(w.enclosing, enclosing{t, v})
	w.Open('{')
	if t.form == "record" {
		w.record(t, v)
	} else {
		w.choice(t, v)
	}
	w.Close('}')
	w.enclosing = w.enclosing[:len(w.enclosing)-1]
}

// completed returns a copy of a struct with the members set that its open type's table gives.
func (w *tableWriter) completed(t *jsonType, v reflect.Value) reflect.Value {
	completed := reflect.New(v.Type()).Elem()
	completed.Set(v)
	call(w.ref(t, 0), completed)
	return completed
}

func (w *tableWriter) record(t *jsonType, v reflect.Value) {
	for i := range t.members {
		m := &t.members[i]
		member, present := v, false
		if m.place >= 0 {
			member, present = m.find(v)
		} else {
			present = m.is('r') || w.hasIEs(m.t, v)
		}
		switch {
		case present:
			w.Key(m.name)
			w.value(m.t, member)
		case m.is('r') && m.group < 0:
			w.Key(m.name).Refuse("it to be set, or a value beside it whose type tells", "neither")
		}
	}
	if u := unknownOf(v); u != nil {
		w.Unknown(*u)
	}
}

func (w *tableWriter) choice(t *jsonType, v reflect.Value) {
	for i := range t.members {
		m := &t.members[i]
		alternative, chosen := w.held(m, v.Field(0))
		if m.place < 0 {
			alternative, chosen = v, w.hasIEs(m.t, v) && (v.Field(0).IsNil() || w.slots(m.t, v) != IEMask{})
		}
		if chosen {
			w.Key(m.name)
			w.value(m.t, alternative)
			return
		}
	}
	if u := unknownOf(v); u != nil && (*u).HasAdditions() {
		w.Unknown(*u)
	} else {
		w.invalid(noAlternative)
	}
}

func (w *tableWriter) open(t *jsonType, v reflect.Value) {
	if raw, ok := w.held(&jsonMember{place: int(t.number(1))}, v); ok {
		w.Raw(*as[asn1.Raw](raw))
		return
	}
	if row := w.row(t); row != nil {
		if value, ok := w.held(row, v); ok {
			w.value(row.t, value)
			return
		}
	}
	w.Refuse("a value of the type that the key selects", "another type, or nil")
}

// ie returns the value in a slot of the struct v, if it is there.
func (w *tableWriter) ie(t *jsonType, slot int, v reflect.Value) (reflect.Value, bool) {
	m := &t.members[ieFirstSlot+slot]
	if isChoice(v) {
		return w.held(m, v.Field(0))
	}
	return m.find(v)
}

func (w *tableWriter) slots(t *jsonType, v reflect.Value) (has IEMask) {
	for slot := range t.members[ieFirstSlot:] {
		if _, present := w.ie(t, slot, v); present {
			has.set(slot)
		}
	}
	return has
}

func (w *tableWriter) hasIEs(t *jsonType, v reflect.Value) bool {
	return w.slots(t, v) != IEMask{} || (*unknownOf(v)).HasIEs()
}

func (w *tableWriter) ies(t *jsonType, v reflect.Value) {
	set, single := w.ref(t, 0).(*IESet), t.words[1] == "single"
	ies := IEWriter{Has: w.slots(t, v)}
	// JSON that is read back counts as having come that way, so a missing IE would slip past the other encoders.
	switch name := ies.Start(set, *unknownOf(v)); {
	case name != "":
		w.invalid(missingIE(name))
	case single && ies.Count != 1:
		w.Refuse("exactly one IE", "none, or several")
	case !single:
		w.Open('[')
		defer w.Close(']')
	}
	for i := 0; i < ies.Count && w.err == nil; i++ {
		if ies.Next(set); !single {
			w.Item()
		}
		w.Open('{')
		w.Key(t.members[ieID].name).Integer(asn1.NewInt(ies.ID))
		w.Key(t.members[ieCriticality].name).Enum(ies.Criticality, set.Criticality)
		w.Key(t.members[ieValue].name)
		holder := v
		if ies.Repeat != nil {
			holder = reflect.ValueOf(ies.Repeat).Elem()
		}
		if ies.Slot < 0 {
			w.Raw(ies.Raw)
		} else {
			value, _ := w.ie(t, ies.Slot, holder)
			w.value(t.members[ieFirstSlot+ies.Slot].t, value)
		}
		w.Close('}')
	}
}
