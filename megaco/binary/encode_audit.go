package binary

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (e *encoder) audit(a *megaco.Audit) *h248.Audit {
	if a == nil {
		return nil
	}
	out := e.audits.one(e.round)
	out.Whole = bitsOf(kit.AuditItems, a.Whole)
	out.Parts = e.parts.take(e.round, len(a.Parts))
	for i := range a.Parts {
		out.Parts[i].Alt = e.part(&a.Parts[i])
	}
	return out
}

func (e *encoder) id(k kind, name string) h248.ItemName {
	id, _ := e.dictionary.itemID(k, name)
	return id
}

func onlyInText(what string) {
	kit.Abortf("%s exists only in text", what)
}

func (e *encoder) part(p *megaco.AuditPart) h248.Part_Alt_ {
	kit.CheckPart(p)
	switch {
	case p.Media != nil:
		return e.mediaAudit(p.Media)
	case p.Events != nil:
		return &h248.Part_Events{
			Request: narrow[h248.Uint32](p.Events.RequestID), Name: e.id(event, p.Events.Name), Stream: narrow[h248.Uint16](p.Events.Stream),
		}
	case p.EventBuffer != nil:
		if p.EventBuffer.Parameter != "" {
			onlyInText("the audit of a buffered event's parameter")
		}
		return &h248.Part_EventBuffer{Name: e.id(event, p.EventBuffer.Name), Stream: narrow[h248.Uint16](p.EventBuffer.Stream)}
	case p.Signal != nil:
		return &h248.Part_Signal{Alt: e.signalAudit(p.Signal)}
	case p.Package != nil:
		return new(h248.Part_Package(e.pkg(*p.Package)))
	case p.Statistic != "":
		return &h248.Part_Statistic{Name: e.id(statistic, p.Statistic)}
	}
	return &h248.Part_DigitMap{Name: asn1.Some(e.dictionary.digitMapID(p.DigitMap))}
}

func (e *encoder) signalAudit(s *megaco.SignalAudit) h248.SignalAudit_Alt_ {
	var named *h248.NamedSignal
	if s.Name != "" {
		named = &h248.NamedSignal{Name: e.id(signal, s.Name), Stream: narrow[h248.Uint16](s.Stream), Request: narrow[h248.Uint32](s.RequestID)}
	}
	switch {
	case s.List.OK:
		return &h248.SignalAudit_List{Id: h248.Uint16(s.List.V), Signal: named}
	case named == nil:
		onlyInText("the audit Signals{}, which names no signal,")
	}
	return (*h248.SignalAudit_Signal)(named)
}

func (e *encoder) mediaAudit(m *megaco.MediaAudit) *h248.Part_Media {
	out := e.mediaAudits.one(e.round)
	if s := m.State; s != nil {
		if s.SelectRelation != megaco.Equal {
			onlyInText("selection by an unequal service state")
		}
		out.State = e.stateAudits.put(e.round, h248.StateAudit{
			Properties: e.propertyAudits(s.Properties), Buffer: null(s.Buffer), Service: null(s.Service),
			SelectService: numberOf[h248.ServiceState](kit.ServiceStates, s.SelectService),
		})
	}
	switch {
	case len(m.Streams) == 1 && !m.Streams[0].ID.OK:
		one := e.streamAudits.put(e.round, h248.StreamAudits_One(e.streamAudit(&m.Streams[0])))
		out.Streams = e.streamAuditChoices.put(e.round, h248.StreamAudits{Alt: one})
	case len(m.Streams) > 0:
		many := make(h248.StreamAudits_Many, len(m.Streams))
		for i := range many {
			many[i].Id, many[i].Stream = h248.Uint16(kit.Numbered(m.Streams[i].ID)), e.streamAudit(&m.Streams[i])
		}
		out.Streams = e.streamAuditChoices.put(e.round, h248.StreamAudits{Alt: &many})
	}
	return out
}

func (e *encoder) streamAudit(s *megaco.StreamAudit) h248.StreamAudit {
	out := h248.StreamAudit{Local: e.sdpAudit(s.Local), Remote: e.sdpAudit(s.Remote)}
	if c := s.Control; c != nil {
		if c.SelectRelation != megaco.Equal {
			onlyInText("selection by an unequal mode")
		}
		out.Control = e.controlAudits.put(e.round, h248.ControlAudit{
			Mode: null(c.Mode), ReserveValue: null(c.ReserveValue), ReserveGroup: null(c.ReserveGroup),
			Properties: e.propertyAudits(c.Properties), SelectMode: numberOf[h248.Mode](kit.Modes, c.SelectMode),
		})
	}
	if s.Statistic != "" {
		out.Statistic = &h248.StatisticAudit{Name: e.id(statistic, s.Statistic)}
	}
	return out
}

func (e *encoder) propertyAudits(list []megaco.Parameter) h248.PropertyAudits {
	out := e.propertyAuditLists.take(e.round, len(list))
	for i := range list {
		out[i].Name = e.id(property, list[i].Name)
		if len(list[i].Values) > 0 {
			out[i].Select = &e.properties(list[i : i+1])[0]
		}
	}
	return out
}

func (e *encoder) contextAudit(a *megaco.ContextAudit) *h248.ContextAudit {
	kit.CheckOutsideText(a)
	out := e.contextAudits.one(e.round)
	*out = h248.ContextAudit{
		Topology: null(a.Topology), Emergency: null(a.Emergency), Priority: null(a.Priority), Ieps: null(a.IEPS),
		Attributes:      e.propertyAudits(a.Attributes),
		SelectPriority:  narrow[h248.Uint4](a.SelectPriority),
		SelectEmergency: asn1.Opt[bool](a.SelectEmergency),
		SelectIeps:      asn1.Opt[bool](a.SelectIEPS),
	}
	if a.Logic != "" {
		out.Logic = &h248.Logic{Alt: [...]h248.Logic_Alt_{new(h248.Logic_All), new(h248.Logic_Any)}[kit.Index(kit.Logics, a.Logic)]}
	}
	return out
}
