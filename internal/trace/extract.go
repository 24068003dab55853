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

// facts are the values in one message that help to identify its UE.
type facts struct {
	ids        [idKinds]id
	newCoreID  id            // replaces the core's id from now on
	oldRANID   id            // of the connection that the UE had before a re-establishment
	resetItems [][idKinds]id // the connections that a reset lists
	retainsUEs bool          // a setup asks to keep the UEs' contexts
	tmsi       tmsi
	imsi       []byte // as a UE's name, with "imsi-"
	container  uint64 // a hash of a handover's transparent container

	// nas holds the NAS PDUs, each after its length as a varint. One buffer for all is cheap to copy.
	nas []byte

	mayHavePayload bool // it has a string that package payload may be able to open
}

// nasPDUs is an iterator over the message's NAS PDUs.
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

// An extractor follows a plan through a decoded message, and fills in the message's item.
type extractor struct {
	*item
	rule   asn1.Rule
	limits asn1.Option // includes the message's arena

	// These describe where the current value is.
	listDepth      int  // how many lists are around it
	containerDepth int  // how many opened strings are around it
	inFailures     bool // it is in a list of sessions or bearers that failed

	decodings int                 // the CONTAINING strings decoded in this message
	others    *catalogue          // the kinds of the messages that payloads hold
	causes    map[causeKey]string // a cache, so that a cause's text is made only once
	seed      maphash.Seed
}

// These bound the work on one message, even a hostile one.
const (
	maxContainerDepth = 8   // strings inside strings
	maxDecodings      = 256 // of CONTAINING strings
	maxCarried        = 8   // names of carried messages
)

func (x *extractor) extract(it *item, v *schema.Value, rule asn1.Rule) {
	x.item = it
	x.rule = rule
	x.decodings = 0
	x.visit(it.kind.plan, v)
}

// visit follows plan p through value v. Either may be absent.
func (x *extractor) visit(p *plan, v *schema.Value) {
	if p == nil || !v.Present() {
		return
	}
	wasInFailures := x.inFailures
	x.inFailures = wasInFailures || p.listsFailures
	switch {
	case p.role != noRole:
		x.take(p, v)
	case p.contents != nil:
		x.visitContents(p.contents, v)
	case p.element != nil:
		x.listDepth++
		items := v.Items()
		for i := range items {
			x.visit(p.element, &items[i])
		}
		x.listDepth--
	default:
		x.visitMembers(p, v)
	}
	x.inFailures = wasInFailures
}

// visitMembers visits the planned members of a record, or the chosen alternative of a CHOICE.
func (x *extractor) visitMembers(p *plan, v *schema.Value) {
	items := v.Items()
	if items == nil {
		return
	}
	isChoice := v.Type.Kind == schema.Choice
	for _, member := range p.members {
		switch {
		case isChoice && int(v.N()) == member.index:
			x.visit(member.plan, &items[0])
		case isChoice:
		case member.rows == nil:
			x.visit(member.plan, &items[member.index])
		case items[member.index].Items() != nil:
			// The member is an open type, and its plan depends on its key.
			key := items[member.key].N()
			x.visit(member.row(key), &items[member.index].Items()[0])
		}
	}
}

// visitContents decodes a CONTAINING string and visits its value. That is where NGAP gives the cause
// of a session's failure.
func (x *extractor) visitContents(p *plan, v *schema.Value) {
	if x.containerDepth == maxContainerDepth || x.decodings == maxDecodings {
		return
	}
	inner := interpret.Contained(v)
	if inner == nil {
		x.decodings++
		var err error
		inner, err = interpret.Decode(v.Type.Contains, x.rule, []byte(v.Data()), nil, x.limits, asn1.Lenient(nil))
		if err != nil {
			x.addProblem(fmt.Errorf("a CONTAINING string stays closed: %w", err))
			return
		}
	}
	x.containerDepth++
	x.visit(p, inner)
	x.containerDepth--
}

// take notes a value that has a role.
func (x *extractor) take(p *plan, v *schema.Value) {
	// The message's own ids are in its list of IEs. An id in a deeper list is that of some other UE.
	isOwn := x.listDepth <= 1 && x.containerDepth == 0
	switch p.role {
	case ranID:
		setOnce(&x.ids[atRAN], v, isOwn)
	case coreID:
		setOnce(&x.ids[atCore], v, isOwn)
	case transactionID:
		setOnce(&x.ids[ofTransaction], v, isOwn)
	case newCoreID:
		setOnce(&x.newCoreID, v, isOwn)
	case oldRANID:
		setOnce(&x.oldRANID, v, isOwn)
	case resetItem:
		x.takeResetItem(p, v)
	case retainsUEs:
		x.retainsUEs = true
	case temporaryID:
		if isOwn {
			x.tmsi = tmsiOf(x.catalogue.isEPS, appendBits(0, v))
		}
	case imsi:
		x.imsi = telecom.AppendDecodeTBCD([]byte(imsiPrefix), []byte(v.Data()))
	case handoverContainer:
		x.container = maphash.String(x.seed, v.Data())
		x.takePayload(v)
	case carrier:
		x.takePayload(v)
	case nasPDU:
		x.nas = binary.AppendUvarint(x.nas, uint64(len(v.Data())))
		x.nas = append(x.nas, v.Data()...)
	case cause:
		x.takeCause(v)
	case sessionID:
		session := idOf(v.N())
		if x.containerDepth == 0 && (x.session == 0 || session < x.session) {
			x.session = session
		}
	case nodeName:
		x.NodeName = strings.Clone(v.Data()) // the data is in the arena
	case operationCode:
		x.addCarried(codeName(v))
	case errorCode:
		x.Cause = cmp.Or(x.Cause, codeName(v))
	}
}

// setOnce sets an id, unless the message has given it already or the value is that of another UE.
func setOnce(to *id, v *schema.Value, isOwn bool) {
	if *to == 0 && isOwn {
		*to = idOf(codeOf(v))
	}
}

// takeResetItem notes the ids of one connection that a reset lists.
func (x *extractor) takeResetItem(p *plan, v *schema.Value) {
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
	x.resetItems = append(x.resetItems, ids)
}

// appendBits shifts the bits of every string in v into the low end of bits. That joins the parts of an
// S-TMSI, however a protocol divides it into members.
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

// takePayload names the message in a string, if the decoder has opened it, and visits that message.
func (x *extractor) takePayload(v *schema.Value) {
	x.mayHavePayload = true
	inner := interpret.Contained(v)
	if inner == nil || x.containerDepth == maxContainerDepth {
		return
	}
	k, body := x.others.identify(inner)
	x.addCarried(k.name)
	x.containerDepth++
	x.visit(k.plan, body)
	x.containerDepth--
}

func (x *extractor) addCarried(name string) {
	if len(x.Carries) < maxCarried && !slices.Contains(x.Carries, name) {
		x.Carries = append(x.Carries, name)
	}
}

// A causeKey is one value of a Cause, which is a CHOICE of ENUMERATED types.
type causeKey struct {
	group *schema.Field
	item  int64
}

// takeCause keeps a message's first cause. But the first cause in a list of failures replaces any earlier one.
func (x *extractor) takeCause(v *schema.Value) {
	isFirstFailure := x.inFailures && !x.listsFailures
	if x.Cause != "" && !isFirstFailure {
		return
	}
	x.listsFailures = x.listsFailures || x.inFailures
	if v.Type.Kind != schema.Choice || v.Items() == nil || !v.Items()[0].Present() {
		x.Cause = itemName(v)
		return
	}

	item := &v.Items()[0]
	key := causeKey{v.Type.Fields[v.N()], item.N()}
	text, ok := x.causes[key]
	if !ok {
		text = key.group.Name + ": " + itemName(item)
		const maxCached = 1 << 12
		if len(x.causes) < maxCached {
			x.causes[key] = text
		}
	}
	x.Cause = text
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

// codeName returns the name of the TCAP operation or error whose code is v.
func codeName(v *schema.Value) string {
	for _, row := range v.Type.Table.Rows {
		if row.Value.Equal(v) && row.Object.Name != "" {
			return row.Object.Name
		}
	}
	return fmt.Sprint("code ", v.Number())
}
