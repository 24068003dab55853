package text

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (p *parser) audit() *megaco.Audit {
	a := kit.New[megaco.Audit](&p.memory)
	for ok := p.mayOpen(); ok; ok = p.more() {
		at, k := p.keyword()
		p.auditItem(a, at, k)
	}
	return a
}

// auditItem passes what follows the name of a descriptor. Where the grammar has
// one thing in braces and a sender has several, each becomes a part.
func (p *parser) auditItem(a *megaco.Audit, at int, k keyword) {
	item := among(kit.AuditItems, k)
	if item == "" {
		p.expected(at, "the name of a descriptor, such as Media or Statistics")
	}
	if c := p.peek(); c != '{' && c != '=' {
		kit.Push(&p.memory, &a.Whole, 4, item)
		return
	}
	switch k {
	case kwMedia:
		kit.Next(&p.memory, &a.Parts, 1).Media = p.mediaAudit()
	case kwDigitMap:
		p.expect('=')
		kit.Next(&p.memory, &a.Parts, 1).DigitMap = p.name("the name of a digit map")
	case kwEvents, kwEventBuffer, kwSignals, kwStatistics, kwPackages:
		var request megaco.Opt[megaco.RequestID]
		if k == kwEvents && p.peek() == '=' {
			request = p.requestID()
		}
		ok := p.open()
		if !ok && k == kwSignals {
			kit.Next(&p.memory, &a.Parts, 1).Signal = kit.New[megaco.SignalAudit](&p.memory)
		} else if !ok {
			kit.Push(&p.memory, &a.Whole, 2, item)
		}
		for ; ok; ok = p.more() {
			p.auditPart(kit.Next(&p.memory, &a.Parts, 1), k, request)
		}
	default:
		p.expected(p.pos, `"," or "}"`)
	}
}

func (p *parser) auditPart(part *megaco.AuditPart, k keyword, request megaco.Opt[megaco.RequestID]) {
	switch k {
	case kwEvents:
		part.Events = p.eventAudit(false)
		part.Events.RequestID = request
	case kwEventBuffer:
		part.EventBuffer = p.eventAudit(true)
	case kwSignals:
		part.Signal = p.signalAudit()
	case kwStatistics:
		part.Statistic = p.item("a statistic")
	case kwPackages:
		part.Package = kit.New[megaco.Package](&p.memory)
		*part.Package = p.pkg()
	}
}

func (p *parser) eventAudit(buffered bool) *megaco.EventAudit {
	e := kit.New[megaco.EventAudit](&p.memory)
	e.Name = p.item("an event")
	if p.accept('{') {
		switch at, k, name := p.parameterName(); {
		case k == kwStream && p.peek() == '=':
			e.Stream = p.uint16("a stream ID")
		case buffered:
			e.Parameter = p.memory.Lower(name)
		default:
			p.expected(at, "Stream")
		}
		p.expect('}')
	}
	return e
}

func (p *parser) signalAudit() *megaco.SignalAudit {
	s := kit.New[megaco.SignalAudit](&p.memory)
	if at, k := p.keyword(); k != kwSignalList {
		p.pos = at
	} else if s.List = p.uint16("the ID of a signal list"); !p.accept('{') {
		return s
	}
	s.Name = p.item("a signal")
	for ok := p.mayOpen(); ok; ok = p.more() {
		switch at, k := p.keyword(); k {
		case kwStream:
			p.once(at, s.Stream.OK)
			s.Stream = p.uint16("a stream ID")
		case kwRequestID:
			p.once(at, s.RequestID.OK)
			s.RequestID = p.requestID()
		default:
			p.expected(at, "Stream or SPARequestID")
		}
	}
	if s.List.OK {
		p.expect('}')
	}
	return s
}

func (p *parser) mediaAudit() *megaco.MediaAudit {
	m := kit.New[megaco.MediaAudit](&p.memory)
	unnumbered := -1
	for ok := p.open(); ok; ok = p.more() {
		switch at, k := p.keyword(); k {
		case kwTerminationState:
			if m.State == nil {
				m.State = kit.New[megaco.StateAudit](&p.memory)
			}
			p.stateAudit(m.State)
		case kwStream:
			s := kit.Next(&p.memory, &m.Streams, 1)
			s.ID = p.uint16("a stream ID")
			for ok := p.open(); ok; ok = p.more() {
				at, k := p.keyword()
				p.streamAudit(s, at, k)
			}
		default:
			if unnumbered < 0 {
				unnumbered = len(m.Streams)
				kit.Next(&p.memory, &m.Streams, 1)
			}
			p.streamAudit(&m.Streams[unnumbered], at, k)
		}
	}
	return m
}

func (p *parser) stateAudit(s *megaco.StateAudit) {
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.propertyAudit(&s.Properties, item)
		case k == kwBuffer:
			s.Buffer = true
		case k == kwServiceStates && p.relationIsNext():
			p.once(at, s.SelectService != "")
			s.SelectRelation, s.SelectService = p.relation(), oneOf(p, kit.ServiceStates)
		case k == kwServiceStates:
			s.Service = true
		default:
			p.expected(at, "ServiceStates, Buffer, or a property as package/name")
		}
	}
}

func (p *parser) streamAudit(s *megaco.StreamAudit, at int, k keyword) {
	switch k {
	case kwLocalControl:
		p.once(at, s.Control != nil)
		s.Control = p.controlAudit()
	case kwLocal:
		p.once(at, s.Local != nil)
		s.Local = p.sdpAudit()
	case kwRemote:
		p.once(at, s.Remote != nil)
		s.Remote = p.sdpAudit()
	case kwStatistics:
		p.once(at, s.Statistic != "")
		p.expect('{')
		s.Statistic = p.item("a statistic")
		p.expect('}')
	default:
		p.expected(at, "LocalControl, Local, Remote or Statistics")
	}
}

func (p *parser) sdpAudit() *megaco.SDPAudit {
	a := kit.New[megaco.SDPAudit](&p.memory)
	a.Lines = p.lines()
	return a
}

func (p *parser) controlAudit() *megaco.ControlAudit {
	c := kit.New[megaco.ControlAudit](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.propertyAudit(&c.Properties, item)
		case k == kwMode && p.relationIsNext():
			p.once(at, c.SelectMode != "")
			c.SelectRelation, c.SelectMode = p.relation(), oneOf(p, kit.Modes)
		case k == kwMode:
			c.Mode = true
		case k == kwReservedValue:
			c.ReserveValue = true
		case k == kwReservedGroup:
			c.ReserveGroup = true
		default:
			p.expected(at, "Mode, ReservedValue, ReservedGroup, or a property as package/name")
		}
	}
	return c
}

// propertyAudit passes a property's values, if it has any. Erlang/OTP writes
// "a/b, a/b=1" for what binary has as one item, and so that is one here too.
func (p *parser) propertyAudit(list *[]megaco.Parameter, name string) {
	switch last := len(*list) - 1; {
	case !p.relationIsNext():
		kit.Next(&p.memory, list, 2).Name = name
	case last >= 0 && (*list)[last].Name == name && (*list)[last].Values == nil:
		p.parameter(&(*list)[last], name)
	default:
		p.parameter(kit.Next(&p.memory, list, 2), name)
	}
}

func (p *parser) contextAudit(a *megaco.ContextAudit) {
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.propertyAudit(&a.Attributes, item)
		case k == kwContextAttr:
			p.contextAudit(a)
		case k == kwContextList:
			p.contextList(&a.SelectContexts)
		case k == kwTopology:
			a.Topology = true
		case k == kwEmergency:
			a.Emergency = true
		case k == kwPriority && p.peek() == '=':
			p.once(at, a.SelectPriority.OK)
			a.SelectPriority = p.uint16("a priority")
		case k == kwPriority:
			a.Priority = true
		case k == kwIEPS && p.peek() == '=':
			p.once(at, a.SelectIEPS.OK)
			a.SelectIEPS = p.onOff()
		case k == kwIEPS:
			a.IEPS = true
		case k == kwEmergencyValue:
			p.once(at, a.SelectEmergency.OK)
			p.expect('=')
			at, k = p.keyword()
			if k != kwEmergency && k != kwEmergencyOff {
				p.expected(at, "Emergency or EmergencyOff")
			}
			a.SelectEmergency = megaco.Some(k == kwEmergency)
		case k == kwAnd, k == kwOr:
			p.once(at, a.Logic != "")
			a.Logic = among(kit.Logics, k)
		case p.pos == at && (p.peek() == ',' || p.peek() == '}'):
			// The grammar's auditSelectLogic may be empty.
		default:
			p.expected(at, "Topology, Emergency, Priority, IEPSCall, or a property as package/name")
		}
	}
}
