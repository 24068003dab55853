package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// audit writes an optional AuditDescriptor.
func (w *writer) audit(at slot, a *megaco.Audit) {
	if !w.present(at, a != nil) {
		return
	}
	f := w.record(at, recAuditDescriptor, missing(0, len(a.Whole) == 0)|missing(1, len(a.Parts) == 0))
	writeBits(w, f.field[0], auditAtoms, kit.AuditItems, a.Whole)
	w.requireVersion(2, len(a.Parts) > 0, "an audit of parts of descriptors")
	if w.present(f.field[1], len(a.Parts) > 0) {
		w.list(f.field[1], len(a.Parts))
		for i := range a.Parts {
			w.part(f.field[1].items(), &a.Parts[i])
		}
		w.endList(f.field[1])
	}
}

// part writes an IndAuditParameter, which asks for a part of one descriptor.
func (w *writer) part(at slot, p *megaco.AuditPart) {
	kit.CheckPart(p)
	switch {
	case p.Media != nil:
		w.mediaAudit(at, p.Media)
	case p.Events != nil:
		f := w.recordIn(at, altIndAudEventsDescriptor, recIndAudEventsDescriptor, 0)
		writeOptional(w, f.field[0], p.Events.RequestID)
		w.word(p.Events.Name)
		writeOptional(w, f.field[2], p.Events.Stream)
	case p.EventBuffer != nil:
		w.eventBufferAudit(at, p.EventBuffer)
	case p.Signal != nil:
		w.signalAudit(at, p.Signal)
	case p.Package != nil:
		w.recordIn(at, altIndAudPackagesDescriptor, recIndAudPackagesDescriptor, 0)
		w.nameAndVersion(*p.Package)
	case p.Statistic != "":
		w.recordIn(at, altIndAudStatisticsDescriptor, recIndAudStatisticsDescriptor, 0)
		w.word(p.Statistic)
	default:
		w.recordIn(at, altIndAudDigitMapDescriptor, recIndAudDigitMapDescriptor, 0)
		w.word(p.DigitMap)
	}
}

// eventBufferAudit writes an IndAudEventBufferDescriptor. As in OTP, the name of a parameter goes in
// the field for the stream.
func (w *writer) eventBufferAudit(at slot, a *megaco.EventAudit) {
	f := w.recordIn(at, altIndAudEventBufferDescriptor, recIndAudEventBufferDescriptor, 0)
	w.word(a.Name)
	if a.Parameter == "" {
		writeOptional(w, f.field[1], a.Stream)
		return
	}
	w.choice(f.field[1], altEventParameterName)
	w.word(a.Parameter)
}

// signalAudit writes an IndAudSignalsDescriptor: nothing, a signal, a signal list, or a signal in a list.
func (w *writer) signalAudit(at slot, s *megaco.SignalAudit) {
	switch {
	case s.List.OK:
		at = w.recordIn(at, altIndAudSignalsDescriptor, altSeqSigList, 0).field[0]
		at = w.record(at, recIndAudSeqSigList, 0).field[1]
		w.integer(uint32(s.List.V))
	case s.Name != "":
		at = w.recordIn(at, altIndAudSignalsDescriptor, altSignal, 0).field[0]
	default:
		at = w.choice(at, altIndAudSignalsDescriptor)
	}
	if !w.present(at, s.Name != "") {
		return
	}
	f := w.record(at, recIndAudSignal, missing(2, !s.RequestID.OK))
	w.word(s.Name)
	writeOptional(w, f.field[1], s.Stream)
	w.requireVersion(3, s.RequestID.OK, "a signal's request ID")
	writeOptional(w, f.field[2], s.RequestID)
}

// mediaAudit writes an IndAudMediaDescriptor. It has either one stream without an ID, or a list of
// streams with IDs.
func (w *writer) mediaAudit(at slot, m *megaco.MediaAudit) {
	f := w.recordIn(at, altIndAudMediaDescriptor, recIndAudMediaDescriptor, 0)
	if w.present(f.field[0], m.State != nil) {
		w.stateAudit(f.field[0], m.State)
	}
	if !w.present(f.field[1], len(m.Streams) > 0) {
		return
	}
	if len(m.Streams) == 1 && !m.Streams[0].ID.OK {
		w.streamAudit(w.choice(f.field[1], altOneStream), &m.Streams[0])
		return
	}
	list := w.choice(f.field[1], altMultiStream)
	w.list(list, len(m.Streams))
	for i := range m.Streams {
		parameters := w.streamID(list.items(), recIndAudStreamDescriptor, m.Streams[i].ID)
		w.streamAudit(parameters, &m.Streams[i])
	}
	w.endList(list)
}

// stateAudit writes an IndAudTerminationStateDescriptor. A NULL in it asks for that field.
func (w *writer) stateAudit(at slot, s *megaco.StateAudit) {
	f := w.record(at, recIndAudTerminationStateDescriptor, missing(3, s.SelectService == ""))
	w.propertyAudits(f.field[0], s.Properties)
	w.null(f.field[1], s.Buffer)
	w.null(f.field[2], s.Service)
	w.checkSelection(s.SelectRelation, s.SelectService != "")
	writeEnum(w, f.field[3], stateAtoms, kit.ServiceStates, s.SelectService)
}

// checkSelection aborts if an audit selects by a mode or a state in a way that the records cannot hold.
func (w *writer) checkSelection(r megaco.Relation, selects bool) {
	if r != megaco.Equal {
		abortNoRecord("an audit that selects by inequality")
	}
	w.requireVersion(3, selects, "an audit that selects")
}

// streamAudit writes an IndAudStreamParms.
func (w *writer) streamAudit(at slot, s *megaco.StreamAudit) {
	facts := missing(1, s.Local == nil) | missing(2, s.Remote == nil) | missing(3, s.Statistic == "")
	f := w.record(at, recIndAudStreamParms, facts)
	if w.present(f.field[0], s.Control != nil) {
		w.controlAudit(f.field[0], s.Control)
	}
	w.sdpAudit(f.field[1], s.Local)
	w.sdpAudit(f.field[2], s.Remote)
	w.requireVersion(3, s.Statistic != "", "the statistics of a stream")
	if w.present(f.field[3], s.Statistic != "") {
		w.record(f.field[3], recIndAudStatisticsDescriptor, 0)
		w.word(s.Statistic)
	}
}

// controlAudit writes an IndAudLocalControlDescriptor. A NULL in it asks for that field.
func (w *writer) controlAudit(at slot, c *megaco.ControlAudit) {
	f := w.record(at, recIndAudLocalControlDescriptor, missing(3, len(c.Properties) == 0)|missing(4, c.SelectMode == ""))
	w.null(f.field[0], c.Mode)
	w.null(f.field[1], c.ReserveValue)
	w.null(f.field[2], c.ReserveGroup)
	if w.present(f.field[3], len(c.Properties) > 0) {
		w.propertyAudits(f.field[3], c.Properties)
	}
	w.checkSelection(c.SelectRelation, c.SelectMode != "")
	writeEnum(w, f.field[4], modeAtoms, kit.Modes, c.SelectMode)
}

// sdpAudit writes an optional IndAudLocalRemoteDescriptor.
func (w *writer) sdpAudit(at slot, a *megaco.SDPAudit) {
	if !w.present(at, a != nil) {
		return
	}
	f := w.record(at, recIndAudLocalRemoteDescriptor, 0)
	writeOptional(w, f.field[0], a.Session)
	w.list(f.field[1], len(a.Lines))
	for _, line := range a.Lines {
		selection := w.propertyAudit(f.field[1].items(), line.Type, line.Value != "")
		if w.present(selection, line.Value != "") {
			w.line(selection, line)
		}
	}
	w.endList(f.field[1])
}

// propertyAudit writes the head and the name of an IndAudPropertyParm. It returns the slot of the
// optional property to select by.
func (w *writer) propertyAudit(at slot, name string, selects bool) slot {
	f := w.record(at, recIndAudPropertyParm, missing(1, !selects))
	w.word(name)
	w.requireVersion(3, selects, "an audit that selects")
	return f.field[1]
}

// propertyAudits writes a list of IndAudPropertyParm. A property without values is asked for. One with
// values also selects.
func (w *writer) propertyAudits(at slot, list []megaco.Parameter) {
	w.list(at, len(list))
	for i := range list {
		selects := len(list[i].Values) > 0
		selection := w.propertyAudit(at.items(), list[i].Name, selects)
		if w.present(selection, selects) {
			w.parameter(selection, recPropertyParm, &list[i])
		}
	}
	w.endList(at)
}

// contextAudit writes a ContextAttrAuditRequest.
func (w *writer) contextAudit(at slot, a *megaco.ContextAudit) {
	kit.CheckNoContextList(a)
	facts := missing(3, !a.IEPS) | missing(4, len(a.Attributes) == 0) | missing(5, !a.SelectPriority.OK) |
		missing(6, !a.SelectEmergency.OK) | missing(7, !a.SelectIEPS.OK) | missing(8, a.Logic == "")
	const allMissing = 1<<9 - 1<<3 // the bits of fields 3 to 8, which version 3 added
	w.requireVersion(3, facts != allMissing, "a ContextAudit of more than Topology, Emergency and Priority")

	f := w.record(at, recContextAttrAuditRequest, facts)
	w.null(f.field[0], a.Topology)
	w.null(f.field[1], a.Emergency)
	w.null(f.field[2], a.Priority)
	w.null(f.field[3], a.IEPS)
	if w.present(f.field[4], len(a.Attributes) > 0) {
		w.propertyAudits(f.field[4], a.Attributes)
	}
	writeOptional(w, f.field[5], a.SelectPriority)
	w.optionalBool(f.field[6], a.SelectEmergency)
	w.optionalBool(f.field[7], a.SelectIEPS)
	if w.present(f.field[8], a.Logic != "") {
		content := w.choice(f.field[8], logicChoices[kit.Index(kit.Logics, a.Logic)])
		w.atom(content, atomNull)
	}
}
