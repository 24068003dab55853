package interpret

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A Random makes values that are valid by a schema, though meaningless to its protocol.
//
// It takes the alternatives of each CHOICE and the rows of each table in rotation,
// so that enough values cover every message.
//
// It does not solve constraints. It picks some simple goals from them, makes a value
// for those goals, and tries again if the value breaks any constraint.
type Random struct {
	// Beyond lets values fall outside the root of an extensible constraint, as those of a later release may.
	Beyond bool

	// FillOpenTypes puts a real value in an open type that is constrained to one type.
	// FillStrings does the same for a CONTAINING string. Otherwise they get random octets.
	FillOpenTypes, FillStrings bool

	t       *schema.Type
	rng     *rand.Rand
	heights map[*schema.Type]int // see findHeights; a type that is missing has no value
	turns   map[any]int          // the state of each rotation
	owners

	budget     int // how many more values may be made before optional parts are left out
	depth      int // of the current value
	containers int // how many filled strings and open types lie around the current value
}

// NewRandom returns a source of values of t. The same seed gives the same values.
func NewRandom(t *schema.Type, seed uint64) *Random {
	return &Random{
		t:       t,
		rng:     rand.New(rand.NewPCG(seed, 0)),
		heights: findHeights(t),
		turns:   map[any]int{},
	}
}

const (
	maxValues        = 1 << 20 // limits the parts of a value and the size of a string, whatever the constraints require
	maxMessageTries  = 100     // at a whole message
	maxValueTries    = 31      // at one value that has constraints to meet
	maxOptionalDepth = 40      // from this depth on, only what is required is made
)

// Next returns another value.
func (r *Random) Next() (*schema.Value, error) {
	for range maxMessageTries {
		r.budget = 20 << r.rng.IntN(5) // 20 to 320, so that messages vary in size
		v, ok := r.value(r.t, nil)
		if ok {
			return &v, nil
		}
		if r.budget < -maxValues {
			break
		}
	}
	return nil, fmt.Errorf("no value of %s could be found that meets its constraints and is not huge", nameOf(r.t))
}

// value makes a value of t that also meets the constraints of the types around it.
func (r *Random) value(t *schema.Type, outer []*schema.Constraint) (v schema.Value, ok bool) {
	if _, possible := r.heights[t]; !possible || r.budget < -maxValues {
		return v, false
	}
	all := slices.Clone(outer)
	for _, check := range t.Checks {
		all = append(all, check.Constraint)
	}
	tries := 1
	if len(all) > 0 {
		tries = maxValueTries
	}

	r.budget--
	r.depth++
	defer func() { r.depth-- }()
	for range tries {
		v, ok = r.attempt(t, r.chooseGoals(all))
		if ok && !slices.ContainsFunc(all, func(c *schema.Constraint) bool { return !c.Allows(&v) }) {
			return v, true
		}
	}
	return v, false
}

// goals are simple constraints, all of which one attempt tries to meet.
type goals []*schema.Constraint

// chooseGoals picks one way to meet the constraints: all operands of an intersection, and one of a union.
func (r *Random) chooseGoals(constraints []*schema.Constraint) (chosen goals) {
	for _, c := range constraints {
		switch c.Op {
		case schema.And:
			chosen = append(chosen, r.chooseGoals(c.Operands)...)
		case schema.Or:
			i := r.rng.IntN(len(c.Operands))
			chosen = append(chosen, r.chooseGoals(c.Operands[i:i+1])...)
		default:
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// inner returns the operands of the goals that have the op and the field f. Only some ops have a field.
func (g goals) inner(op schema.Op, f *schema.Field) (operands []*schema.Constraint) {
	for _, c := range g {
		if c.Op == op && c.Field == f {
			operands = append(operands, c.Operands...)
		}
	}
	return operands
}

// demands reports whether the goals say that the field f must be present.
func (g goals) demands(f *schema.Field) bool {
	return slices.ContainsFunc(g, func(c *schema.Constraint) bool { return c.Op == schema.Has && c.Field == f })
}

// forbids reports whether the goals say that the field f must be absent.
func (g goals) forbids(f *schema.Field) bool {
	return goals(g.inner(schema.Not, nil)).demands(f)
}

// attempt makes one value of t for the goals. It reports false if it cannot.
func (r *Random) attempt(t *schema.Type, g goals) (schema.Value, bool) {
	v := schema.Value{Type: t}
	for _, c := range g {
		if c.Op == schema.Equal {
			v = *c.Value
			v.Type = t
			return v, true
		}
	}
	if t.Table != nil && t.Kind != schema.Open {
		if value := r.fromTable(t); value != nil {
			v = *value
			v.Type = t
			return v, true
		}
	}
	var ok bool
	switch {
	case t.Kind.IsRecord():
		ok = r.record(t, &v, g)
	case t.Kind == schema.Choice:
		ok = r.choice(t, &v, g)
	case t.Kind.IsList():
		ok = r.list(t, &v, g)
	case t.IsSelected():
		ok = r.addItem(&v, r.selectedType(t), nil)
	case r.fills(t):
		ok = r.contents(t, &v)
		if !ok {
			ok = r.primitive(t, &v, g)
		}
	default:
		ok = r.primitive(t, &v, g)
	}
	return v, ok
}

// fills reports whether t gets a value of the type that it contains. A string with other
// constraints does not, because the length of the encoding depends on the rule.
func (r *Random) fills(t *schema.Type) bool {
	switch {
	case t.Contains == nil || r.containers == maxContainers:
		return false
	case t.Kind == schema.Open:
		return r.FillOpenTypes
	}
	return r.FillStrings && t.Checks == nil && t.NonExtensibleSize.Min == 0 && t.NonExtensibleSize.Max == wire.Unbounded
}

// contents makes v an opened string or open type, with a value of t.Contains in it.
func (r *Random) contents(t *schema.Type, v *schema.Value) bool {
	_, isMeasured := r.heights[t.Contains]
	if !isMeasured {
		maps.Copy(r.heights, findHeights(t.Contains))
	}
	r.containers++
	defer func() { r.containers-- }()
	return r.addItem(v, t.Contains, nil)
}

// fromTable returns a value for a type with a table constraint, or nil if the table has none.
// If the constraint has keys, they select the row. Otherwise any row will do.
func (r *Random) fromTable(t *schema.Type) *schema.Value {
	switch rows := t.Table.Rows; {
	case t.Table.Keys != nil:
		if row := r.row(t); row != nil {
			return row.Value
		}
	case len(rows) > 0:
		return rows[r.rng.IntN(len(rows))].Value
	}
	return nil
}

// addItem makes a value of t, and appends it to the items of v.
func (r *Random) addItem(v *schema.Value, t *schema.Type, constraints []*schema.Constraint) bool {
	item, ok := r.value(t, constraints)
	if ok {
		v.AppendItem(item)
	}
	return ok
}

// wantsOptional reports whether the message is still small enough to get more than is required.
func (r *Random) wantsOptional() bool {
	return r.budget > 0 && r.depth < maxOptionalDepth
}

// nextInRotation returns a number below n. Calls with the same key go through all such numbers, from a random start.
func (r *Random) nextInRotation(about any, n int) int {
	if _, started := r.turns[about]; !started {
		r.turns[about] = r.rng.IntN(n)
	}
	r.turns[about]++
	return r.turns[about] % n
}

// record makes a SEQUENCE or SET. Each optional member, and each addition group, has an even chance.
func (r *Random) record(t *schema.Type, v *schema.Value, g goals) bool {
	r.push(v)
	defer r.pop()
	v.SetItems(make([]schema.Value, len(t.Fields)))
	g = append(g, r.chooseRow(t, g)...)

	groups := map[int]bool{} // whether each addition group is present; 0 stands for all other members
	for _, f := range t.Fields {
		if _, decided := groups[f.Group]; !decided {
			groups[f.Group] = f.Group == 0 || r.wantsOptional() && r.rng.IntN(2) == 0
		}
		required := g.demands(f) || !f.Optional && (!f.Addition || f.Group != 0 && groups[f.Group])
		if !required && (!groups[f.Group] || g.forbids(f) || !r.wantsOptional() || r.rng.IntN(2) == 0) {
			continue
		}
		member, ok := r.value(f.Type, g.inner(schema.Member, f))
		if ok && (required || !member.Equal(f.Default)) {
			v.Items()[f.Index] = member
		} else if required {
			return false
		}
	}
	return true
}

// chooseRow picks a row for the open type whose key is in the record t.
// It returns the constraints that give the keys the values of that row.
func (r *Random) chooseRow(t *schema.Type, g goals) []*schema.Constraint {
	open := openKeyedIn(t.Body, t)
	if open == nil {
		return nil
	}
	for _, c := range g.inner(schema.Member, open.Table.Keys[0].Path[0]) {
		if c.Op == schema.Equal {
			return nil // the caller has already chosen the key
		}
	}

	var rows []*schema.Row
	for i, row := range open.Table.Rows {
		if _, possible := r.heights[row.Type]; possible {
			rows = append(rows, &open.Table.Rows[i])
		}
	}
	if rows == nil {
		return nil
	}
	if !r.wantsOptional() && t.Recursive {
		// Take the quickest way out of the recursion.
		lowest := slices.MinFunc(rows, func(a, b *schema.Row) int { return r.heights[a.Type] - r.heights[b.Type] })
		return keyConstraints(open, lowest)
	}
	return keyConstraints(open, rows[r.nextInRotation(open.Table, len(rows))])
}

// openKeyedIn finds within t an open type whose first key is in owner.
func openKeyedIn(owner *schema.Body, t *schema.Type) *schema.Type {
	for part := range t.Parts() {
		if part.IsSelected() && part.Table.Keys[0].Owner == owner {
			return part
		}
		if part.Definition() == nil && !part.IsSelected() {
			if open := openKeyedIn(owner, part); open != nil {
				return open
			}
		}
	}
	return nil
}

// keyConstraints returns one constraint for each key of the open type, which gives it the value in the row.
func keyConstraints(open *schema.Type, row *schema.Row) (all []*schema.Constraint) {
	for i, key := range open.Table.Keys {
		c := &schema.Constraint{Op: schema.Equal, Value: &row.Keys[i]}
		for _, f := range slices.Backward(key.Path) {
			c = &schema.Constraint{Op: schema.Member, Field: f, Operands: []*schema.Constraint{c}}
		}
		all = append(all, c)
	}
	return all
}

// choice makes a CHOICE. Once the message is large, a recursive one takes its lowest alternative, so that it ends.
func (r *Random) choice(t *schema.Type, v *schema.Value, g goals) bool {
	r.push(v)
	defer r.pop()
	fields := slices.DeleteFunc(slices.Clone(t.Fields), func(f *schema.Field) bool {
		_, possible := r.heights[f.Type]
		return !possible || g.forbids(f) || !g.demands(f) && slices.ContainsFunc(t.Fields, g.demands)
	})
	if len(fields) == 0 {
		return false
	}
	f := slices.MinFunc(fields, func(a, b *schema.Field) int { return r.heights[a.Type] - r.heights[b.Type] })
	if r.wantsOptional() || !t.Recursive {
		f = fields[r.nextInRotation(t.Body, len(fields))]
	}
	v.SetN(int64(f.Index))
	return r.addItem(v, f.Type, g.inner(schema.Member, f))
}

// list makes a SEQUENCE OF or SET OF.
func (r *Random) list(t *schema.Type, v *schema.Value, g goals) bool {
	if element := t.IEField(); element != nil {
		return r.ieList(t, element, v)
	}
	n := r.size(t, g, 3)
	if _, possible := r.heights[t.Elem]; !possible {
		n = t.Size.Min
	}
	for range n {
		if !r.addItem(v, t.Elem, g.inner(schema.Each, nil)) {
			return false
		}
	}
	if t.Kind == schema.SetOf {
		r.sortAsDER(t.Elem, v.Items())
	}
	return true
}

// sortAsDER sorts the elements of a SET OF by their DER. They then keep their order
// when they are encoded and decoded in any rule.
func (r *Random) sortAsDER(elem *schema.Type, items []schema.Value) {
	der := func(item *schema.Value) []byte {
		e := berEncoder{rule: asn1.DER, owners: &r.owners}
		e.Start(asn1.DER, nil)
		e.value(elem, item)
		encoded, _ := e.Finish("") // if DER cannot encode an element, the order does not matter
		return encoded
	}
	slices.SortStableFunc(items, func(a, b schema.Value) int { return bytes.Compare(der(&a), der(&b)) })
}

// ieList makes a list of IEs: the mandatory ones and some others, in their order.
func (r *Random) ieList(t, element *schema.Type, v *schema.Value) bool {
	open := element.Fields[ieValue].Type
	rows := open.Table.Rows
	for i, row := range rows {
		isChosen := row.IsMandatory() || r.wantsOptional() && r.rng.IntN(3) == 0
		isNeededForSize := len(v.Items())+len(rows)-i <= t.Size.Min
		if !isChosen && !isNeededForSize {
			continue
		}
		ok := r.addItem(v, element, keyConstraints(open, &rows[i]))
		if !ok && row.IsMandatory() {
			return false
		}
	}
	return t.Size.Holds(len(v.Items()))
}
