package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// audit reads an AuditDescriptor.
func (r *reader) audit() *megaco.Audit {
	f := r.record(recAuditDescriptor)
	whole := readBits(r, f.field[0], auditAtoms, kit.AuditItems)
	n, end := r.optionalList(f.field[1])
	a, list := kit.NewWithList[megaco.Audit, megaco.AuditPart](&r.memory, initialCapacity(n))
	a.Whole = whole
	a.Parts = list[:0]
	for range n {
		r.part(kit.Extend(&r.memory, &a.Parts, 1))
	}
	r.endList(end)
	return a
}

// part reads an IndAuditParameter, which asks for a part of one descriptor.
func (r *reader) part(p *megaco.AuditPart) {
	alt := r.choice()
	switch alt.name {
	case "indAudMediaDescriptor":
		p.Media = r.mediaAudit()
	case "indAudEventsDescriptor":
		f := r.record(recIndAudEventsDescriptor)
		p.Events = kit.New[megaco.EventAudit](&r.memory)
		readOptional(r, f.field[0], &p.Events.RequestID)
		p.Events.Name = r.name()
		readOptional(r, f.field[2], &p.Events.Stream)
	case "indAudEventBufferDescriptor":
		p.EventBuffer = r.eventBufferAudit()
	case "indAudSignalsDescriptor":
		p.Signal = r.signalAudit(alt.content)
	case "indAudDigitMapDescriptor":
		r.record(recIndAudDigitMapDescriptor)
		p.DigitMap = r.string()
	case "indAudStatisticsDescriptor":
		r.record(recIndAudStatisticsDescriptor)
		p.Statistic = r.name()
	case "indAudPackagesDescriptor":
		p.Package = kit.NewCopy(&r.memory, r.nameAndVersion(recIndAudPackagesDescriptor))
	default:
		r.expected(alt.offset, "a part of a descriptor to audit")
	}
}

// eventBufferAudit reads an IndAudEventBufferDescriptor.
func (r *reader) eventBufferAudit() *megaco.EventAudit {
	f := r.record(recIndAudEventBufferDescriptor)
	a := kit.New[megaco.EventAudit](&r.memory)
	a.Name = r.name()
	if r.atRecord() { // OTP's text parser puts the name of a parameter in the field for the stream
		r.record(altEventParameterName)
		a.Parameter = r.name()
	} else {
		readOptional(r, f.field[1], &a.Stream)
	}
	return a
}

// signalAudit reads an IndAudSignalsDescriptor: nothing, a signal, a signal list, or a signal in a list.
func (r *reader) signalAudit(at slot) *megaco.SignalAudit {
	s := kit.New[megaco.SignalAudit](&r.memory)
	if !r.present(at) {
		return s
	}
	alt := r.choice()
	switch alt.name {
	case "signal":
	case "seqSigList":
		f := r.record(recIndAudSeqSigList)
		s.List = megaco.Some(r.uint16())
		if !r.present(f.field[1]) {
			return s
		}
	default:
		r.expected(alt.offset, "signal or seqSigList")
	}

	f := r.record(recIndAudSignal)
	s.Name = r.name()
	readOptional(r, f.field[1], &s.Stream)
	readOptional(r, f.field[2], &s.RequestID)
	return s
}

// mediaAudit reads an IndAudMediaDescriptor.
func (r *reader) mediaAudit() *megaco.MediaAudit {
	f := r.record(recIndAudMediaDescriptor)
	m := kit.New[megaco.MediaAudit](&r.memory)
	if r.present(f.field[0]) {
		m.State = r.stateAudit()
	}
	streams := r.streams(f.field[1])
	for range streams.count {
		s := kit.Extend(&r.memory, &m.Streams, initialCapacity(streams.count))
		s.ID = r.streamID(streams, recIndAudStreamDescriptor)
		r.streamAudit(s)
	}
	r.endStreams(streams)
	return m
}

// stateAudit reads an IndAudTerminationStateDescriptor. A NULL in it asks for that field.
func (r *reader) stateAudit() *megaco.StateAudit {
	f := r.record(recIndAudTerminationStateDescriptor)
	s := kit.New[megaco.StateAudit](&r.memory)
	s.Properties = r.propertyAudits(f.field[0])
	s.Buffer = r.null(f.field[1])
	s.Service = r.null(f.field[2])
	s.SelectService = readEnum(r, f.field[3], stateAtoms, kit.ServiceStates)
	return s
}

// streamAudit reads an IndAudStreamParms.
func (r *reader) streamAudit(s *megaco.StreamAudit) {
	f := r.record(recIndAudStreamParms)
	if r.present(f.field[0]) {
		s.Control = r.controlAudit()
	}
	s.Local = r.sdpAudit(f.field[1])
	s.Remote = r.sdpAudit(f.field[2])
	if r.present(f.field[3]) {
		r.record(recIndAudStatisticsDescriptor)
		s.Statistic = r.name()
	}
}

// controlAudit reads an IndAudLocalControlDescriptor. A NULL in it asks for that field.
func (r *reader) controlAudit() *megaco.ControlAudit {
	f := r.record(recIndAudLocalControlDescriptor)
	c := kit.New[megaco.ControlAudit](&r.memory)
	c.Mode = r.null(f.field[0])
	c.ReserveValue = r.null(f.field[1])
	c.ReserveGroup = r.null(f.field[2])
	c.Properties = r.propertyAudits(f.field[3])
	c.SelectMode = readEnum(r, f.field[4], modeAtoms, kit.Modes)
	return c
}

// sdpAudit reads an optional IndAudLocalRemoteDescriptor.
func (r *reader) sdpAudit(at slot) *megaco.SDPAudit {
	if !r.present(at) {
		return nil
	}
	a := kit.New[megaco.SDPAudit](&r.memory)
	if !r.atRecord() { // OTP's text parser puts a list of sessions here, without the record
		sdp := r.sessions(at)
		for _, session := range sdp.Sessions {
			for _, line := range session {
				kit.Append(&r.memory, &a.Lines, len(session), line)
			}
		}
		return a
	}

	f := r.record(recIndAudLocalRemoteDescriptor)
	readOptional(r, f.field[0], &a.Session)
	n := r.list(f.field[1])
	for range n {
		line := kit.Extend(&r.memory, &a.Lines, 2)
		selection := r.record(recIndAudPropertyParm).field[1]
		line.Type = r.string()
		if r.present(selection) {
			r.line(line)
		}
	}
	r.endList(f.field[1])
	return a
}

// propertyAudits reads an optional list of IndAudPropertyParm. Each has a name to ask for, and may
// have a property with values to select by. If the two names are the same, they become one Parameter.
func (r *reader) propertyAudits(at slot) (list []megaco.Parameter) {
	if !r.present(at) {
		return nil
	}
	n := r.list(at)
	for range n {
		selection := r.record(recIndAudPropertyParm).field[1]
		asked := kit.Extend(&r.memory, &list, initialCapacity(n))
		asked.Name = r.name()
		if !r.present(selection) {
			continue
		}

		// OTP pairs a name with the selection that follows it in text, even if that is of another property.
		var selected megaco.Parameter
		r.parameter(recPropertyParm, &selected)
		if selected.Name == asked.Name {
			*asked = selected
		} else {
			kit.Append(&r.memory, &list, 2, selected)
		}
	}
	r.endList(at)
	return list
}

// contextAudit reads a ContextAttrAuditRequest.
func (r *reader) contextAudit() *megaco.ContextAudit {
	f := r.record(recContextAttrAuditRequest)
	a := kit.New[megaco.ContextAudit](&r.memory)
	a.Topology = r.null(f.field[0])
	a.Emergency = r.null(f.field[1])
	a.Priority = r.null(f.field[2])
	a.IEPS = r.null(f.field[3])
	a.Attributes = r.propertyAudits(f.field[4])
	readOptional(r, f.field[5], &a.SelectPriority)
	a.SelectEmergency = r.optionalBool(f.field[6])
	a.SelectIEPS = r.optionalBool(f.field[7])
	if r.present(f.field[8]) {
		alt := r.choice()
		a.Logic = kit.Logics[r.indexOf(alt.offset, logicChoices, alt.name)]
		r.null(alt.content)
	}
	return a
}
