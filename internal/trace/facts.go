package trace

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// facts are what one message says of its UE.
type facts struct {
	ids                 [idKinds]id
	newCoreID, oldRANID id
	resetItems          [][idKinds]id
	retainsUEs          bool
	tmsi                tmsi
	imsi                []byte // as a name
	container           uint64 // a hash of a handover's
	nas                 []byte // the PDUs, each after its length as a varint
	hasCarrier          bool   // a string that may hold a payload
}

// nasPDUs yields those of the message.
func (f *facts) nasPDUs(yield func([]byte) bool) {
	for rest := f.nas; len(rest) > 0; {
		length, start := binary.Uvarint(rest)
		end := start + int(length)
		if !yield(rest[start:end]) {
			return
		}
		rest = rest[end:]
	}
}

// A gatherer follows a plan through a decoded message.
type gatherer struct {
	*item
	rule   asn1.Rule
	limits asn1.Option // with the message's arena

	// Where the value at hand lies:
	lists      int // within so many lists
	containers int // within so many strings
	inFailures bool

	decodings int // of CONTAINING strings, in this message
	others    *catalogue
	causes    map[causeKey]string
	seed      maphash.Seed
}

// Bounds on what is taken from one message, however it is made.
const (
	mostContainers = 8 // one within another
	mostDecodings  = 256
	mostCarried    = 8
)

func (g *gatherer) gather(it *item, v *schema.Value, rule asn1.Rule) {
	g.item = it
	g.rule = rule
	g.decodings = 0
	g.visit(it.kind.plan, v)
}

func (g *gatherer) visit(p *plan, v *schema.Value) {
	if p == nil || !v.Present() {
		return
	}
	wasInFailures := g.inFailures
	g.inFailures = wasInFailures || p.listsFailures
	switch {
	case p.role != noRole:
		g.take(p, v)
	case p.contents != nil:
		g.visitContents(p.contents, v)
	case p.element != nil:
		g.lists++
		items := v.Items()
		for i := range items {
			g.visit(p.element, &items[i])
		}
		g.lists--
	default:
		g.visitMembers(p, v)
	}
	g.inFailures = wasInFailures
}

func (g *gatherer) visitMembers(p *plan, v *schema.Value) {
	items := v.Items()
	if items == nil {
		return
	}
	isChoice := v.Type.Kind == schema.Choice
	for _, member := range p.members {
		switch {
		case isChoice && int(v.N()) == member.index:
			g.visit(member.plan, &items[0])
		case isChoice:
		case member.rows == nil:
			g.visit(member.plan, &items[member.index])
		case items[member.index].Items() != nil:
			g.visit(member.row(items[member.key].N()), &items[member.index].Items()[0])
		}
	}
}

// visitContents decodes a CONTAINING string. That is where NGAP says why a session could not be had.
func (g *gatherer) visitContents(p *plan, v *schema.Value) {
	if g.containers == mostContainers || g.decodings == mostDecodings {
		return
	}
	inner := interpret.Contained(v)
	if inner == nil {
		g.decodings++
		var err error
		inner, err = interpret.Decode(v.Type.Contains, g.rule, []byte(v.Data()), nil, g.limits, asn1.Lenient(nil))
		if err != nil {
			g.addProblem(fmt.Errorf("a CONTAINING string stays closed: %w", err))
			return
		}
	}
	g.containers++
	g.visit(p, inner)
	g.containers--
}

// take notes a value that has a role. Where a message has several, the first counts.
func (g *gatherer) take(p *plan, v *schema.Value) {
	// The list of IEs is one. An id in a list within that is of some other UE.
	isOwn := g.lists <= 1 && g.containers == 0
	switch p.role {
	case ranID:
		setOnce(&g.ids[atRAN], v, isOwn)
	case coreID:
		setOnce(&g.ids[atCore], v, isOwn)
	case transactionID:
		setOnce(&g.ids[ofTransaction], v, isOwn)
	case newCoreID:
		setOnce(&g.newCoreID, v, isOwn)
	case oldRANID:
		setOnce(&g.oldRANID, v, isOwn)
	case resetItem:
		g.takeResetItem(p, v)
	case retainsUEs:
		g.retainsUEs = true
	case temporaryID:
		if isOwn {
			g.tmsi = tmsiOf(g.catalogue.isEPS, appendBits(0, v))
		}
	case imsi:
		g.imsi = telecom.AppendDecodeTBCD([]byte(imsiPrefix), []byte(v.Data()))
	case handoverContainer:
		g.container = maphash.String(g.seed, v.Data())
		g.takeCarried(v)
	case carrier:
		g.takeCarried(v)
	case nasPDU:
		g.nas = append(binary.AppendUvarint(g.nas, uint64(len(v.Data()))), v.Data()...)
	case cause:
		g.takeCause(v)
	case sessionID:
		if session := idOf(v.N()); g.containers == 0 && (g.session == 0 || session < g.session) {
			g.session = session
		}
	case nodeName:
		g.NodeName = strings.Clone(v.Data())
	case operationCode:
		g.addCarried(codeName(v))
	case errorCode:
		g.Cause = cmp.Or(g.Cause, codeName(v))
	}
}

func setOnce(to *id, v *schema.Value, isOwn bool) {
	if *to == 0 && isOwn {
		*to = idOf(codeOf(v))
	}
}

func (g *gatherer) takeResetItem(p *plan, v *schema.Value) {
	var ids [idKinds]id
	for _, member := range p.members {
		switch given := v.Member(v.Type.Fields[member.index]); {
		case given == nil:
		case member.role == ranID:
			ids[atRAN] = idOf(given.N())
		case member.role == coreID:
			ids[atCore] = idOf(given.N())
		}
	}
	g.resetItems = append(g.resetItems, ids)
}

// appendBits shifts into bits those of each string in v. An S-TMSI is split into members in several ways.
func appendBits(bits uint64, v *schema.Value) uint64 {
	if !v.Present() {
		return bits
	}
	if v.Type.Kind == schema.Sequence || v.Type.Kind == schema.Choice {
		for i := range v.Items() {
			bits = appendBits(bits, &v.Items()[i])
		}
		return bits
	}
	data := v.Data()
	length := 8 * len(data)
	if v.Type.Kind == schema.BitString {
		length = int(v.N())
	}
	for i := 0; length > 0; i++ {
		width := min(length, 8)
		bits = bits<<width | uint64(data[i])>>(8-width)
		length -= width
	}
	return bits
}

// takeCarried names what a string holds, if it has been opened, and looks into that.
func (g *gatherer) takeCarried(v *schema.Value) {
	g.hasCarrier = true
	inner := interpret.Contained(v)
	if inner == nil || g.containers == mostContainers {
		return
	}
	k, body := g.others.identify(inner)
	g.addCarried(k.name)
	g.containers++
	g.visit(k.plan, body)
	g.containers--
}

func (g *gatherer) addCarried(name string) {
	if len(g.Carries) < mostCarried && !slices.Contains(g.Carries, name) {
		g.Carries = append(g.Carries, name)
	}
}

// A causeKey is a value of a Cause, which is a CHOICE of ENUMERATEDs.
type causeKey struct {
	group *schema.Field
	item  int64
}

// takeCause keeps a message's first cause, but prefers that of a listed failure.
func (g *gatherer) takeCause(v *schema.Value) {
	isFirstFailure := g.inFailures && !g.listsFailures
	if g.Cause != "" && !isFirstFailure {
		return
	}
	g.listsFailures = g.listsFailures || g.inFailures
	if v.Type.Kind != schema.Choice || v.Items() == nil || !v.Items()[0].Present() {
		g.Cause = itemName(v)
		return
	}
	item := &v.Items()[0]
	key := causeKey{v.Type.Fields[v.N()], item.N()}
	text, ok := g.causes[key]
	if !ok {
		text = key.group.Name + ": " + itemName(item)
		const mostCauses = 1 << 12
		if len(g.causes) < mostCauses {
			g.causes[key] = text
		}
	}
	g.Cause = text
}

// itemName returns the name of an ENUMERATED's item or of an INTEGER's number.
func itemName(v *schema.Value) string {
	switch v.Type.Kind {
	case schema.Enumerated:
		return v.Type.Enum.Name(v.N())
	case schema.Integer:
		for _, named := range v.Type.Named {
			if named.Value.Equal(v) {
				return named.Name
			}
		}
		return v.Int().String()
	}
	return "one of a later release"
}

// codeName returns the name of the operation or the error that has the code v.
func codeName(v *schema.Value) string {
	for _, row := range v.Type.Table.Rows {
		if row.Value.Equal(v) && row.Object.Name != "" {
			return row.Object.Name
		}
	}
	return fmt.Sprint("code ", v.Number())
}
