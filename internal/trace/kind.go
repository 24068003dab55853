package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A kind is all that the messages of one type have in common.
type kind struct {
	name string // of its ASN.1 type
	behaviour
	plan *plan

	// If the PDU has the usual three outcomes:
	outcome   outcome
	procedure string // "" if the specification does not have it, or it has no answer
}

// has reports whether b has at least one of the flags.
func (b behaviour) has(flags behaviour) bool { return b&flags != 0 }

// undecodable is the kind of a message that does not even tell its type.
var undecodable = &kind{name: "undecodable"}

// A catalogue has the kinds of one protocol that have been met. The tracer
// reads only its name and its protocol; the rest is the decoder's.
type catalogue struct {
	protocolName string
	planner
	byCode map[procedureKey]*kind
	byType map[*schema.Type]*kind
}

type procedureKey struct {
	alternative *schema.Type
	code        int64
}

func newCatalogue(protocolName string, p *protocol) *catalogue {
	return &catalogue{
		protocolName: protocolName,
		planner:      planner{protocol: p, plans: map[*schema.Body]*plan{}},
		byCode:       map[procedureKey]*kind{},
		byType:       map[*schema.Type]*kind{},
	}
}

// identify returns the kind of a PDU, and the value that the kind's plan is for. The
// PDU may be what came before a fault, and the value is then nil or incomplete.
func (c *catalogue) identify(pdu *schema.Value) (*kind, *schema.Value) {
	if !pdu.Present() {
		return undecodable, nil
	}
	if pdu.Type.Kind == schema.Choice && pdu.Items() != nil {
		alternative := pdu.Type.Fields[pdu.N()]
		if outcome := outcomes[alternative.Name]; outcome != noOutcome {
			return c.identifyByCode(pdu, outcome)
		}
	}
	v := unwrap(pdu)
	k := c.byType[v.Type]
	if k == nil {
		k = &kind{name: cmp.Or(typeName(v.Type), typeName(pdu.Type)), plan: c.planOf(v.Type)}
		c.byType[v.Type] = k
	}
	return k, v
}

// unwrap goes down through CHOICEs and envelopes, to the deepest value whose type has a name.
func unwrap(pdu *schema.Value) *schema.Value {
	named := pdu
	for v := pdu; len(v.Items()) == 1 && v.Items()[0].Present(); {
		t := v.Type
		isWrapper := t.Kind == schema.Choice || t.Kind.IsRecord() && isEnvelope(t.Fields[0].Name)
		if !isWrapper {
			break
		}
		v = &v.Items()[0]
		if typeName(v.Type) != "" {
			named = v
		}
	}
	return named
}

func typeName(t *schema.Type) string {
	if named := t.Definition(); named != nil {
		return named.Name
	}
	return ""
}

// identifyByCode is identify for a PDU whose alternatives are outcomes.
func (c *catalogue) identifyByCode(pdu *schema.Value, outcome outcome) (*kind, *schema.Value) {
	record := &pdu.Items()[0]
	if !record.Present() {
		return undecodable, nil
	}
	open := openMember(record.Type)
	if open == nil {
		return undecodable, nil
	}
	code := record
	for _, f := range open.Type.Table.Keys[0].Path {
		code = code.Member(f)
	}
	if !code.Present() {
		return undecodable, nil
	}
	key := procedureKey{record.Type, codeOf(code)}
	k := c.byCode[key]
	if k == nil {
		k = c.newKind(pdu.Type, open.Type.Table, code, outcome)
		const mostKinds = 1 << 12 // a code has one octet, unless the specification is odd
		if len(c.byCode) < mostKinds {
			c.byCode[key] = k
		}
	}
	if held := record.Items()[open.Index].Items(); held != nil {
		return k, &held[0]
	}
	return k, nil
}

// codeOf returns a procedure's code as one number. NBAP and RNSAP have a record of two.
func codeOf(v *schema.Value) int64 {
	code := v.Number()
	if v.Type.Kind.IsRecord() {
		for i := range v.Items() {
			code = code<<16 | v.Items()[i].N()
		}
	}
	return code
}

// openMember returns the member of an outcome that holds the message, or nil.
func openMember(record *schema.Type) *schema.Field {
	if !record.Kind.IsRecord() {
		return nil
	}
	for _, f := range slices.Backward(record.Fields) {
		if f.Type.IsSelected() && f.Type.Table.Keys[0].Owner == record.Body {
			return f
		}
	}
	return nil
}

func (c *catalogue) newKind(pdu *schema.Type, table *schema.Table, code *schema.Value, outcome outcome) *kind {
	row := rowOf(table, code)
	if row == nil {
		return &kind{name: fmt.Sprint("unknown-procedure-", codeOf(code)), outcome: outcome}
	}
	name := cmp.Or(typeName(row.Type), row.Object.Name)
	k := &kind{name: name, behaviour: c.messages[name], plan: c.planOf(row.Type), outcome: outcome}
	if hasAnswer(pdu, code) {
		codeName := row.Object.Refs[table.Keys[0].Column()]
		k.procedure = cmp.Or(strings.TrimPrefix(codeName, "id-"), row.Object.Name, fmt.Sprint("procedure-", codeOf(code)))
	}
	return k
}

// rowOf returns the row that has a message for the code, or nil.
func rowOf(table *schema.Table, code *schema.Value) *schema.Row {
	for i := range table.Rows {
		if row := &table.Rows[i]; row.Type != nil && row.Keys[0].Equal(code) {
			return row
		}
	}
	return nil
}

// hasAnswer reports whether the procedure with that code has a message for success.
func hasAnswer(pdu *schema.Type, code *schema.Value) bool {
	return slices.ContainsFunc(pdu.Fields, func(alternative *schema.Field) bool {
		open := openMember(alternative.Type)
		return outcomes[alternative.Name] == successful && open != nil && rowOf(open.Type.Table, code) != nil
	})
}
