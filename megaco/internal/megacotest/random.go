// Package megacotest makes random messages for the tests of the codecs.
//
// [Random] builds a message from a seed, with one method of the generator for each part of the
// model. Over many seeds, the messages use every command and descriptor of every version.
package megacotest

import (
	"fmt"
	"math/rand/v2"
	"net/netip"

	. "github.com/busyhour/busyhour/megaco" //nolint:staticcheck // nearly every name here is the model's
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A generator makes messages that every encoding can hold. It spells names as decoders do, so a
// message is deeply equal to itself after a round trip.
type generator struct {
	*rand.Rand
	version int
	otpSafe bool // whether to leave out what is valid, but Erlang/OTP refuses or changes
}

// Random returns the message for a seed, which is the same on every run. If otpSafe is set, the
// message has nothing that Erlang/OTP refuses or changes.
func Random(seed uint64, otpSafe bool) *Message {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 248)), otpSafe: otpSafe}
	g.version = 1 + g.IntN(3)
	m := &Message{Version: g.version, From: *g.address()}
	if g.nonOTP(8) {
		m.Auth = &Auth{SPI: g.Uint32(), Sequence: g.Uint32(), Data: g.octets(12, 32)}
	}
	if g.oneIn(20) {
		m.Error = g.error()
	} else {
		m.Transactions = some(g, 1, g.transaction)
	}
	return m
}

// oneIn returns true one time in n.
func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// sinceVersion is like oneIn, but is always false in a message older than version.
func (g *generator) sinceVersion(version, n int) bool { return g.version >= version && g.oneIn(n) }

// nonOTP is like oneIn, but is always false in a message that is meant for OTP.
func (g *generator) nonOTP(n int) bool { return !g.otpSafe && g.oneIn(n) }

// pick returns one of the items.
func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

// some returns a list of least to 2 results of item.
func some[T any](g *generator, least int, item func() T) (list []T) {
	for range least + g.IntN(3-least) {
		list = append(list, item())
	}
	return list
}

// when returns the result of item if the condition holds, and otherwise the zero value.
func when[T any](condition bool, item func() T) (zero T) {
	if condition {
		return item()
	}
	return zero
}

// subset returns about a third of all, in order.
func subset[T any](g *generator, all []T) (set []T) {
	for _, item := range all {
		if g.oneIn(3) {
			set = append(set, item)
		}
	}
	return set
}

// choose returns one of all if the condition holds, and otherwise the zero value.
func choose[T any](g *generator, condition bool, all []T) T {
	return when(condition, func() T { return pick(g, all...) })
}

// number returns a number from 0 to most if present is set, and otherwise an absent one. It favours the
// two ends of the range, and small numbers.
func number[N ~uint8 | ~uint16 | ~uint32](g *generator, present bool, most N) Opt[N] {
	return when(present, func() Opt[N] { return Some(pick(g, 0, most, N(g.Uint32N(uint32(most))), N(g.UintN(10)))) })
}

func (g *generator) id() uint32              { return number(g, true, ^uint32(0)).V }
func (g *generator) streamID() Opt[uint16]   { return number(g, g.oneIn(3), ^uint16(0)) }
func (g *generator) request() Opt[RequestID] { return Some(RequestID(g.id())) }
func (g *generator) timestamp() Timestamp    { return pick[Timestamp](g, "", "20260301T09150210") }
func (g *generator) digitMapName() string    { return fmt.Sprintf("dialplan%02d", g.IntN(100)) }

func (g *generator) optionalBool(present bool) Opt[bool] {
	return Opt[bool]{V: present && g.oneIn(2), OK: present}
}

func (g *generator) packageVersion() Package {
	return Package{Name: pick(g, "al", "nt", "g"), Version: uint16(1 + g.IntN(3))}
}

func (g *generator) properties() []Parameter { return some(g, 1, g.property) }

func (g *generator) octets(least, most int) (b Octets) {
	for range least + g.IntN(most-least+1) {
		b = append(b, byte(g.Uint32()))
	}
	return b
}

func (g *generator) address() *Address {
	port := number(g, g.oneIn(2), ^uint16(0))
	switch {
	case g.nonOTP(6):
		return &Address{IP: netip.AddrFrom16([16]byte(g.octets(16, 16))), Port: port}
	case g.nonOTP(5):
		return &Address{MTP: g.octets(2, 4)}
	case g.oneIn(4):
		return &Address{Domain: "mg-1.example.net", Port: port}
	case g.nonOTP(4):
		return &Address{Device: "rack1/mg_2"}
	}
	return &Address{IP: netip.AddrFrom4([4]byte(g.octets(4, 4))), Port: port}
}

func (g *generator) error() *Error {
	return &Error{Code: uint16(400 + g.IntN(200)), Text: pick(g, "", "Not {here}; try [there]")}
}

func (g *generator) transaction() Transaction {
	switch {
	case g.oneIn(12):
		return &Pending{ID: g.id()}
	case g.oneIn(11):
		return &Ack{Ranges: some(g, 1, g.ackRange)}
	case !g.otpSafe && g.sinceVersion(3, 12):
		return &SegmentReply{ID: g.id(), Segment: uint16(g.Uint32()), LastSegment: g.oneIn(2)}
	case g.oneIn(2):
		return &Request{ID: g.id(), Actions: some(g, 1, func() Action { return g.action(false) })}
	}
	r := &Reply{ID: g.id(), AckRequired: g.oneIn(4), Segment: number(g, g.sinceVersion(3, 4), ^uint16(0))}
	r.LastSegment = r.Segment.OK && g.oneIn(2)
	if g.oneIn(10) {
		r.Error = g.error()
	} else {
		r.Actions = some(g, 1, func() Action { return g.action(true) })
	}
	return r
}

func (g *generator) ackRange() AckRange {
	return AckRange{First: g.id(), Last: number(g, g.oneIn(2), ^uint32(0))}
}

func (g *generator) action(reply bool) Action {
	return Action{
		Context:    pick(g, NullContext, ChooseContext, AllContexts, ContextID(g.id())),
		Properties: when(g.oneIn(4), g.contextProperties),
		Audit:      when(!reply && (g.sinceVersion(2, 4) || g.nonOTP(8)), g.contextAudit),
		Commands:   some(g, 1, func() Command { return g.command(reply) }),
		Error:      when(reply && g.oneIn(6), g.error),
	}
}

func (g *generator) contextProperties() *ContextProperties {
	c := &ContextProperties{
		Priority:   number(g, true, uint16(15)),
		Emergency:  g.optionalBool(g.sinceVersion(3, 2)),
		IEPS:       g.optionalBool(g.sinceVersion(3, 2)),
		Attributes: when(g.sinceVersion(3, 2), g.properties),
		Contexts:   when(g.sinceVersion(3, 3), g.contextIDs),
		Topology: some(g, 0, func() Topology {
			t := Topology{From: g.termination(), To: g.termination(), Flow: pick(g, kit.Flows[:kit.ExtendedFlows]...)}
			t.Stream = number(g, !g.otpSafe && g.sinceVersion(2, 2), ^uint16(0))
			if !g.otpSafe && g.sinceVersion(3, 2) {
				t.Flow = pick(g, kit.Flows...)
			}
			return t
		}),
	}
	if g.otpSafe && g.version == 2 && len(c.Topology) > 1 {
		c.Topology = c.Topology[:1]
	}
	return c
}

func (g *generator) contextIDs() []ContextID {
	return some(g, 1, func() ContextID { return ContextID(g.id()) })
}

func (g *generator) contextAudit() *ContextAudit {
	a := &ContextAudit{Topology: true, Emergency: g.oneIn(2), Priority: g.oneIn(2)}
	if g.sinceVersion(3, 2) {
		a.IEPS = g.oneIn(2)
		a.Attributes = g.propertyAudits()
		a.SelectPriority = number(g, g.oneIn(2), uint16(15))
		a.SelectEmergency = g.optionalBool(g.oneIn(2))
		a.SelectIEPS = g.optionalBool(g.oneIn(2))
		a.Logic = choose(g, g.nonOTP(2), kit.Logics)
	}
	return a
}

func (g *generator) termination() TerminationID {
	switch {
	case g.nonOTP(6):
		return pick[TerminationID](g, "0x20000001", "0x20000000/$5c", "0x01",
			"00000011/*/00000101", "*/1$/00000001", "00000011/00000001/$")
	case g.oneIn(4):
		return pick(g, ChooseTermination, AllTerminations, "00000011/$")
	}
	return TerminationID(fmt.Sprintf("%08b/%08b/%08b", g.IntN(256), g.IntN(256), g.IntN(256)))
}

func (g *generator) command(reply bool) Command {
	c := Command{Verb: pick(g, kit.Verbs...), Terminations: []TerminationID{g.termination()}}
	c.Optional = !reply && g.oneIn(6)
	c.WildcardReply = !reply && g.oneIn(6)
	if g.sinceVersion(3, 5) {
		c.Terminations = append(c.Terminations, g.termination())
	}
	isAudit := c.Verb == AuditValue || c.Verb == AuditCapability
	switch {
	case reply && g.oneIn(6):
		c.Descriptors = Descriptors{g.error()}
		if isAudit && g.nonOTP(2) {
			c.WholeContext = true
			c.Terminations = nil
		}
	case reply && isAudit && g.oneIn(5):
		c.WholeContext = true
	case reply && c.Verb == Notify:
	case c.Verb == ServiceChange:
		c.Descriptors = Descriptors{g.services(reply)}
	case c.Verb == Notify:
		c.Descriptors = Descriptors{g.observed()}
		if g.nonOTP(3) {
			c.Descriptors = append(c.Descriptors, g.error())
		}
	case !reply && (isAudit || c.Verb == Subtract):
		c.Descriptors = Descriptors{g.audit()}
	default:
		c.Descriptors = g.descriptors(reply)
	}
	return c
}

func (g *generator) descriptors(reply bool) (list Descriptors) {
	add := func(condition bool, d Descriptor) {
		if condition {
			list = append(list, d)
		}
	}
	add(g.oneIn(2), g.media())
	add(g.nonOTP(8), g.modem())
	add(g.oneIn(8), &Mux{Type: pick(g, kit.MuxTypes[:4]...), Terminations: some(g, 1, g.termination)})
	add(g.oneIn(3), g.events(0))
	add(g.oneIn(8), &EventBuffer{Events: some(g, 0, func() Occurrence { return g.occurrence("") })})
	add(g.oneIn(3), g.signals())
	add(g.oneIn(6), g.digitMap(g.digitMapName()))
	add(reply && g.oneIn(4) || g.sinceVersion(3, 6), g.statistics())
	add(reply && g.oneIn(6), g.observed())
	add(reply && g.oneIn(6), &Packages{Packages: some(g, 1, g.packageVersion)})
	add(reply && g.nonOTP(6), &Audit{Whole: []AuditItem{AuditMux, AuditPackages}})
	add(!reply && g.oneIn(6), g.audit())
	return list
}

func (g *generator) modem() *Modem {
	return &Modem{
		Types:      some(g, 1, func() ModemType { return pick(g, kit.ModemTypes...) }),
		Properties: when(g.oneIn(2), g.properties),
	}
}

func (g *generator) integer() Value { return Int(pick(g, 0, 127, 128, -129, g.Int64N(1<<31))) }

// withRelation returns a parameter with a random relation, and as many values as that needs.
func (g *generator) withRelation(name string) Parameter {
	p := Set(name, g.integer())
	p.Relation = pick(g, Equal, Equal, Equal, Greater, Less, NotEqual, Range, AllOf, OneOf)
	switch p.Relation {
	case Range, AllOf, OneOf:
		p.Values = append(p.Values, g.integer())
	}
	return p
}

func (g *generator) property() Parameter {
	if g.nonOTP(6) {
		return Set("0x00a1/0x0003", "'020128'h")
	}
	return pick(g, g.withRelation("nt/jit"), Set("tdmc/ec", "on"), Set("tdmc/gain", "automatic"), Set("nt/jit", "$"))
}

func (g *generator) propertyAudits() (list []Parameter) {
	list = []Parameter{{Name: "tdmc/gain"}}
	if g.version == 3 && g.nonOTP(2) {
		list = append(list, g.withRelation("nt/jit"))
	}
	return list
}

func (g *generator) statistics() *Statistics {
	return &Statistics{Statistics: some(g, 1, func() Parameter {
		return pick(g, Set("nt/os", "18446744073709551615"), Set("rtp/pl", "0.2"),
			Set("rtp/ps", g.integer()), Parameter{Name: "nt/dur"})
	})}
}

func (g *generator) sdp() *SDP {
	return &SDP{Sessions: some(g, 0, func() Session {
		s := Session{{Type: "v", Value: "0"}, {Type: "c", Value: "IN IP4 $"}, {Type: "a", Value: "fmtp:96 A=1; b"}}
		if g.nonOTP(4) {
			escaped := Line{Type: "s", Value: "Grüße {}"}
			annexC := Line{Type: "0x0000/0x1001", Value: "range '020101'h '020102'h"}
			s = append(s, pick(g, escaped, annexC))
		}
		return s
	})}
}

func (g *generator) media() *Media {
	m := &Media{State: when(g.oneIn(3), func() *TerminationState {
		return &TerminationState{
			Properties: when(g.oneIn(2), g.properties),
			Buffer:     choose(g, g.oneIn(2), kit.Bufferings),
			Service:    pick(g, kit.ServiceStates...),
		}
	})}
	n := 1 + g.IntN(2)
	for range n {
		m.Streams = append(m.Streams, Stream{
			ID:         number(g, n > 1 || g.oneIn(2), ^uint16(0)),
			Local:      when(g.oneIn(2), g.sdp),
			Remote:     when(g.oneIn(3), g.sdp),
			Statistics: when(g.sinceVersion(3, 4), g.statistics),
			Control: &LocalControl{
				Mode:         pick(g, kit.Modes...),
				ReserveValue: g.optionalBool(g.oneIn(3)),
				ReserveGroup: g.optionalBool(g.oneIn(3)),
				Properties:   when(g.oneIn(2), g.properties),
			},
		})
	}
	return m
}

func (g *generator) occurrence(at Timestamp) Occurrence {
	o := pick(g,
		Occurrence{Name: "al/on"},
		Occurrence{Name: "al/of", Parameters: []Parameter{Set("strict", "state"), Set("init", "true")}},
		Occurrence{Name: "nt/netfail", Parameters: []Parameter{Set("cs", Quote("Link Down"))}})
	if g.nonOTP(3) {
		o = pick(g,
			Occurrence{Name: "al/fl", Parameters: []Parameter{g.withRelation("mindur")}},
			Occurrence{Name: "g/sc", Parameters: []Parameter{Set("sigid", "cg/rt"), Set("meth", "to")}},
			Occurrence{Name: "0x00a1/0x0001", Parameters: []Parameter{Set("0x0002", "'00ff'h")}},
			Occurrence{Name: "al/*"})
	}
	o.Time = at
	o.Stream = g.streamID()
	return o
}

func (g *generator) observed() *ObservedEvents {
	return &ObservedEvents{RequestID: g.request().V, Events: some(g, 1, func() Occurrence { return g.occurrence(g.timestamp()) })}
}

// events returns an Events descriptor that is embedded in depth other events.
func (g *generator) events(depth int) *Events {
	if depth == 0 && g.sinceVersion(2, 8) {
		return &Events{}
	}
	return &Events{RequestID: g.request(), Events: some(g, 1, func() Event {
		o := g.occurrence("")
		e := Event{Name: o.Name, Stream: o.Stream, Parameters: o.Parameters, ResetEvents: g.sinceVersion(3, 5)}
		switch {
		case g.oneIn(4):
			e.DigitMap = &DigitMap{Name: g.digitMapName()}
		case g.nonOTP(4):
			e.DigitMap = g.digitMap("")
		}
		e.KeepActive = g.oneIn(3)
		if !e.KeepActive && g.oneIn(3) {
			e.Embed = &Embed{Signals: g.signals(), Events: when(depth == 0 && g.oneIn(2), func() *Events { return g.events(1) })}
		}
		e.Notify = choose(g, g.sinceVersion(3, 3), kit.NotifyBehaviours)
		if e.Notify == NotifyRegulated && depth < 3 && g.oneIn(2) {
			e.Regulated = &Embed{Signals: when(g.oneIn(2), g.signals), Events: g.events(depth + 1)}
		}
		return e
	})}
}

func (g *generator) digitMap(name string) *DigitMap {
	timer := func(present bool) Opt[uint8] { return number(g, present, uint8(99)) }
	return &DigitMap{
		Name:     name,
		Body:     pick(g, "xxx", "(0| [1-7]x.S)"),
		Start:    timer(g.oneIn(2)),
		Short:    timer(g.oneIn(2)),
		Long:     timer(g.oneIn(2)),
		Duration: timer(!g.otpSafe && g.sinceVersion(2, 2)),
	}
}

func (g *generator) signals() *Signals {
	least := pick(g, 1, 0)
	if g.otpSafe {
		least = 1
	}
	return &Signals{Signals: some(g, least, func() Signal {
		if g.oneIn(4) {
			return Signal{List: &SignalList{ID: uint16(g.Uint32()), Signals: some(g, 1, g.signal)}}
		}
		return g.signal()
	})}
}

func (g *generator) signal() Signal {
	s := Signal{
		Name:       "al/ri",
		Stream:     g.streamID(),
		Type:       pick(g, kit.SignalTypes...),
		Duration:   g.streamID(),
		Completion: subset(g, kit.Completions[:4]),
		KeepActive: g.oneIn(3),
		Direction:  choose(g, g.sinceVersion(3, 2), kit.Directions),
		RequestID:  when(g.sinceVersion(3, 2), g.request),
		Pause:      number(g, g.sinceVersion(3, 2), ^uint16(0)),
	}
	if g.oneIn(2) {
		s.Parameters = []Parameter{Set("freq", g.integer())}
	}
	if !g.otpSafe && g.sinceVersion(3, 3) {
		s.Completion = append(s.Completion, OnIteration)
	}
	return s
}

func (g *generator) services(reply bool) *Services {
	s := &Services{Version: number(g, true, uint8(99)), Profile: pick(g, "", "resgw/1"), Time: g.timestamp()}
	switch g.IntN(4) {
	case 0:
		s.Address = &Address{Port: Some(uint16(g.Uint32()))}
	case 1:
		s.Address = g.address()
	case 2:
		s.Controller = g.address()
	}
	if !reply {
		s.Method = pick(g, kit.Methods...)
		s.Reason = pick(g, "901", "901 Cold Boot")
		s.Delay = number(g, g.oneIn(2), ^uint32(0))
		s.Incomplete = g.sinceVersion(3, 3)
		if !g.otpSafe && g.sinceVersion(2, 3) {
			s.Info = &Audit{Whole: []AuditItem{AuditMedia}, Parts: some(g, 0, g.part)}
		}
	}
	return s
}

func (g *generator) audit() *Audit {
	if g.sinceVersion(2, 2) {
		return &Audit{Whole: when(g.nonOTP(2), func() []AuditItem { return subset(g, kit.AuditItems) }), Parts: some(g, 1, g.part)}
	}
	return &Audit{Whole: subset(g, kit.AuditItems)}
}

func (g *generator) part() AuditPart {
	stream := StreamAudit{
		ID:      g.streamID(),
		Control: &ControlAudit{Mode: true, ReserveGroup: g.oneIn(2), Properties: g.propertyAudits()},
	}
	state := &StateAudit{Service: true}
	signal := &SignalAudit{List: g.streamID(), Name: "cg/dt"}
	if !g.otpSafe && g.sinceVersion(3, 1) {
		stream.Control.SelectMode = choose(g, g.oneIn(2), kit.Modes)
		stream.Statistic = pick(g, "", "rtp/pl")
		stream.Local = &SDPAudit{Lines: []Line{{Type: "c"}, {Type: "m", Value: "audio"}}}
		state = &StateAudit{
			Properties:    g.propertyAudits(),
			Buffer:        g.oneIn(2),
			SelectService: choose(g, g.oneIn(2), kit.ServiceStates),
		}
		signal.Stream = g.streamID()
		signal.RequestID = g.request()
	}
	return pick(g,
		AuditPart{Media: &MediaAudit{Streams: []StreamAudit{stream}}},
		AuditPart{Media: &MediaAudit{State: state}},
		AuditPart{Events: &EventAudit{RequestID: g.request(), Name: "al/on"}},
		AuditPart{EventBuffer: &EventAudit{Name: "al/of", Stream: g.streamID()}},
		AuditPart{Signal: signal},
		AuditPart{DigitMap: g.digitMapName()},
		AuditPart{Statistic: "nt/dur"},
		AuditPart{Package: new(g.packageVersion())},
	)
}
