package binary

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// audit maps an Audit descriptor. It returns nil for nil.
func (e *encoder) audit(a *megaco.Audit) *h248.Audit {
	if a == nil {
		return nil
	}
	out := e.audits.zero(e.epoch)
	out.Whole = enumBits(kit.AuditItems, a.Whole)
	out.Parts = e.parts.take(e.epoch, len(a.Parts))
	for i := range a.Parts {
		out.Parts[i].Alt = e.part(&a.Parts[i])
	}
	return out
}

// itemID returns the four octets that name an item of a package.
func (e *encoder) itemID(k kind, name string) h248.ItemName {
	id, _ := e.dictionary.itemID(k, name)
	return id
}

// abortTextOnly aborts because the message has something that the ASN.1 has no field for.
func abortTextOnly(what string) {
	kit.Abortf("%s exists only in text", what)
}

// part maps the audit of a part of one descriptor.
func (e *encoder) part(p *megaco.AuditPart) h248.Part_Alt_ {
	kit.CheckPart(p)
	switch {
	case p.Media != nil:
		return e.mediaAudit(p.Media)
	case p.Events != nil:
		return &h248.Part_Events{
			Request: toASN1[h248.Uint32](p.Events.RequestID),
			Name:    e.itemID(event, p.Events.Name),
			Stream:  toASN1[h248.Uint16](p.Events.Stream),
		}
	case p.EventBuffer != nil:
		if p.EventBuffer.Parameter != "" {
			abortTextOnly("the audit of a buffered event's parameter")
		}
		return &h248.Part_EventBuffer{Name: e.itemID(event, p.EventBuffer.Name), Stream: toASN1[h248.Uint16](p.EventBuffer.Stream)}
	case p.Signal != nil:
		return &h248.Part_Signal{Alt: e.signalAudit(p.Signal)}
	case p.Package != nil:
		return new(h248.Part_Package(e.packageItem(*p.Package)))
	case p.Statistic != "":
		return &h248.Part_Statistic{Name: e.itemID(statistic, p.Statistic)}
	}
	return &h248.Part_DigitMap{Name: asn1.Some(e.dictionary.digitMapID(p.DigitMap))}
}

// signalAudit maps the audit of a signal, of a signal list, or of a signal in a list.
func (e *encoder) signalAudit(s *megaco.SignalAudit) h248.SignalAudit_Alt_ {
	var named *h248.NamedSignal
	if s.Name != "" {
		named = &h248.NamedSignal{
			Name:    e.itemID(signal, s.Name),
			Stream:  toASN1[h248.Uint16](s.Stream),
			Request: toASN1[h248.Uint32](s.RequestID),
		}
	}
	switch {
	case s.List.OK:
		return &h248.SignalAudit_List{Id: h248.Uint16(s.List.V), Signal: named}
	case named == nil:
		abortTextOnly("the audit Signals{}, which names no signal,")
	}
	return (*h248.SignalAudit_Signal)(named)
}

// mediaAudit maps the audit of parts of a Media descriptor. Like that descriptor, it has either one
// stream without an ID, or a list of streams with IDs.
func (e *encoder) mediaAudit(m *megaco.MediaAudit) *h248.Part_Media {
	out := e.mediaAudits.zero(e.epoch)
	if s := m.State; s != nil {
		if s.SelectRelation != megaco.Equal {
			abortTextOnly("selection by an unequal service state")
		}
		out.State = e.stateAudits.put(e.epoch, h248.StateAudit{
			Properties:    e.propertyAudits(s.Properties),
			Buffer:        nullIf(s.Buffer),
			Service:       nullIf(s.Service),
			SelectService: enumNumber[h248.ServiceState](kit.ServiceStates, s.SelectService),
		})
	}
	switch {
	case len(m.Streams) == 1 && !m.Streams[0].ID.OK:
		one := e.streamAudits.put(e.epoch, h248.StreamAudits_One(e.streamAudit(&m.Streams[0])))
		out.Streams = e.streamAuditChoices.put(e.epoch, h248.StreamAudits{Alt: one})
	case len(m.Streams) > 0:
		many := make(h248.StreamAudits_Many, len(m.Streams))
		for i := range many {
			many[i].Id = h248.Uint16(kit.RequireStreamID(m.Streams[i].ID))
			many[i].Stream = e.streamAudit(&m.Streams[i])
		}
		out.Streams = e.streamAuditChoices.put(e.epoch, h248.StreamAudits{Alt: &many})
	}
	return out
}

// streamAudit maps the audit of one stream. A NULL in the ASN.1 asks for that field.
func (e *encoder) streamAudit(s *megaco.StreamAudit) h248.StreamAudit {
	out := h248.StreamAudit{Local: e.sdpAudit(s.Local), Remote: e.sdpAudit(s.Remote)}
	if c := s.Control; c != nil {
		if c.SelectRelation != megaco.Equal {
			abortTextOnly("selection by an unequal mode")
		}
		out.Control = e.controlAudits.put(e.epoch, h248.ControlAudit{
			Mode:         nullIf(c.Mode),
			ReserveValue: nullIf(c.ReserveValue),
			ReserveGroup: nullIf(c.ReserveGroup),
			Properties:   e.propertyAudits(c.Properties),
			SelectMode:   enumNumber[h248.Mode](kit.Modes, c.SelectMode),
		})
	}
	if s.Statistic != "" {
		out.Statistic = &h248.StatisticAudit{Name: e.itemID(statistic, s.Statistic)}
	}
	return out
}

// propertyAudits maps the properties of an audit. One without values is asked for. One with values also selects.
func (e *encoder) propertyAudits(list []megaco.Parameter) h248.PropertyAudits {
	out := e.propertyAuditLists.take(e.epoch, len(list))
	for i := range list {
		out[i].Name = e.itemID(property, list[i].Name)
		if len(list[i].Values) > 0 {
			out[i].Select = &e.properties(list[i : i+1])[0]
		}
	}
	return out
}

// contextAudit maps the audit of the properties of a context.
func (e *encoder) contextAudit(a *megaco.ContextAudit) *h248.ContextAudit {
	kit.CheckNoContextList(a)
	out := e.contextAudits.zero(e.epoch)
	*out = h248.ContextAudit{
		Topology:        nullIf(a.Topology),
		Emergency:       nullIf(a.Emergency),
		Priority:        nullIf(a.Priority),
		Ieps:            nullIf(a.IEPS),
		Attributes:      e.propertyAudits(a.Attributes),
		SelectPriority:  toASN1[h248.Uint4](a.SelectPriority),
		SelectEmergency: asn1.Opt[bool](a.SelectEmergency),
		SelectIeps:      asn1.Opt[bool](a.SelectIEPS),
	}
	if a.Logic != "" {
		alternatives := [...]h248.Logic_Alt_{new(h248.Logic_All), new(h248.Logic_Any)} // in the order of kit.Logics
		out.Logic = &h248.Logic{Alt: alternatives[kit.Index(kit.Logics, a.Logic)]}
	}
	return out
}
