package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file plans co-allocation, and coalloc_use.go writes the code that follows the plan.
//
// Most of a decoder's time goes to allocating, and the number of allocations matters more than
// their size. So a value is allocated in one piece with the values that it will certainly or
// probably point to:
//
//   - a struct with its mandatory IEs, and with what its mandatory members need;
//   - a list with its first element, since many lists have only one;
//   - a CHOICE with its most likely alternative.
//
// That extra memory is the value's coalloc. A value followed by its coalloc is a cell. For a
// message with two mandatory IEs that are structs, the support file declares
//
//	type coalloc1_ = struct {
//		_     [0]func()
//		part0 GlobalRANNodeID
//		part1 UserLocationInformation
//	}
//
// The message's decoder gets a pointer r to one of these. It gives each IE the address of its part,
// and allocates nothing. Parts can be cells, so coallocs nest.
//
// A wrong guess wastes the memory, and the decoder allocates as usual. The plan depends only on the
// schema. Two messages never share a coalloc, so keeping one does not keep another alive.

// A coalloc describes a block of memory: a coalloc, a cell, or a part of either.
type coalloc struct {
	goType      string // a Go type with this layout
	layout      layout
	allocations int // how many separate allocations it replaces

	// In the coalloc of a struct, parts[i] belongs to members[i].
	members []*member
	parts   []*coalloc
}

const (
	// allocationCost is the cost of one allocation, as the number of extra bytes
	// that would take as long to allocate and collect.
	allocationCost = 112

	// maxCoalloc is the greatest size of a coalloc, in bytes. Coallocs nest, so
	// without a limit they would grow with the depth of the specification.
	maxCoalloc = 1024

	// maxBERGuess is the greatest size of a coalloc that a CHOICE in BER may turn out not to need.
	// A wrong guess must not push a valid message over the default limit on memory. An alternative
	// can be just two octets, which add 128 bytes to that limit, and the CHOICE itself takes 16.
	maxBERGuess = 112
)

// size returns the bytes that c takes on 64 bits.
func (c *coalloc) size() int { return c.layout.on64.size }

// A coallocPlan decides which values have a coalloc in one rule. With a nil plan, none has.
type coallocPlan struct {
	g    *generator
	rule asn1.Rule

	// isCounted reports whether a list's length is known before its first element is read.
	isCounted func(*schema.Type) bool

	// known caches the results of coallocPlan.of, by *composite or *container.
	known map[any]*coalloc

	// outermost has the CHOICEs that are alternatives of a CHOICE in the entry point's own struct,
	// as c1 is in RRC. The user allocated that struct, so these are a message's first allocation.
	outermost map[*composite]bool
}

func (g *generator) newCoallocPlan(rule asn1.Rule, isCounted func(*schema.Type) bool) *coallocPlan {
	p := &coallocPlan{g: g, rule: rule, isCounted: isCounted, known: map[any]*coalloc{}, outermost: map[*composite]bool{}}
	for _, entry := range g.entries {
		p.findOutermost(entry.node)
	}
	return p
}

// findOutermost adds to p.outermost the CHOICEs that it finds in n, without following a pointer.
func (p *coallocPlan) findOutermost(n *node) {
	if !n.isStruct() {
		return
	}
	for _, m := range n.composite.root {
		switch {
		case n.goKind == goChoice && m.node.goKind == goChoice:
			p.outermost[m.node.composite] = true
		case n.goKind == goStruct && m.storage == inPlace:
			p.findOutermost(m.node)
		}
	}
}

// of returns the coalloc for a value of type t with the contents s, or nil if it has none. The
// value itself is not included.
func (p *coallocPlan) of(t *schema.Type, s *composite) *coalloc {
	if p == nil || s == nil || t.Recursive || t.IsPredefinedIn(p.rule) {
		return nil
	}
	if s.elem != nil {
		return p.ofList(t, s.elem)
	}
	var key any = s
	if s.isContainer {
		key = s.ies
	}
	c, isKnown := p.known[key]
	if !isKnown {
		p.known[key] = nil
		switch {
		case s.isContainer:
			c = p.ofMembers(s, s.ies.mandatoryIEs())
		case s.isChoice():
			c = p.ofChoice(s)
		default:
			c = p.ofMembers(s, slices.DeleteFunc(slices.Clone(s.root), (*member).isOptional))
		}
		p.known[key] = c
	}
	return c
}

// cell returns the layout of a value of n followed by its coalloc, if any. It returns nil for a
// value without pointers, which is cut from the chunk at almost no cost.
func (p *coallocPlan) cell(n *node) *coalloc {
	if p == nil || !n.layout().hasPointers() {
		return nil
	}
	if c := p.of(n.Type, n.composite); c != nil {
		return p.join(plainCell(n), c)
	}
	return plainCell(n)
}

// plainCell returns the cell of a value of n with no coalloc after it.
func plainCell(n *node) *coalloc {
	return &coalloc{goType: n.goType, layout: n.layout(), allocations: 1}
}

// ofList returns the cell of one element, or nil if that guess does not pay.
//
// It assumes that half of the lists that cannot be empty have exactly one element. The guess then
// pays if the bytes that it wastes cost no more than the allocations that it saves.
func (p *coallocPlan) ofList(t *schema.Type, elem *node) *coalloc {
	if p.isCounted(t) && t.Size.Min == 1 {
		if c := p.cell(elem); c != nil && c.size() <= min(c.allocations*allocationCost, maxCoalloc) {
			return c
		}
	}
	return nil
}

// ofChoice returns the cell of the most likely alternative, or nil if that guess does not pay.
//
// It assumes that all alternatives are equally likely, except those that take no memory, which are
// mostly placeholders. Alternatives whose cells have the same layout can use the same memory, so
// the layout that most of them have is the best guess.
func (p *coallocPlan) ofChoice(s *composite) *coalloc {
	var likeliest *coalloc
	hits := map[string]int{}
	all, mostHits := 0, 0
	for _, m := range s.root {
		if m.storage == flattened || m.node.layout().isEmpty() {
			continue
		}
		if p.defersAllocation(m.node) {
			return nil
		}
		all++
		cell := p.cell(m.node)
		if cell == nil {
			continue
		}
		key := cell.layout.key()
		hits[key]++
		if hits[key] > mostHits {
			likeliest, mostHits = cell, hits[key]
		}
	}
	if likeliest == nil {
		return nil
	}

	const placeholders = 0.25 // how likely all the placeholders are together, compared with one alternative
	wasted := (float64(all-mostHits) + placeholders) * float64(likeliest.size())
	saved := float64(mostHits * likeliest.allocations * allocationCost)
	if wasted > saved || likeliest.size() > maxCoalloc {
		return nil
	}

	mayBeWrong := mostHits < len(s.members) || s.t.Extensible
	if p.rule == asn1.BER && mayBeWrong && likeliest.size() > maxBERGuess {
		return nil
	}
	return likeliest
}

// defersAllocation reports whether the alternative n is allocated late, in one piece with its own
// alternative.
//
// This is for a CHOICE inside a CHOICE that has too many alternatives to guess among, such as c1 in
// RRC. PER sends the inner index right after the outer one. So the decoder reads both, and then
// knows exactly what to allocate. See newPair.
func (p *coallocPlan) defersAllocation(n *node) bool {
	if p == nil || p.rule != asn1.UPER && p.rule != asn1.APER {
		return false
	}
	if n.goKind != goChoice || !n.canMerge() || n.Checks != nil {
		return false
	}

	withPointers := 0
	for _, m := range n.composite.root {
		withPointers += boolToInt(m.node.layout().hasPointers())
	}
	if p.outermost[n.composite] && withPointers > 1 {
		return true // the message needs a first allocation anyway, so even a right guess would save nothing
	}
	const manyAlternatives = 4
	return withPointers >= manyAlternatives && p.of(n.Type, n.composite) == nil
}

// ofMembers returns the coalloc of a struct, given its mandatory members. A member that is a
// pointer needs a cell, and one that is held in place needs only its coalloc. Members that do not
// fit in maxCoalloc get no part.
func (p *coallocPlan) ofMembers(s *composite, members []*member) *coalloc {
	var parts []*coalloc
	var owners []*member
	size := 0
	for _, m := range members {
		var part *coalloc
		switch m.storage {
		case byPointer:
			part = p.cell(m.node)
		case flattened:
			container := s.containerNode(m)
			part = p.of(container.Type, container.composite)
		default:
			part = p.of(m.node.Type, m.node.composite)
		}
		if part != nil && size+part.size() <= maxCoalloc {
			parts = append(parts, part)
			owners = append(owners, m)
			size += part.size()
		}
	}
	if parts == nil {
		return nil
	}
	c := *p.join(parts...)
	c.members = owners
	c.parts = parts
	return &c
}

// join returns a coalloc that has the parts one after another, and declares a struct type for it.
//
// Every part holds pointers, so its size is a multiple of the word size. There is therefore no
// padding between the parts, and each begins where the previous one ends.
func (p *coallocPlan) join(parts ...*coalloc) *coalloc {
	if len(parts) == 1 {
		return parts[0]
	}
	joined := new(coalloc)
	// The first field makes the struct incomparable, so the compiler generates no equality function for it.
	fields := [][2]string{{"_", "[0]func()"}}
	var layouts []layout
	key := ""
	for i, part := range parts {
		fields = append(fields, [2]string{partName(i), part.goType})
		layouts = append(layouts, part.layout)
		key += part.layout.key()
		joined.allocations += part.allocations
	}
	joined.layout = structLayout(layouts...)

	support := &p.g.support
	name, isNew := support.intern("coalloc", key)
	if isNew {
		support.code.p("")
		support.code.p("type %s = struct {", name)
		support.code.columns(fields)
		support.code.p("}")
		support.coallocs = append(support.coallocs, joined)
	}
	joined.goType = name
	return joined
}

func partName(i int) string { return "part" + strconv.Itoa(i) }

// partIndex returns the index of the member's part in c, or -1 if it has none or c is nil.
func (c *coalloc) partIndex(m *member) int {
	if c == nil {
		return -1
	}
	return slices.Index(c.members, m)
}

// offset returns a constant expression for the offset of part i.
func (c *coalloc) offset(i int) string {
	if i == 0 {
		return "0"
	}
	return fmt.Sprintf("unsafe.Offsetof(%s{}.%s)", c.goType, partName(i))
}
