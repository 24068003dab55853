package interpret

import (
	"sync/atomic"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A node is one use of a type, compiled for one variant. It holds what a codec
// would otherwise work out from the schema for each value. It never changes.
type node struct {
	op            op
	hasSiblingKey bool // it is an open type whose key is a member of the same record; see table.rowIn
	optional      bool // the preamble of its record has a presence bit for it
	bitField           // in the packed rules, the fast form of its number or length

	index int      // its index in the Fields of its record or CHOICE
	tag   wire.Tag // the outermost tag that no wrapper has dealt with, or 0

	t     *schema.Type
	body  *body         // the nodes within it, for a type that holds other types
	inner *node         // the node that it wraps, for opGuarded and opExplicit
	field *schema.Field // nil for a list's element, an open type's value and a whole message
	key   string        // in JSON, the field's quoted name and a colon
}

// An op is what a codec does at a node.
type op uint8

const (
	opPrimitive   op = iota // any type that holds no other, by the general routine for its kind
	opField                 // a number whose usual values fit a bitField
	opWhole                 // a bounded INTEGER that fits no bitField, as when APER sends its length first
	opShortString           // a BIT STRING or OCTET STRING whose contents fit a bitField
	opRecord                // a SEQUENCE or SET
	opPredefined            // a record of which PER sends only the octets; see predefined.go
	opChoice                // a CHOICE
	opList                  // a SEQUENCE OF or SET OF
	opOpen                  // an open type
	opExplicit              // wraps inner in one of BER's explicit tags
	opGuarded               // wraps inner in work that few types need: a depth count, checks, CONTAINING or a trace
)

// A variant is what nodes are compiled for. In a traced variant every node is
// wrapped in opGuarded, so the other variants pay nothing for tracing.
type variant struct {
	rule     asn1.Rule // or jsonRule
	isTraced bool
}

// jsonRule stands for JSON in a variant. No encoding rule has this number.
const jsonRule asn1.Rule = 0

func (v variant) isBER() bool {
	return v.rule == asn1.BER || v.rule == asn1.DER
}

// typeNodes is the cache in schema.Type.Compiled. It is indexed by rule, and then by isTraced.
type typeNodes [asn1.OER + 1][2]atomic.Pointer[node]

// nodeOf returns the node for t where it is not a field, and compiles it on first use.
// It is safe for concurrent use: two goroutines may both compile, but only one result is kept.
func nodeOf(t *schema.Type, v variant) *node {
	nodes, ok := t.Compiled.Load().(*typeNodes)
	if !ok {
		t.Compiled.CompareAndSwap(nil, new(typeNodes))
		nodes = t.Compiled.Load().(*typeNodes)
	}
	slot := &nodes[v.rule][wire.Bit(v.isTraced)]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, new(compileNode(t, nil, v)))
	}
	return slot.Load()
}

// unwrapped returns the node inside any opGuarded and opExplicit wrappers.
func (n *node) unwrapped() *node {
	for n.inner != nil {
		n = n.inner
	}
	return n
}

// canBeginWith reports whether tag can be the outermost tag of a value of n.
// An untagged CHOICE or open type has no tag of its own, so the schema is asked.
func (n *node) canBeginWith(tag wire.Tag) bool {
	if n.tag != 0 {
		return n.tag == tag
	}
	return n.t.CanBeginWith(tag)
}

// findByTag returns the first of the nodes that can begin with the tag, or nil.
func findByTag(nodes []node, tag wire.Tag) *node {
	for i := range nodes {
		if n := &nodes[i]; n.canBeginWith(tag) {
			return n
		}
	}
	return nil
}

// compileNode returns the node for t as the type of the field f, which may be nil.
// It leaves the node's body to be compiled later.
func compileNode(t *schema.Type, f *schema.Field, v variant) node {
	n := node{t: t, field: f, op: opOf(t.Kind)}
	if f != nil {
		n.index = f.Index
		n.optional = f.Optional
	}
	if len(t.Tags) > 0 {
		n.tag = t.Tags[len(t.Tags)-1]
	}
	if n.op != opPrimitive || t.Kind == schema.Enumerated && v.rule == jsonRule {
		n.body = bodyOf(t, v)
	}
	switch {
	case v.rule == jsonRule:
		if f != nil {
			n.key = `"` + f.Name + `":`
		}
		return n
	case v.isBER():
		explicit := t.ExplicitTags()
		for i := len(explicit) - 1; i >= 0; i-- {
			n = n.wrappedIn(opExplicit)
			n.tag = explicit[i]
		}
	default:
		n.op, n.bitField = packedOp(t, n.op, v.rule)
		if len(t.Tags) > 0 {
			n.tag = t.Tags[0] // OER sends it before an alternative
		}
	}
	if v.isTraced || t.Recursive || t.Checks != nil || t.Contains != nil {
		n = n.wrappedIn(opGuarded)
	}
	return n
}

// opOf returns the general op for a kind. The packed rules may replace it with a faster one.
func opOf(kind schema.Kind) op {
	switch {
	case kind.IsRecord():
		return opRecord
	case kind == schema.Choice:
		return opChoice
	case kind.IsList():
		return opList
	case kind == schema.Open:
		return opOpen
	}
	return opPrimitive
}

// wrappedIn returns a node with the op outer that wraps n.
func (n node) wrappedIn(outer op) node {
	return node{op: outer, inner: &n, optional: n.optional, index: n.index, tag: n.tag, t: n.t, field: n.field}
}
