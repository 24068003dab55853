package text

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (w *writer) audit(a *megaco.Audit, reply bool) {
	switch {
	case reply && len(a.Parts) > 0:
		noText("a part of a descriptor that a reply calls empty")
	case reply:
		w.next()
		w.first = true
		w.depth += w.hang()
		w.auditItems(a)
		w.depth -= w.hang()
	case len(a.Whole)+len(a.Parts) == 0:
		w.item(kwAudit)
		w.either(" {  } ", "{}")
	default:
		w.item(kwAudit)
		w.open()
		w.auditItems(a)
		w.close()
	}
}

func (w *writer) auditItems(a *megaco.Audit) {
	for _, item := range a.Whole {
		w.next()
		enum(w, kit.AuditItems, item)
	}
	for i := range a.Parts {
		p := &a.Parts[i]
		kit.CheckPart(p)
		switch {
		case p.Media != nil:
			w.mediaAudit(p.Media)
		case p.Events != nil:
			w.eventAudit(kwEvents, p.Events)
		case p.EventBuffer != nil:
			w.eventAudit(kwEventBuffer, p.EventBuffer)
		case p.Signal != nil:
			w.signalAudit(p.Signal)
		case p.Package != nil:
			w.packages(*p.Package)
		case p.Statistic != "":
			w.statisticAudit(p.Statistic, 0)
		default:
			w.assign(kwDigitMap)
			w.word(p.DigitMap, "digit map name")
		}
	}
}

// openDeeper is open with extra indentation, which closeDeeper keeps for the brace.
func (w *writer) openDeeper(extra int) {
	w.depth += extra
	w.open()
}

func (w *writer) closeDeeper(extra int) {
	w.close()
	w.depth -= extra
}

func (w *writer) statisticAudit(name string, extra int) {
	w.item(kwStatistics)
	w.openDeeper(extra)
	w.name(name)
	w.closeDeeper(extra)
}

func (w *writer) eventAudit(k keyword, e *megaco.EventAudit) {
	w.item(k)
	if e.RequestID.OK {
		w.equals()
		w.requestID(e.RequestID.V)
	}
	w.open()
	w.name(e.Name)
	if e.Stream.OK || e.Parameter != "" {
		w.open()
		w.uint16(kwStream, e.Stream)
		if e.Parameter != "" {
			w.word(e.Parameter, "parameter")
		}
		w.close()
	}
	w.close()
}

func (w *writer) signalAudit(s *megaco.SignalAudit) {
	w.item(kwSignals)
	w.open()
	w.uint16(kwSignalList, s.List)
	if s.Name != "" || s.Stream.OK || s.RequestID.OK {
		if s.List.OK {
			w.open()
		}
		w.signal(&megaco.Signal{Name: s.Name, Stream: s.Stream, RequestID: s.RequestID})
		if s.List.OK {
			w.close()
		}
	}
	w.close()
}

func (w *writer) mediaAudit(m *megaco.MediaAudit) {
	w.item(kwMedia)
	w.open()
	if s := m.State; s != nil {
		w.item(kwTerminationState)
		w.open()
		w.propertyAudits(s.Properties)
		w.flag(kwBuffer, s.Buffer)
		w.flag(kwServiceStates, s.Service)
		selection(w, kwServiceStates, s.SelectRelation, kit.ServiceStates, s.SelectService)
		w.close()
	}
	unnumbered := 0
	for i := range m.Streams {
		s := &m.Streams[i]
		if s.ID.OK {
			w.uint16(kwStream, s.ID)
			w.openDeeper(w.hang())
			w.streamAudit(s)
			w.closeDeeper(w.hang())
			continue
		}
		unnumbered++
		if unnumbered > 1 {
			kit.Numbered(s.ID)
		}
		w.streamAudit(s)
	}
	w.close()
}

func (w *writer) streamAudit(s *megaco.StreamAudit) {
	if c := s.Control; c != nil {
		w.item(kwLocalControl)
		w.openDeeper(1)
		w.flag(kwMode, c.Mode)
		w.flag(kwReservedValue, c.ReserveValue)
		w.flag(kwReservedGroup, c.ReserveGroup)
		w.propertyAudits(c.Properties)
		selection(w, kwMode, c.SelectRelation, kit.Modes, c.SelectMode)
		w.closeDeeper(1)
	}
	w.sdpAudit(kwLocal, s.Local)
	w.sdpAudit(kwRemote, s.Remote)
	if s.Statistic != "" {
		w.statisticAudit(s.Statistic, 1)
	}
}

func (w *writer) sdpAudit(k keyword, a *megaco.SDPAudit) {
	switch {
	case a == nil:
	case a.Session.OK:
		noText("the audit of a numbered session")
	default:
		w.sdp(k, a.Lines)
	}
}

func selection[T ~string](w *writer, k keyword, r megaco.Relation, all []T, v T) {
	if r == megaco.Equal {
		setting(w, k, all, v)
		return
	}
	w.item(k)
	w.char(relationChar(r))
	enum(w, all, v)
}

func (w *writer) propertyAudits(list []megaco.Parameter) {
	for i := range list {
		selects := len(list[i].Values) > 0
		if !selects || w.otp {
			w.next()
			w.name(list[i].Name)
		}
		if selects {
			w.properties(list[i : i+1])
		}
	}
}

func (w *writer) contextAudit(a *megaco.ContextAudit) {
	w.item(kwContextAudit)
	w.open()
	w.flag(kwTopology, a.Topology)
	w.flag(kwEmergency, a.Emergency)
	w.flag(kwPriority, a.Priority)
	w.flag(kwIEPS, a.IEPS)
	for i := range a.Attributes {
		if p := a.Attributes[i : i+1]; len(p[0].Values) > 0 {
			w.contextAttributes(p)
		} else {
			w.propertyAudits(p)
		}
	}
	w.contextList(a.SelectContexts)
	w.uint16(kwPriority, a.SelectPriority)
	if a.SelectEmergency.OK {
		w.assign(kwEmergencyValue)
		w.keyword(pick(a.SelectEmergency.V, kwEmergency, kwEmergencyOff))
	}
	w.onOff(kwIEPS, a.SelectIEPS)
	if a.Logic != "" {
		w.next()
		enum(w, kit.Logics, a.Logic)
	}
	w.close()
}
