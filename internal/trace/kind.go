package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A kind is what all the messages of one type have in common. It is worked out when the first of them is seen.
type kind struct {
	name string // the name of its ASN.1 type
	messageFlags
	plan *plan

	// These are set only if the PDU has the usual three outcomes.
	outcome   outcome
	procedure string // "" if the procedure is unknown, or has no answer
}

// has reports whether b has at least one of the flags.
func (b messageFlags) has(flags messageFlags) bool { return b&flags != 0 }

// undecodable is the kind of a message that is broken before it gives its type.
var undecodable = &kind{name: "undecodable"}

// A catalogue holds the kinds of one protocol that have been seen. It belongs to the decoder's
// goroutine. The tracer reads only its name and its protocol, which never change.
type catalogue struct {
	protocolName string
	planner
	byCode map[procedureKey]*kind
	byType map[*schema.Type]*kind
}

// A procedureKey identifies a message by its outcome's type and its procedure code.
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

// identify returns the kind of a PDU, and the value to which the kind's plan applies. If the PDU is
// only the start of a broken message, that value may be nil or incomplete.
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

// unwrap descends through CHOICEs and envelopes, and returns the deepest value whose type has a name.
// That is how an RRC PDU gives its message.
func unwrap(pdu *schema.Value) *schema.Value {
	named := pdu
	for v := pdu; len(v.Items()) == 1 && v.Items()[0].Present(); {
		t := v.Type
		isWrapper := t.Kind == schema.Choice || (t.Kind.IsRecord() && isEnvelope(t.Fields[0].Name))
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

// typeName returns the name of a type, or "" if it has none.
func typeName(t *schema.Type) string {
	if named := t.Definition(); named != nil {
		return named.Name
	}
	return ""
}

// identifyByCode identifies a PDU in the style of S1AP: a CHOICE of outcomes, each of which is a
// record with a procedure code and an open type that holds the message.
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
		const maxKinds = 1 << 12 // ample for a code of one octet, but a specification may have a larger one
		if len(c.byCode) < maxKinds {
			c.byCode[key] = k
		}
	}
	if held := record.Items()[open.Index].Items(); held != nil {
		return k, &held[0]
	}
	return k, nil
}

// codeOf returns a procedure code or an id as one number. In NBAP and RNSAP a code is a record of two numbers.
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

// newKind makes the kind of the message that a procedure code selects from an outcome's table.
func (c *catalogue) newKind(pdu *schema.Type, table *schema.Table, code *schema.Value, outcome outcome) *kind {
	row := rowOf(table, code)
	if row == nil {
		return &kind{name: fmt.Sprint("unknown-procedure-", codeOf(code)), outcome: outcome}
	}
	name := cmp.Or(typeName(row.Type), row.Object.Name)
	k := &kind{name: name, messageFlags: c.messages[name], plan: c.planOf(row.Type), outcome: outcome}
	if hasAnswer(pdu, code) {
		// Name the procedure after its code, such as id-NGSetup.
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

// hasAnswer reports whether the procedure with the given code has a successful outcome.
func hasAnswer(pdu *schema.Type, code *schema.Value) bool {
	return slices.ContainsFunc(pdu.Fields, func(alternative *schema.Field) bool {
		open := openMember(alternative.Type)
		return outcomes[alternative.Name] == successful && open != nil && rowOf(open.Type.Table, code) != nil
	})
}
