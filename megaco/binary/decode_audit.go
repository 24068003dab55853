package binary

import (
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// audit maps an Audit descriptor.
func (d *decoder) audit(in *h248.Audit) *megaco.Audit {
	a, parts := kit.NewWithList[megaco.Audit, megaco.AuditPart](&d.memory, len(in.Parts))
	a.Whole = enumSet(&d.memory, kit.AuditItems, in.Whole)
	for i := range in.Parts {
		if digitMap, ok := in.Parts[i].Alt.(*h248.Part_DigitMap); ok && !digitMap.Name.OK {
			// A part that names no digit map asks for all of them.
			kit.Append(&d.memory, &a.Whole, 2, megaco.AuditDigitMap)
		} else {
			a.Parts = parts[:len(a.Parts)+1]
			d.part(in.Parts[i].Alt, &a.Parts[len(a.Parts)-1])
		}
	}
	return a
}

// itemName returns the name of an item, in the form package/item.
func (d *decoder) itemName(k kind, id h248.ItemName) string { return d.item(k, id).name }

// part maps the audit of a part of one descriptor.
func (d *decoder) part(in h248.Part_Alt_, p *megaco.AuditPart) {
	switch in := in.(type) {
	case *h248.Part_Media:
		p.Media = d.mediaAudit(in)
	case *h248.Part_Events:
		p.Events = kit.NewCopy(&d.memory, megaco.EventAudit{
			RequestID: toModel[megaco.RequestID](in.Request),
			Name:      d.itemName(event, in.Name),
			Stream:    toModel[uint16](in.Stream),
		})
	case *h248.Part_EventBuffer:
		p.EventBuffer = kit.NewCopy(&d.memory, megaco.EventAudit{
			Name:   d.itemName(event, in.Name),
			Stream: toModel[uint16](in.Stream),
		})
	case *h248.Part_Signal:
		p.Signal = d.signalAudit(in.Alt)
	case *h248.Part_DigitMap:
		p.DigitMap = d.digitMapName(in.Name.V)
	case *h248.Part_Statistic:
		p.Statistic = d.itemName(statistic, in.Name)
	case *h248.Part_Package:
		p.Package = kit.NewCopy(&d.memory, d.packageItem((*h248.Package)(in)))
	default:
		abortUnknownAlternative("an audit")
	}
}

// signalAudit maps the audit of a signal, of a signal list, or of a signal in a list.
func (d *decoder) signalAudit(in h248.SignalAudit_Alt_) *megaco.SignalAudit {
	s := kit.New[megaco.SignalAudit](&d.memory)
	var named *h248.NamedSignal
	switch in := in.(type) {
	case *h248.SignalAudit_Signal:
		named = (*h248.NamedSignal)(in)
	case *h248.SignalAudit_List:
		s.List = megaco.Some(uint16(in.Id))
		named = in.Signal
	default:
		abortUnknownAlternative("an audit of signals")
	}
	if named != nil {
		s.Name = d.itemName(signal, named.Name)
		s.Stream = toModel[uint16](named.Stream)
		s.RequestID = toModel[megaco.RequestID](named.Request)
	}
	return s
}

// mediaAudit maps the audit of parts of a Media descriptor. Like that descriptor, it has either one
// stream without an ID, or a list of streams with IDs.
func (d *decoder) mediaAudit(in *h248.Part_Media) *megaco.MediaAudit {
	m := kit.New[megaco.MediaAudit](&d.memory)
	if s := in.State; s != nil {
		m.State = kit.NewCopy(&d.memory, megaco.StateAudit{
			Properties:    d.propertyAudits(s.Properties),
			Buffer:        s.Buffer.OK,
			Service:       s.Service.OK,
			SelectService: optionalEnumValue(kit.ServiceStates, s.SelectService),
		})
	}
	if in.Streams == nil {
		return m
	}
	switch streams := in.Streams.Alt.(type) {
	case *h248.StreamAudits_One:
		d.streamAudit((*h248.StreamAudit)(streams), kit.Extend(&d.memory, &m.Streams, 1))
	case *h248.StreamAudits_Many:
		for i := range *streams {
			s := kit.Extend(&d.memory, &m.Streams, len(*streams))
			s.ID = megaco.Some(uint16((*streams)[i].Id))
			d.streamAudit(&(*streams)[i].Stream, s)
		}
	}
	return m
}

// streamAudit maps the audit of one stream. A NULL in the ASN.1 asks for that field.
func (d *decoder) streamAudit(in *h248.StreamAudit, s *megaco.StreamAudit) {
	if c := in.Control; c != nil {
		s.Control = kit.NewCopy(&d.memory, megaco.ControlAudit{
			Mode:         c.Mode.OK,
			ReserveValue: c.ReserveValue.OK,
			ReserveGroup: c.ReserveGroup.OK,
			Properties:   d.propertyAudits(c.Properties),
			SelectMode:   optionalEnumValue(kit.Modes, c.SelectMode),
		})
	}
	s.Local = d.sdpAudit(in.Local)
	s.Remote = d.sdpAudit(in.Remote)
	if in.Statistic != nil {
		s.Statistic = d.itemName(statistic, in.Statistic.Name)
	}
}

// propertyAudits maps the properties of an audit. Each item of the ASN.1 has a name to ask for, and
// may have a property with values to select by. If the two names are the same, they become one Parameter.
func (d *decoder) propertyAudits(in h248.PropertyAudits) (list []megaco.Parameter) {
	for i := range in {
		selected := in[i].Select
		if selected == nil || selected.Name != in[i].Name {
			kit.Extend(&d.memory, &list, len(in)).Name = d.itemName(property, in[i].Name)
		}
		if selected != nil {
			def := d.item(property, selected.Name)
			d.parameter(def, selected.Values, selected.Relation, kit.Extend(&d.memory, &list, len(in)))
		}
	}
	return list
}

// contextAudit maps the audit of the properties of a context.
func (d *decoder) contextAudit(in *h248.ContextAudit) *megaco.ContextAudit {
	a := kit.NewCopy(&d.memory, megaco.ContextAudit{
		Topology:        in.Topology.OK,
		Emergency:       in.Emergency.OK,
		Priority:        in.Priority.OK,
		IEPS:            in.Ieps.OK,
		Attributes:      d.propertyAudits(in.Attributes),
		SelectPriority:  toModel[uint16](in.SelectPriority),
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
			abortUnknownAlternative("a logic of selection")
		}
	}
	return a
}
