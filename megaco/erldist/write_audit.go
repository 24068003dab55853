package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (w *writer) audit(at slot, a *megaco.Audit) {
	if !w.present(at, a != nil) {
		return
	}
	f := w.record(at, recAuditDescriptor, missing(0, len(a.Whole) == 0)|missing(1, len(a.Parts) == 0))
	bits(w, f.at[0], auditAtoms, kit.AuditItems, a.Whole)
	w.since(2, len(a.Parts) > 0, "an audit of parts of descriptors")
	if w.present(f.at[1], len(a.Parts) > 0) {
		w.list(f.at[1], len(a.Parts))
		for i := range a.Parts {
			w.part(f.at[1].items(), &a.Parts[i])
		}
		w.end(f.at[1])
	}
}

func (w *writer) part(at slot, p *megaco.AuditPart) {
	kit.CheckPart(p)
	switch {
	case p.Media != nil:
		w.mediaAudit(at, p.Media)
	case p.Events != nil:
		f := w.recordIn(at, altIndAudEventsDescriptor, recIndAudEventsDescriptor, 0)
		optional(w, f.at[0], p.Events.RequestID)
		w.word(p.Events.Name)
		optional(w, f.at[2], p.Events.Stream)
	case p.EventBuffer != nil:
		w.eventBufferAudit(at, p.EventBuffer)
	case p.Signal != nil:
		w.signalAudit(at, p.Signal)
	case p.Package != nil:
		w.recordIn(at, altIndAudPackagesDescriptor, recIndAudPackagesDescriptor, 0)
		w.packageFields(*p.Package)
	case p.Statistic != "":
		w.recordIn(at, altIndAudStatisticsDescriptor, recIndAudStatisticsDescriptor, 0)
		w.word(p.Statistic)
	default:
		w.recordIn(at, altIndAudDigitMapDescriptor, recIndAudDigitMapDescriptor, 0)
		w.word(p.DigitMap)
	}
}

func (w *writer) eventBufferAudit(at slot, a *megaco.EventAudit) {
	f := w.recordIn(at, altIndAudEventBufferDescriptor, recIndAudEventBufferDescriptor, 0)
	w.word(a.Name)
	if a.Parameter == "" {
		optional(w, f.at[1], a.Stream)
		return
	}
	w.choice(f.at[1], altEventParameterName)
	w.word(a.Parameter)
}

func (w *writer) signalAudit(at slot, s *megaco.SignalAudit) {
	switch {
	case s.List.OK:
		at = w.recordIn(at, altIndAudSignalsDescriptor, altSeqSigList, 0).at[0]
		at = w.record(at, recIndAudSeqSigList, 0).at[1]
		w.integer(uint32(s.List.V))
	case s.Name != "":
		at = w.recordIn(at, altIndAudSignalsDescriptor, altSignal, 0).at[0]
	default:
		at = w.choice(at, altIndAudSignalsDescriptor)
	}
	if !w.present(at, s.Name != "") {
		return
	}
	f := w.record(at, recIndAudSignal, missing(2, !s.RequestID.OK))
	w.word(s.Name)
	optional(w, f.at[1], s.Stream)
	w.since(3, s.RequestID.OK, "a signal's request ID")
	optional(w, f.at[2], s.RequestID)
}

func (w *writer) mediaAudit(at slot, m *megaco.MediaAudit) {
	f := w.recordIn(at, altIndAudMediaDescriptor, recIndAudMediaDescriptor, 0)
	if w.present(f.at[0], m.State != nil) {
		w.stateAudit(f.at[0], m.State)
	}
	if !w.present(f.at[1], len(m.Streams) > 0) {
		return
	}
	if len(m.Streams) == 1 && !m.Streams[0].ID.OK {
		w.streamAudit(w.choice(f.at[1], altOneStream), &m.Streams[0])
		return
	}
	list := w.choice(f.at[1], altMultiStream)
	w.list(list, len(m.Streams))
	for i := range m.Streams {
		w.streamAudit(w.streamID(list.items(), recIndAudStreamDescriptor, m.Streams[i].ID), &m.Streams[i])
	}
	w.end(list)
}

func (w *writer) stateAudit(at slot, s *megaco.StateAudit) {
	f := w.record(at, recIndAudTerminationStateDescriptor, missing(3, s.SelectService == ""))
	w.propertyAudits(f.at[0], s.Properties)
	w.null(f.at[1], s.Buffer)
	w.null(f.at[2], s.Service)
	w.checkSelection(s.SelectRelation, s.SelectService != "")
	enum(w, f.at[3], stateAtoms, kit.ServiceStates, s.SelectService)
}

func (w *writer) checkSelection(r megaco.Relation, selects bool) {
	if r != megaco.Equal {
		noTerm("an audit that selects by inequality")
	}
	w.since(3, selects, "an audit that selects")
}

func (w *writer) streamAudit(at slot, s *megaco.StreamAudit) {
	f := w.record(at, recIndAudStreamParms, missing(1, s.Local == nil)|missing(2, s.Remote == nil)|missing(3, s.Statistic == ""))
	if w.present(f.at[0], s.Control != nil) {
		w.controlAudit(f.at[0], s.Control)
	}
	w.sdpAudit(f.at[1], s.Local)
	w.sdpAudit(f.at[2], s.Remote)
	w.since(3, s.Statistic != "", "the statistics of a stream")
	if w.present(f.at[3], s.Statistic != "") {
		w.record(f.at[3], recIndAudStatisticsDescriptor, 0)
		w.word(s.Statistic)
	}
}

func (w *writer) controlAudit(at slot, c *megaco.ControlAudit) {
	f := w.record(at, recIndAudLocalControlDescriptor, missing(3, len(c.Properties) == 0)|missing(4, c.SelectMode == ""))
	w.null(f.at[0], c.Mode)
	w.null(f.at[1], c.ReserveValue)
	w.null(f.at[2], c.ReserveGroup)
	if w.present(f.at[3], len(c.Properties) > 0) {
		w.propertyAudits(f.at[3], c.Properties)
	}
	w.checkSelection(c.SelectRelation, c.SelectMode != "")
	enum(w, f.at[4], modeAtoms, kit.Modes, c.SelectMode)
}

func (w *writer) sdpAudit(at slot, a *megaco.SDPAudit) {
	if !w.present(at, a != nil) {
		return
	}
	f := w.record(at, recIndAudLocalRemoteDescriptor, 0)
	optional(w, f.at[0], a.Session)
	w.list(f.at[1], len(a.Lines))
	for _, line := range a.Lines {
		selection := w.propertyAudit(f.at[1].items(), line.Type, line.Value != "")
		if w.present(selection, line.Value != "") {
			w.line(selection, line)
		}
	}
	w.end(f.at[1])
}

// propertyAudit returns the slot of the property that selects.
func (w *writer) propertyAudit(at slot, name string, selects bool) slot {
	f := w.record(at, recIndAudPropertyParm, missing(1, !selects))
	w.word(name)
	w.since(3, selects, "an audit that selects")
	return f.at[1]
}

func (w *writer) propertyAudits(at slot, list []megaco.Parameter) {
	w.list(at, len(list))
	for i := range list {
		selects := len(list[i].Values) > 0
		selection := w.propertyAudit(at.items(), list[i].Name, selects)
		if w.present(selection, selects) {
			w.parameter(selection, recPropertyParm, &list[i])
		}
	}
	w.end(at)
}

func (w *writer) contextAudit(at slot, a *megaco.ContextAudit) {
	kit.CheckOutsideText(a)
	is := missing(3, !a.IEPS) | missing(4, len(a.Attributes) == 0) | missing(5, !a.SelectPriority.OK) |
		missing(6, !a.SelectEmergency.OK) | missing(7, !a.SelectIEPS.OK) | missing(8, a.Logic == "")
	const allMissing = 1<<9 - 1<<3
	w.since(3, is != allMissing, "a ContextAudit of more than Topology, Emergency and Priority")
	f := w.record(at, recContextAttrAuditRequest, is)
	w.null(f.at[0], a.Topology)
	w.null(f.at[1], a.Emergency)
	w.null(f.at[2], a.Priority)
	w.null(f.at[3], a.IEPS)
	if w.present(f.at[4], len(a.Attributes) > 0) {
		w.propertyAudits(f.at[4], a.Attributes)
	}
	optional(w, f.at[5], a.SelectPriority)
	w.boolean(f.at[6], a.SelectEmergency)
	w.boolean(f.at[7], a.SelectIEPS)
	if w.present(f.at[8], a.Logic != "") {
		w.atom(w.choice(f.at[8], logicChoices[kit.Index(kit.Logics, a.Logic)]), atomNull)
	}
}
