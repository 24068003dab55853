package wire

import "reflect"

// A repeatLayout says where in a container's struct the value of a repeated IE belongs.
//
// Generated code can read and write an IE only as a field of that struct, which may be a hundred
// times as large as the IE. So only the first few repeats get a struct each. The others pass
// through one scratch struct, and their entry keeps just the field: the field itself if it is a
// pointer, and otherwise a pointer to a copy of it.
type repeatLayout struct {
	holder     reflect.Type // the struct
	firstField int          // the index of the field for slot 0
}

// wholeRepeats is how many of a container's repeats keep a whole struct. That takes more memory
// than a copy of the field, but it can come from an arena, which the copy cannot.
const wholeRepeats = 4

// EndRepeat keeps the repeated IE that has just been decoded into *scratch. In that struct, the
// field for slot 0 has the index firstField. It reports whether *scratch is zero again, and so can
// be used for the next repeat.
func (r *IEReader) EndRepeat(m *Memory, u *Unknown, scratch any, firstField int) bool {
	r.repeats++
	if r.repeats <= wholeRepeats {
		u.KeepRepeat(scratch)
		return false
	}
	u.MoveRepeat(m, scratch, firstField)
	return true
}

// MoveRepeat is like EndRepeat, but always keeps only the field, and clears it in *scratch.
func (u *Unknown) MoveRepeat(m *Memory, scratch any, firstField int) {
	holder := reflect.ValueOf(scratch).Elem()
	if u.repeats == nil {
		m.Charge(sizeOf[repeatLayout]())
		u.repeats = &repeatLayout{holder.Type(), firstField}
	}

	entry := &u.ies[len(u.ies)-1]
	entry.isMoved = true
	field := holder.Field(firstField + entry.slot)
	if field.Kind() == reflect.Pointer {
		entry.value = field.Interface()
	} else {
		const smallest = 8 // Go's allocator may take this much for a smaller value.
		m.Charge(max(field.Type().Size(), smallest))
		copied := reflect.New(field.Type())
		copied.Elem().Set(field)
		entry.value = copied.Interface()
	}
	field.SetZero()
}

// KeepRepeat keeps the whole struct that the latest IE, a repeat, is decoded into.
func (u *Unknown) KeepRepeat(holder any) {
	u.ies[len(u.ies)-1].value = holder
}

// holderOf returns a pointer to a struct that has the value of a repeated element.
func (w *IEWriter) holderOf(e *ieEntry) any {
	if !e.isMoved {
		return e.value // from KeepRepeat
	}
	if w.scratch == nil {
		w.scratch = reflect.New(w.repeats.holder).Interface()
	}
	field := reflect.ValueOf(w.scratch).Elem().Field(w.repeats.firstField + e.slot)
	value := reflect.ValueOf(e.value)
	if field.Kind() != reflect.Pointer {
		value = value.Elem()
	}
	field.Set(value)
	return w.scratch
}
