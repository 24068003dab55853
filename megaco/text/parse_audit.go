package text

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// audit parses an auditDescriptor, after its keyword.
//
//	Audit { Events, Statistics { rtp/ps } }
func (p *parser) audit() *megaco.Audit {
	a := kit.New[megaco.Audit](&p.memory)
	for ok := p.mayOpen(); ok; ok = p.more() {
		at, k := p.keyword()
		p.auditItem(a, at, k)
	}
	return a
}

// auditItem parses the rest of the auditItem that begins with k, and adds it to a. A bare name asks
// for the whole descriptor, and anything more asks for a part of it. Where the grammar allows one part
// in braces and a sender has several, each becomes an AuditPart.
func (p *parser) auditItem(a *megaco.Audit, at int, k keyword) {
	item := enumValue(kit.AuditItems, k)
	if item == "" {
		p.expected(at, "the name of a descriptor, such as Media or Statistics")
	}
	if c := p.peek(); c != '{' && c != '=' {
		kit.Append(&p.memory, &a.Whole, 4, item)
		return
	}
	switch k {
	case kwMedia:
		kit.Extend(&p.memory, &a.Parts, 1).Media = p.mediaAudit()
	case kwDigitMap:
		p.expect('=')
		kit.Extend(&p.memory, &a.Parts, 1).DigitMap = p.name("the name of a digit map")
	case kwEvents, kwEventBuffer, kwSignals, kwStatistics, kwPackages:
		var request megaco.Opt[megaco.RequestID]
		if k == kwEvents && p.peek() == '=' {
			request = p.requestID()
		}
		// Empty braces ask for the whole descriptor, except that the grammar makes "Signals {}" a part.
		ok := p.open()
		if !ok && k == kwSignals {
			kit.Extend(&p.memory, &a.Parts, 1).Signal = kit.New[megaco.SignalAudit](&p.memory)
		} else if !ok {
			kit.Append(&p.memory, &a.Whole, 2, item)
		}
		for ; ok; ok = p.more() {
			p.auditPart(kit.Extend(&p.memory, &a.Parts, 1), k, request)
		}
	default:
		p.expected(p.pos, `"," or "}"`)
	}
}

// auditPart parses one item in the braces after k. request is the ID that came before the braces, if k is Events.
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
		part.Statistic = p.itemName("a statistic")
	case kwPackages:
		part.Package = kit.New[megaco.Package](&p.memory)
		*part.Package = p.packageItem()
	}
}

// eventAudit parses an indAudrequestedEvent or, if buffered is set, an indAudeventSpec.
//
//	Events = 7 { al/on }
//	EventBuffer { al/on { Stream = 1 } }
func (p *parser) eventAudit(buffered bool) *megaco.EventAudit {
	e := kit.New[megaco.EventAudit](&p.memory)
	e.Name = p.itemName("an event")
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

// signalAudit parses an indAudsignalParm: a signal, a signal list, or a signal in a list.
//
//	Signals { cg/dt { Stream = 1 } }
//	Signals { SignalList = 1 }
//	Signals { SignalList = 1 { cg/dt } }
func (p *parser) signalAudit() *megaco.SignalAudit {
	s := kit.New[megaco.SignalAudit](&p.memory)
	at, k := p.keyword()
	if k == kwSignalList {
		s.List = p.uint16("the ID of a signal list")
		if !p.accept('{') {
			return s
		}
	} else {
		p.pos = at // the word is the name of a signal
	}

	s.Name = p.itemName("a signal")
	for ok := p.mayOpen(); ok; ok = p.more() {
		switch at, k := p.keyword(); k {
		case kwStream:
			p.checkOnce(at, s.Stream.OK)
			s.Stream = p.uint16("a stream ID")
		case kwRequestID:
			p.checkOnce(at, s.RequestID.OK)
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

// mediaAudit parses an indAudmediaDescriptor, after its keyword.
//
//	Media { TerminationState { Buffer }, Stream = 1 { LocalControl { Mode } } }
func (p *parser) mediaAudit() *megaco.MediaAudit {
	m := kit.New[megaco.MediaAudit](&p.memory)
	unnumbered := -1 // the index of the stream that has no ID, once there is one
	for ok := p.open(); ok; ok = p.more() {
		switch at, k := p.keyword(); k {
		case kwTerminationState:
			if m.State == nil {
				m.State = kit.New[megaco.StateAudit](&p.memory)
			}
			p.stateAudit(m.State)
		case kwStream:
			s := kit.Extend(&p.memory, &m.Streams, 1)
			s.ID = p.uint16("a stream ID")
			for ok := p.open(); ok; ok = p.more() {
				at, k := p.keyword()
				p.streamAudit(s, at, k)
			}
		default:
			if unnumbered < 0 {
				unnumbered = len(m.Streams)
				kit.Extend(&p.memory, &m.Streams, 1)
			}
			p.streamAudit(&m.Streams[unnumbered], at, k)
		}
	}
	return m
}

// stateAudit parses an indAudterminationStateDescriptor, after its keyword, and adds its items to s.
//
//	TerminationState { ServiceStates }
//	TerminationState { ServiceStates = InService }
func (p *parser) stateAudit(s *megaco.StateAudit) {
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.propertyAudit(&s.Properties, item)
		case k == kwBuffer:
			s.Buffer = true
		case k == kwServiceStates && p.relationIsNext():
			p.checkOnce(at, s.SelectService != "")
			s.SelectRelation = p.relation()
			s.SelectService = parseEnum(p, kit.ServiceStates)
		case k == kwServiceStates:
			s.Service = true
		default:
			p.expected(at, "ServiceStates, Buffer, or a property as package/name")
		}
	}
}

// streamAudit parses the rest of the indAudstreamParm that begins with k.
func (p *parser) streamAudit(s *megaco.StreamAudit, at int, k keyword) {
	switch k {
	case kwLocalControl:
		p.checkOnce(at, s.Control != nil)
		s.Control = p.controlAudit()
	case kwLocal:
		p.checkOnce(at, s.Local != nil)
		s.Local = p.sdpAudit()
	case kwRemote:
		p.checkOnce(at, s.Remote != nil)
		s.Remote = p.sdpAudit()
	case kwStatistics:
		p.checkOnce(at, s.Statistic != "")
		p.expect('{')
		s.Statistic = p.itemName("a statistic")
		p.expect('}')
	default:
		p.expected(at, "LocalControl, Local, Remote or Statistics")
	}
}

// sdpAudit parses an indAudlocalDescriptor or an indAudremoteDescriptor, after its keyword.
func (p *parser) sdpAudit() *megaco.SDPAudit {
	a := kit.New[megaco.SDPAudit](&p.memory)
	a.Lines = p.sdpLines()
	return a
}

// controlAudit parses an indAudlocalControlDescriptor, after its keyword.
//
//	LocalControl { Mode = SendOnly, ReservedValue, nt/jit }
func (p *parser) controlAudit() *megaco.ControlAudit {
	c := kit.New[megaco.ControlAudit](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.propertyAudit(&c.Properties, item)
		case k == kwMode && p.relationIsNext():
			p.checkOnce(at, c.SelectMode != "")
			c.SelectRelation = p.relation()
			c.SelectMode = parseEnum(p, kit.Modes)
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

// propertyAudit appends the property name to list, and parses its parmValue if it has one. Erlang/OTP
// writes "a/b, a/b=1" for what is one item in binary, so such a pair becomes one item here too.
func (p *parser) propertyAudit(list *[]megaco.Parameter, name string) {
	switch last := len(*list) - 1; {
	case !p.relationIsNext():
		kit.Extend(&p.memory, list, 2).Name = name
	case last >= 0 && (*list)[last].Name == name && (*list)[last].Values == nil:
		p.parameter(&(*list)[last], name)
	default:
		p.parameter(kit.Extend(&p.memory, list, 2), name)
	}
}

// contextAudit parses a contextAudit or an indAudcontextAttrDescriptor, after its keyword, and adds
// its items to a. A keyword alone asks for a property. With a value, it selects the contexts to audit.
//
//	ContextAudit { Topology, Priority = 1, EmergencyValue = Emergency, ORLgc }
func (p *parser) contextAudit(a *megaco.ContextAudit) {
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.propertyAudit(&a.Attributes, item)
		case k == kwContextAttr: // the model does not keep this level of braces
			p.contextAudit(a)
		case k == kwContextList:
			p.contextList(&a.SelectContexts)
		case k == kwTopology:
			a.Topology = true
		case k == kwEmergency:
			a.Emergency = true
		case k == kwPriority && p.peek() == '=':
			p.checkOnce(at, a.SelectPriority.OK)
			a.SelectPriority = p.uint16("a priority")
		case k == kwPriority:
			a.Priority = true
		case k == kwIEPS && p.peek() == '=':
			p.checkOnce(at, a.SelectIEPS.OK)
			a.SelectIEPS = p.onOff()
		case k == kwIEPS:
			a.IEPS = true
		case k == kwEmergencyValue:
			p.checkOnce(at, a.SelectEmergency.OK)
			p.expect('=')
			at, k = p.keyword()
			if k != kwEmergency && k != kwEmergencyOff {
				p.expected(at, "Emergency or EmergencyOff")
			}
			a.SelectEmergency = megaco.Some(k == kwEmergency)
		case k == kwAnd, k == kwOr:
			p.checkOnce(at, a.Logic != "")
			a.Logic = enumValue(kit.Logics, k)
		case p.pos == at && (p.peek() == ',' || p.peek() == '}'):
			// The grammar's auditSelectLogic may be empty.
		default:
			p.expected(at, "Topology, Emergency, Priority, IEPSCall, or a property as package/name")
		}
	}
}
