package binary

import (
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (d *decoder) audit(in *h248.Audit) *megaco.Audit {
	a, parts := kit.With[megaco.Audit, megaco.AuditPart](&d.memory, len(in.Parts))
	a.Whole = itemsOf(&d.memory, kit.AuditItems, in.Whole)
	for i := range in.Parts {
		if digitMap, ok := in.Parts[i].Alt.(*h248.Part_DigitMap); ok && !digitMap.Name.OK {
			kit.Push(&d.memory, &a.Whole, 2, megaco.AuditDigitMap)
		} else {
			a.Parts = parts[:len(a.Parts)+1]
			d.part(in.Parts[i].Alt, &a.Parts[len(a.Parts)-1])
		}
	}
	return a
}

func (d *decoder) name(k kind, id h248.ItemName) string { return d.item(k, id).name }

func (d *decoder) part(in h248.Part_Alt_, p *megaco.AuditPart) {
	switch in := in.(type) {
	case *h248.Part_Media:
		p.Media = d.mediaAudit(in)
	case *h248.Part_Events:
		p.Events = kit.Put(&d.memory, megaco.EventAudit{
			RequestID: widen[megaco.RequestID](in.Request), Name: d.name(event, in.Name), Stream: widen[uint16](in.Stream),
		})
	case *h248.Part_EventBuffer:
		p.EventBuffer = kit.Put(&d.memory, megaco.EventAudit{Name: d.name(event, in.Name), Stream: widen[uint16](in.Stream)})
	case *h248.Part_Signal:
		p.Signal = d.signalAudit(in.Alt)
	case *h248.Part_DigitMap:
		p.DigitMap = d.digitMapName(in.Name.V)
	case *h248.Part_Statistic:
		p.Statistic = d.name(statistic, in.Name)
	case *h248.Part_Package:
		p.Package = kit.Put(&d.memory, d.pkg((*h248.Package)(in)))
	default:
		unknownAlternative("an audit")
	}
}

func (d *decoder) signalAudit(in h248.SignalAudit_Alt_) *megaco.SignalAudit {
	s := kit.New[megaco.SignalAudit](&d.memory)
	var named *h248.NamedSignal
	switch in := in.(type) {
	case *h248.SignalAudit_Signal:
		named = (*h248.NamedSignal)(in)
	case *h248.SignalAudit_List:
		s.List, named = megaco.Some(uint16(in.Id)), in.Signal
	default:
		unknownAlternative("an audit of signals")
	}
	if named != nil {
		s.Name, s.Stream, s.RequestID = d.name(signal, named.Name), widen[uint16](named.Stream), widen[megaco.RequestID](named.Request)
	}
	return s
}

func (d *decoder) mediaAudit(in *h248.Part_Media) *megaco.MediaAudit {
	m := kit.New[megaco.MediaAudit](&d.memory)
	if s := in.State; s != nil {
		m.State = kit.Put(&d.memory, megaco.StateAudit{
			Properties: d.propertyAudits(s.Properties), Buffer: s.Buffer.OK, Service: s.Service.OK,
			SelectService: optionalItem(kit.ServiceStates, s.SelectService),
		})
	}
	if in.Streams == nil {
		return m
	}
	switch streams := in.Streams.Alt.(type) {
	case *h248.StreamAudits_One:
		d.streamAudit((*h248.StreamAudit)(streams), kit.Next(&d.memory, &m.Streams, 1))
	case *h248.StreamAudits_Many:
		for i := range *streams {
			s := kit.Next(&d.memory, &m.Streams, len(*streams))
			s.ID = megaco.Some(uint16((*streams)[i].Id))
			d.streamAudit(&(*streams)[i].Stream, s)
		}
	}
	return m
}

func (d *decoder) streamAudit(in *h248.StreamAudit, s *megaco.StreamAudit) {
	if c := in.Control; c != nil {
		s.Control = kit.Put(&d.memory, megaco.ControlAudit{
			Mode: c.Mode.OK, ReserveValue: c.ReserveValue.OK, ReserveGroup: c.ReserveGroup.OK,
			Properties: d.propertyAudits(c.Properties), SelectMode: optionalItem(kit.Modes, c.SelectMode),
		})
	}
	s.Local, s.Remote = d.sdpAudit(in.Local), d.sdpAudit(in.Remote)
	if in.Statistic != nil {
		s.Statistic = d.name(statistic, in.Statistic.Name)
	}
}

func (d *decoder) propertyAudits(in h248.PropertyAudits) (list []megaco.Parameter) {
	for i := range in {
		selected := in[i].Select
		if selected == nil || selected.Name != in[i].Name {
			kit.Next(&d.memory, &list, len(in)).Name = d.name(property, in[i].Name)
		}
		if selected != nil {
			d.parameter(d.item(property, selected.Name), selected.Values, selected.Relation, kit.Next(&d.memory, &list, len(in)))
		}
	}
	return list
}

func (d *decoder) contextAudit(in *h248.ContextAudit) *megaco.ContextAudit {
	a := kit.Put(&d.memory, megaco.ContextAudit{
		Topology: in.Topology.OK, Emergency: in.Emergency.OK, Priority: in.Priority.OK, IEPS: in.Ieps.OK,
		Attributes:      d.propertyAudits(in.Attributes),
		SelectPriority:  widen[uint16](in.SelectPriority),
		SelectEmergency: megaco.Opt[bool](in.SelectEmergency),
		SelectIEPS:      megaco.Opt[bool](in.SelectIeps),
	})
	if in.Logic != nil {
		switch in.Logic.Alt.(type) {
		case *h248.Logic_All:
			a.Logic = megaco.MatchAll
		case *h248.Logic_Any:
			a.Logic = megaco.MatchAny
		default:
			unknownAlternative("a logic of selection")
		}
	}
	return a
}
