package trace

import (
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A plan says where to look in the values of one type. It is a tree that mirrors the type, without the
// branches that hold nothing of interest. A type with nothing of interest has a nil plan, so most of a
// message is never visited.
type plan struct {
	role          role // if it has one, the value is taken as a whole
	listsFailures bool // the value is a list of sessions or bearers that failed
	hasCause      bool // a cause can be reached from here

	members  []memberPlan // of a record or a CHOICE
	element  *plan        // of a list
	rows     []*plan      // of an open type, by its key
	key      int          // the index of that key in the record that holds both
	contents *plan        // of a CONTAINING string
}

// A memberPlan is the plan of one member of a record, or one alternative of a CHOICE.
type memberPlan struct {
	index int
	*plan
}

// row returns the plan of the type that a key selects for an open type, or nil.
func (p *plan) row(key int64) *plan {
	if key < 0 || key >= int64(len(p.rows)) {
		return nil
	}
	return p.rows[key]
}

// A planner makes the plans of one protocol.
type planner struct {
	*protocol
	plans map[*schema.Body]*plan
}

// planOf returns the plan of a type, or nil if it holds nothing of interest.
func (p *planner) planOf(t *schema.Type) *plan {
	switch role := p.roleOf(t); {
	case role == resetItem:
		return &plan{role: role, members: p.membersOf(t)}
	case role != noRole:
		return &plan{role: role, hasCause: role == cause}
	case t.Contains == nil && t.Kind == schema.OctetString && t.Size.Max == wire.Unbounded:
		return &plan{role: carrier}
	case t.Contains == nil:
		return p.planOfBody(t)
	}

	// Decoding a CONTAINING string takes time, so do it only where it can give a cause.
	if contents := p.planOf(t.Contains); contents != nil && contents.hasCause {
		return &plan{contents: contents, hasCause: true}
	}
	return nil
}

// roleOf looks a type up in the tables of protocols.go: by its class field, by its name, and then by
// the name of each type that it is defined from.
func (p *planner) roleOf(t *schema.Type) role {
	if role := columns[t.Column]; role != noRole && t.Table != nil {
		return role
	}
	for named := t.Definition(); named != nil; named = named.Base.Definition() {
		if role := p.types[named.Name]; role != noRole {
			return role
		}
		if role := commonTypes[named.Name]; role != noRole {
			return role
		}
	}
	return noRole
}

// planOfBody returns the plan of a list, a record or a CHOICE, and caches it.
func (p *planner) planOfBody(t *schema.Type) *plan {
	if known, ok := p.plans[t.Body]; ok {
		return known
	}
	made := new(plan)
	p.plans[t.Body] = made // set it now, so that a recursive type finds it
	if t.Kind.IsList() {
		made.element = p.planOf(t.Elem)
	} else {
		made.members = p.membersOf(t)
	}

	memberHasCause := slices.ContainsFunc(made.members, func(m memberPlan) bool { return m.hasCause })
	made.hasCause = memberHasCause || (made.element != nil && made.element.hasCause)
	if made.element == nil && made.members == nil {
		made = nil
	}
	p.plans[t.Body] = made
	return made
}

func (p *planner) membersOf(t *schema.Type) (members []memberPlan) {
	for _, f := range t.Fields {
		var member *plan
		if key := siblingKey(f, t); key != nil {
			member = p.planOfIEs(f.Type.Table, key)
		} else {
			member = p.planOf(f.Type)
		}
		if member != nil {
			members = append(members, memberPlan{f.Index, member})
		}
	}
	return members
}

// siblingKey returns the integer member of a record that selects the type of its member f, as an IE's
// id does. It returns nil if there is none.
func siblingKey(f *schema.Field, record *schema.Type) *schema.Field {
	if !f.Type.IsSelected() || !record.Kind.IsRecord() {
		return nil
	}
	key := f.Type.Table.Keys[0]
	if key.Owner != record.Body || len(key.Path) != 1 || key.Path[0].Type.Kind != schema.Integer {
		return nil
	}
	return key.Path[0]
}

// planOfIEs returns the plan of an open type whose table is a set of IEs. Its rows are indexed by the IE's id.
func (p *planner) planOfIEs(table *schema.Table, key *schema.Field) *plan {
	const maxIEs = 1 << 12 // no protocol has a thousand, and private ones are of no interest
	var rows []*plan
	hasCause := false
	for i, row := range table.Rows {
		number := table.Numbers[i]
		isFirst := slices.Index(table.Numbers, number) == i // the decoder takes the first of equal keys
		if !isFirst || number < 0 || number >= maxIEs {
			continue
		}
		ie := p.planOfIE(row.Object.Refs[key.Type.Column], row.Type)
		if ie == nil {
			continue
		}
		for len(rows) <= int(number) {
			rows = append(rows, nil)
		}
		rows[number] = ie
		hasCause = hasCause || ie.hasCause
	}
	if len(rows) == 0 {
		return nil
	}
	return &plan{rows: rows, key: key.Index, hasCause: hasCause}
}

// planOfIE returns the plan of one IE. A role for the IE's name overrides the role of its type.
func (p *planner) planOfIE(name string, t *schema.Type) *plan {
	role := p.ies[name]
	switch {
	case t == nil, role == ignored:
		return nil
	case role != noRole:
		return &plan{role: role}
	}
	ofType := p.planOf(t)
	if ofType == nil || !listsFailures(name) {
		return ofType
	}

	// Mark a copy, because other IEs may share the plan of this type.
	marked := *ofType
	marked.listsFailures = true
	return &marked
}
