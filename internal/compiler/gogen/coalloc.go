package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A coalloc is memory that is allocated in one piece with a value, for what that value is sure or
// likely to point to: its mandatory IEs, a list's only element, the usual alternative of a CHOICE.
// A value together with its coalloc is a cell.
//
// Allocating is most of what a decoder does, and its cost is more by the piece than by the byte.
// A decoder is given its coalloc as the pointer r, and hands the parts on to its members' decoders.
type coalloc struct {
	goType string
	layout layout
	pieces int // the allocations that it stands for

	// That of a struct has a part for each of these members.
	members []*member
	parts   []*coalloc
}

const (
	// pieceBytes is how many bytes cost as much to allocate and collect as one more piece does.
	pieceBytes = 112
	// maxCoalloc keeps coallocs, which hold one another, from growing with the depth of a specification.
	maxCoalloc = 1024
	// maxBERGuess bounds a coalloc that a CHOICE may not need. An alternative can take just two octets of BER,
	// which add 128 bytes to the default limit on memory. The CHOICE itself takes 16 of those.
	maxBERGuess = 112
)

// size returns the bytes that c takes on 64 bits.
func (c *coalloc) size() int { return c.layout.on64.size }

// A coallocPlan says what has a coalloc in one rule. With a nil plan nothing has.
type coallocPlan struct {
	g    *generator
	rule asn1.Rule
	// isCounted reports whether a list's length is known before its first element is read.
	isCounted func(*schema.Type) bool
	known     map[any]*coalloc

	// The alternatives of the CHOICEs that are in a message itself, and so in the user's memory.
	// No allocation comes before theirs that they could be part of.
	outermost map[*composite]bool
}

func (g *generator) newCoallocPlan(rule asn1.Rule, isCounted func(*schema.Type) bool) *coallocPlan {
	p := &coallocPlan{g: g, rule: rule, isCounted: isCounted, known: map[any]*coalloc{}, outermost: map[*composite]bool{}}
	for _, entry := range g.entries {
		p.findOutermost(entry.node)
	}
	return p
}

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

// of returns the coalloc for a value that is in place, or nil.
func (p *coallocPlan) of(t *schema.Type, s *composite) *coalloc {
	if p == nil || s == nil || t.Recursive || t.IsPredefinedIn(p.rule) {
		return nil
	}
	if s.elem != nil {
		return p.ofList(t, s.elem)
	}
	var key any = s
	if s.bare {
		key = s.ies
	}
	c, isKnown := p.known[key]
	if !isKnown {
		p.known[key] = nil
		switch {
		case s.bare:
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

// cell returns a value of n with its coalloc after it. A value that holds no pointers has no cell: it is cut from the chunk.
func (p *coallocPlan) cell(n *node) *coalloc {
	if p == nil || !n.layout().hasPointers() {
		return nil
	}
	if c := p.of(n.Type, n.composite); c != nil {
		return p.join(alone(n), c)
	}
	return alone(n)
}

// alone returns a value of n, with nothing after it.
func alone(n *node) *coalloc {
	return &coalloc{goType: n.goType, layout: n.layout(), pieces: 1}
}

// ofList assumes that half of the lists which cannot be empty have one element.
func (p *coallocPlan) ofList(t *schema.Type, elem *node) *coalloc {
	if p.isCounted(t) && t.Size.Min == 1 {
		if c := p.cell(elem); c != nil && c.size() <= min(c.pieces*pieceBytes, maxCoalloc) {
			return c
		}
	}
	return nil
}

// ofChoice takes each alternative to be as likely as the next, except those that take no
// memory: they are mostly placeholders. Alternatives with equal layouts share the coalloc.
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
	const placeholders = 0.25 // all of them together, as a share of one alternative
	wasted := (float64(all-mostHits) + placeholders) * float64(likeliest.size())
	saved := float64(mostHits * likeliest.pieces * pieceBytes)
	if wasted > saved || likeliest.size() > maxCoalloc {
		return nil
	}
	mayBeWrong := mostHits < len(s.members) || s.t.Extensible
	if p.rule == asn1.BER && mayBeWrong && likeliest.size() > maxBERGuess {
		return nil
	}
	return likeliest
}

// defersAllocation reports whether n, an alternative, is itself a CHOICE whose alternative is not worth guessing.
// It is then not allocated until its own alternative is known, and the two are one piece.
func (p *coallocPlan) defersAllocation(n *node) bool {
	if p == nil || p.rule != asn1.UPER && p.rule != asn1.APER {
		return false
	}
	if n.goKind != goChoice || !n.canMerge() || n.Checks != nil {
		return false
	}
	pieces := 0
	for _, m := range n.composite.root {
		pieces += boolToInt(m.node.layout().hasPointers())
	}
	if p.outermost[n.composite] && pieces > 1 {
		return true // since a right guess would save nothing
	}
	const many = 4
	return pieces >= many && p.of(n.Type, n.composite) == nil
}

// ofMembers joins the coallocs of members that are always there.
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

// join returns the coalloc that is its parts, one after another. Each holds pointers, and so is
// whole words: there is no padding between them.
func (p *coallocPlan) join(parts ...*coalloc) *coalloc {
	if len(parts) == 1 {
		return parts[0]
	}
	joined := new(coalloc)
	// The first field saves the compiler a function for comparing two of these.
	fields := [][2]string{{"_", "[0]func()"}}
	var layouts []layout
	key := ""
	for i, part := range parts {
		fields = append(fields, [2]string{partName(i), part.goType})
		layouts = append(layouts, part.layout)
		key += part.layout.key()
		joined.pieces += part.pieces
	}
	joined.layout = structLayout(layouts...)

	support := &p.g.support
	name, isNew := support.once("coalloc", key)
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

// partIndex returns which part of c is a member's, or -1.
func (c *coalloc) partIndex(m *member) int {
	if c == nil {
		return -1
	}
	return slices.Index(c.members, m)
}

// offset returns the expression for where a part begins.
func (c *coalloc) offset(i int) string {
	if i == 0 {
		return "0"
	}
	return fmt.Sprintf("unsafe.Offsetof(%s{}.%s)", c.goType, partName(i))
}
