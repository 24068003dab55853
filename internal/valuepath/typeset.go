package valuepath

import "github.com/busyhour/busyhour/internal/compiler/schema"

// A typeSet keeps its types in the order in which they were added.
type typeSet struct {
	types []*schema.Type
	has   map[*schema.Type]bool
}

// add adds t, unless it is nil. For an open type it also adds every type in its table.
func (s *typeSet) add(t *schema.Type) {
	s.addSelected(t, nil)
}

// addSelected is like add. But if numbers has the value of an open type's key, it adds only the rows with that key.
func (s *typeSet) addSelected(t *schema.Type, numbers map[*schema.Type]int64) {
	if t == nil || !s.addAlone(t) || !t.IsSelected() {
		return
	}
	key := t.Table.Keys[0].Path
	number, isKnown := numbers[key[len(key)-1].Type]
	for i, row := range t.Table.Rows {
		if !isKnown || t.Table.Numbers[i] == number {
			s.add(row.Type)
		}
	}
}

// addAlone adds only t itself, and reports whether it is new.
func (s *typeSet) addAlone(t *schema.Type) bool {
	if s.has[t] {
		return false
	}
	if s.has == nil {
		s.has = map[*schema.Type]bool{}
	}
	s.has[t] = true
	s.types = append(s.types, t)
	return true
}
