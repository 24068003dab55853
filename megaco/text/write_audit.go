package text

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// audit writes an auditDescriptor. In a reply it writes only the names of the empty descriptors, each
// as an auditReturnItem.
func (w *writer) audit(a *megaco.Audit, reply bool) {
	switch {
	case reply && len(a.Parts) > 0:
		abortNoTextForm("a part of a descriptor that a reply calls empty")
	case reply:
		// The names go straight into the command's list. The comma is written before the indentation changes.
		w.next()
		w.first = true
		w.depth += w.hangingIndent()
		w.auditItems(a)
		w.depth -= w.hangingIndent()
	case len(a.Whole)+len(a.Parts) == 0:
		w.item(kwAudit)
		w.styled(" {  } ", "{}")
	default:
		w.item(kwAudit)
		w.open()
		w.auditItems(a)
		w.close()
	}
}

// auditItems writes each whole descriptor and each part that a asks for, as an auditItem.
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

// openDeeper is like open, with extra levels of indentation for the items and the closing brace.
func (w *writer) openDeeper(extra int) {
	w.depth += extra
	w.open()
}

// closeDeeper ends the list that openDeeper began.
func (w *writer) closeDeeper(extra int) {
	w.close()
	w.depth -= extra
}

// statisticAudit writes an indAudstatisticsDescriptor, with extra levels of indentation.
func (w *writer) statisticAudit(name string, extra int) {
	w.item(kwStatistics)
	w.openDeeper(extra)
	w.itemName(name)
	w.closeDeeper(extra)
}

// eventAudit writes an indAudeventsDescriptor or an indAudeventBufferDescriptor, as k says.
func (w *writer) eventAudit(k keyword, e *megaco.EventAudit) {
	w.item(k)
	if e.RequestID.OK {
		w.equals()
		w.requestID(e.RequestID.V)
	}
	w.open()
	w.itemName(e.Name)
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

// signalAudit writes an indAudsignalsDescriptor.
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

// mediaAudit writes an indAudmediaDescriptor.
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
			w.openDeeper(w.hangingIndent())
			w.streamAudit(s)
			w.closeDeeper(w.hangingIndent())
			continue
		}
		unnumbered++
		if unnumbered > 1 {
			kit.RequireStreamID(s.ID) // aborts, since only one stream may have no ID
		}
		w.streamAudit(s)
	}
	w.close()
}

// streamAudit writes each indAudstreamParm of s.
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

// sdpAudit writes the audit of Local or Remote, as k says, unless a is nil.
func (w *writer) sdpAudit(k keyword, a *megaco.SDPAudit) {
	switch {
	case a == nil:
	case a.Session.OK:
		abortNoTextForm("the audit of a numbered session")
	default:
		w.sdp(k, a.Lines)
	}
}

// selection writes a criterion of an audit, such as Mode=SendOnly or Mode#Inactive, if there is one.
func selection[T ~string](w *writer, k keyword, r megaco.Relation, all []T, v T) {
	if r == megaco.Equal {
		enumItem(w, k, all, v)
		return
	}
	w.item(k)
	w.char(relationChar(r))
	enum(w, all, v)
}

// propertyAudits writes the properties of an audit. One without values is asked for, and one with values selects.
func (w *writer) propertyAudits(list []megaco.Parameter) {
	for i := range list {
		selects := len(list[i].Values) > 0
		if !selects || w.otp { // OTP writes "a/b, a/b=1"
			w.next()
			w.itemName(list[i].Name)
		}
		if selects {
			w.properties(list[i : i+1])
		}
	}
}

// contextAudit writes a contextAudit: first what it asks for, and then the criteria that select contexts.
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
		w.keyword(keywordIf(a.SelectEmergency.V, kwEmergency, kwEmergencyOff))
	}
	w.onOff(kwIEPS, a.SelectIEPS)
	if a.Logic != "" {
		w.next()
		enum(w, kit.Logics, a.Logic)
	}
	w.close()
}
