package trace

import (
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A plan says where in the values of a type to look. A type that can hold nothing
// of interest has a nil plan, so most of a message is never visited.
type plan struct {
	role          role
	listsFailures bool
	hasCause      bool // whether it leads to one

	members  []memberPlan // of a record or a CHOICE
	element  *plan        // of a list
	rows     []*plan      // of an open type, by its key
	key      int          // the index of that key, in the record that holds both
	contents *plan        // of a CONTAINING string
}

type memberPlan struct {
	index int
	*plan
}

// row returns the plan of what an open type holds for a key.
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
	// Decoding a string takes time, and a cause is all that one can add.
	if contents := p.planOf(t.Contains); contents != nil && contents.hasCause {
		return &plan{contents: contents, hasCause: true}
	}
	return nil
}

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

func (p *planner) planOfBody(t *schema.Type) *plan {
	if known, ok := p.plans[t.Body]; ok {
		return known
	}
	made := new(plan)
	p.plans[t.Body] = made // for a type that holds itself
	if t.Kind.IsList() {
		made.element = p.planOf(t.Elem)
	} else {
		made.members = p.membersOf(t)
	}
	made.hasCause = made.element != nil && made.element.hasCause || slices.ContainsFunc(made.members, func(m memberPlan) bool { return m.hasCause })
	if made.element == nil && made.members == nil {
		made = nil
	}
	p.plans[t.Body] = made
	return made
}

func (p *planner) membersOf(t *schema.Type) (members []memberPlan) {
	for _, f := range t.Fields {
		var member *plan
		if key := keyBeside(f, t); key != nil {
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

// keyBeside returns the member of a record whose number selects the type of f, or nil if there is none.
func keyBeside(f *schema.Field, record *schema.Type) *schema.Field {
	if !f.Type.IsSelected() || !record.Kind.IsRecord() {
		return nil
	}
	key := f.Type.Table.Keys[0]
	if key.Owner != record.Body || len(key.Path) != 1 || key.Path[0].Type.Kind != schema.Integer {
		return nil
	}
	return key.Path[0]
}

func (p *planner) planOfIEs(table *schema.Table, key *schema.Field) *plan {
	const mostIEs = 1 << 12 // no protocol has a thousand, and private ones are of no interest
	var rows []*plan
	hasCause := false
	for i, row := range table.Rows {
		number := table.Numbers[i]
		isFirst := slices.Index(table.Numbers, number) == i // the decoder takes the first of equal keys
		if !isFirst || number < 0 || number >= mostIEs {
			continue
		}
		if ie := p.planOfIE(row.Object.Refs[key.Type.Column], row.Type); ie != nil {
			rows = append(rows, make([]*plan, max(int(number)+1-len(rows), 0))...)
			rows[number] = ie
			hasCause = hasCause || ie.hasCause
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return &plan{rows: rows, key: key.Index, hasCause: hasCause}
}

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
	marked := *ofType
	marked.listsFailures = true
	return &marked
}
