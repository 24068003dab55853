package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (r *reader) audit() *megaco.Audit {
	f := r.record(recAuditDescriptor)
	whole := items(r, f.at[0], auditAtoms, kit.AuditItems)
	n, end := r.optionalList(f.at[1])
	a, list := kit.With[megaco.Audit, megaco.AuditPart](&r.memory, initialCapacity(n))
	a.Whole = whole
	a.Parts = list[:0]
	for range n {
		r.part(kit.Next(&r.memory, &a.Parts, 1))
	}
	r.end(end)
	return a
}

func (r *reader) part(p *megaco.AuditPart) {
	alt := r.choice()
	switch alt.name {
	case "indAudMediaDescriptor":
		p.Media = r.mediaAudit()
	case "indAudEventsDescriptor":
		f := r.record(recIndAudEventsDescriptor)
		p.Events = kit.New[megaco.EventAudit](&r.memory)
		number(r, f.at[0], &p.Events.RequestID)
		p.Events.Name = r.name()
		number(r, f.at[2], &p.Events.Stream)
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
		p.Package = kit.Put(&r.memory, r.pkg(recIndAudPackagesDescriptor))
	default:
		r.expected(alt.at, "a part of a descriptor to audit")
	}
}

func (r *reader) eventBufferAudit() *megaco.EventAudit {
	f := r.record(recIndAudEventBufferDescriptor)
	a := kit.New[megaco.EventAudit](&r.memory)
	a.Name = r.name()
	if r.atRecord() {
		r.record(altEventParameterName)
		a.Parameter = r.name()
	} else {
		number(r, f.at[1], &a.Stream)
	}
	return a
}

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
		if !r.present(f.at[1]) {
			return s
		}
	default:
		r.expected(alt.at, "signal or seqSigList")
	}
	f := r.record(recIndAudSignal)
	s.Name = r.name()
	number(r, f.at[1], &s.Stream)
	number(r, f.at[2], &s.RequestID)
	return s
}

func (r *reader) mediaAudit() *megaco.MediaAudit {
	f := r.record(recIndAudMediaDescriptor)
	m := kit.New[megaco.MediaAudit](&r.memory)
	if r.present(f.at[0]) {
		m.State = r.stateAudit()
	}
	streams := r.streams(f.at[1])
	for range streams.count {
		s := kit.Next(&r.memory, &m.Streams, initialCapacity(streams.count))
		s.ID = r.streamID(streams, recIndAudStreamDescriptor)
		r.streamAudit(s)
	}
	r.endStreams(streams)
	return m
}

func (r *reader) stateAudit() *megaco.StateAudit {
	f := r.record(recIndAudTerminationStateDescriptor)
	s := kit.New[megaco.StateAudit](&r.memory)
	s.Properties = r.propertyAudits(f.at[0])
	s.Buffer = r.null(f.at[1])
	s.Service = r.null(f.at[2])
	s.SelectService = item(r, f.at[3], stateAtoms, kit.ServiceStates)
	return s
}

func (r *reader) streamAudit(s *megaco.StreamAudit) {
	f := r.record(recIndAudStreamParms)
	if r.present(f.at[0]) {
		s.Control = r.controlAudit()
	}
	s.Local = r.sdpAudit(f.at[1])
	s.Remote = r.sdpAudit(f.at[2])
	if r.present(f.at[3]) {
		r.record(recIndAudStatisticsDescriptor)
		s.Statistic = r.name()
	}
}

func (r *reader) controlAudit() *megaco.ControlAudit {
	f := r.record(recIndAudLocalControlDescriptor)
	c := kit.New[megaco.ControlAudit](&r.memory)
	c.Mode = r.null(f.at[0])
	c.ReserveValue = r.null(f.at[1])
	c.ReserveGroup = r.null(f.at[2])
	c.Properties = r.propertyAudits(f.at[3])
	c.SelectMode = item(r, f.at[4], modeAtoms, kit.Modes)
	return c
}

func (r *reader) sdpAudit(at slot) *megaco.SDPAudit {
	if !r.present(at) {
		return nil
	}
	a := kit.New[megaco.SDPAudit](&r.memory)
	if !r.atRecord() { // OTP's text parser gives bare sessions
		for _, session := range r.sessions(at).Sessions {
			for _, line := range session {
				kit.Push(&r.memory, &a.Lines, len(session), line)
			}
		}
		return a
	}
	f := r.record(recIndAudLocalRemoteDescriptor)
	number(r, f.at[0], &a.Session)
	for range r.list(f.at[1]) {
		line := kit.Next(&r.memory, &a.Lines, 2)
		selection := r.record(recIndAudPropertyParm).at[1]
		line.Type = r.string()
		if r.present(selection) {
			r.line(line)
		}
	}
	r.end(f.at[1])
	return a
}

func (r *reader) propertyAudits(at slot) (list []megaco.Parameter) {
	if !r.present(at) {
		return nil
	}
	n := r.list(at)
	for range n {
		selection := r.record(recIndAudPropertyParm).at[1]
		asked := kit.Next(&r.memory, &list, initialCapacity(n))
		asked.Name = r.name()
		if !r.present(selection) {
			continue
		}
		// OTP pairs a name with the value after it, even one of another property.
		var selected megaco.Parameter
		r.parameter(recPropertyParm, &selected)
		if selected.Name == asked.Name {
			*asked = selected
		} else {
			kit.Push(&r.memory, &list, 2, selected)
		}
	}
	r.end(at)
	return list
}

func (r *reader) contextAudit() *megaco.ContextAudit {
	f := r.record(recContextAttrAuditRequest)
	a := kit.New[megaco.ContextAudit](&r.memory)
	a.Topology = r.null(f.at[0])
	a.Emergency = r.null(f.at[1])
	a.Priority = r.null(f.at[2])
	a.IEPS = r.null(f.at[3])
	a.Attributes = r.propertyAudits(f.at[4])
	number(r, f.at[5], &a.SelectPriority)
	a.SelectEmergency = r.boolean(f.at[6])
	a.SelectIEPS = r.boolean(f.at[7])
	if r.present(f.at[8]) {
		alt := r.choice()
		a.Logic = kit.Logics[r.indexOf(alt.at, logicChoices, alt.name)]
		r.null(alt.content)
	}
	return a
}
