package valuepath

import (
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// Direct follows a resolved path from v, if the path does not branch in this message. It returns
// the value at the end, or nil if that is absent. If it reports false, the caller must use a [Walker].
func (p Path) Direct(v *schema.Value) (end *schema.Value, isDirect bool) {
	v = Held(v)
	for i := 0; i < len(p) && v.Present(); i++ {
		s := &p[i]
		if next := s.presentMember(v); next != nil {
			v = next
			continue
		}
		switch f := s.Field(v); {
		case f != nil:
			v = v.OrDefault(f)
		case interpret.CanOpen(v.Type) && v.Items() != nil, v.Type.Kind.IsList(), s.kind == anyDepth:
			return nil, false
		case s.kind == everyIfList:
		case s.kind == byName && s.numbers != nil:
			v, isDirect = s.onlyIE(v)
			if !isDirect {
				return nil, false
			}
		default:
			return nil, true
		}
		v = Held(v)
	}
	if !v.Present() {
		return nil, true
	}
	return v, true
}

// presentMember takes the commonest steps without comparing names: to the alternative of a
// CHOICE, or to a member that is present. It returns nil for any other step, and for an open type.
func (s *Step) presentMember(v *schema.Value) *schema.Value {
	const maxOwners = 4 // with more, a search by name is as fast
	t, items := v.Type, v.Items()
	index := len(items) // out of range, until a member is found
	switch {
	case s.kind == anyAlternative:
		if t.Kind == schema.Choice && v.N() >= 0 {
			index = 0
		}
	case len(s.members) <= maxOwners:
		for _, m := range s.members {
			if m.owner != t {
				continue
			}
			if t.Kind != schema.Choice {
				index = m.field.Index
			} else if v.N() == int64(m.field.Index) {
				index = 0
			}
			break
		}
	}
	if index >= len(items) {
		return nil
	}
	next := &items[index]
	if !next.Present() || next.Type.Kind == schema.Open {
		return nil
	}
	return next
}

// onlyIE looks in a record's IE lists for the IE that s names, and returns its value or nil.
// It reports false if the IE is repeated, or if the record has any other shape. A Walker is then needed.
func (s *Step) onlyIE(record *schema.Value) (found *schema.Value, isOnly bool) {
	if record.Type.Kind != schema.Sequence {
		return nil, false
	}
	members := record.Items()
	for i := range members {
		container := &members[i]
		switch {
		case !container.Present():
			continue
		case !container.Type.Kind.IsList() || container.N() > 0:
			// The member may be a single IE, or part of the list may still be in the input.
			return nil, false
		}
		wanted, holdsIEs := s.idIn(container.Type.Elem)
		if !holdsIEs {
			continue
		}
		ies := container.Items()
		for k := range ies {
			ie := ies[k].Items()
			if ie == nil || ie[ieID].N() != wanted {
				continue
			}
			if found != nil {
				return nil, false
			}
			found = &ie[ieValue]
		}
	}
	return found, true
}
