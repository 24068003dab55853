package binary

import (
	"bytes"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// sent maps a descriptor of an Add, Move or Modify request.
func (d *decoder) sent(in h248.Sent_Alt_) megaco.Descriptor {
	switch in := in.(type) {
	case *h248.Sent_Media:
		return d.media((*h248.Media)(in))
	case *h248.Sent_Modem:
		return d.modem((*h248.Modem)(in))
	case *h248.Sent_Mux:
		return d.mux((*h248.Mux)(in))
	case *h248.Sent_Events:
		return d.events((*h248.Events)(in))
	case *h248.Sent_EventBuffer:
		return d.eventBuffer(h248.EventBuffer(*in))
	case *h248.Sent_Signals:
		return d.signals(h248.Signals(*in))
	case *h248.Sent_DigitMap:
		return d.digitMap((*h248.DigitMap)(in))
	case *h248.Sent_Audit:
		return d.audit((*h248.Audit)(in))
	case *h248.Sent_Statistics:
		return d.statistics(h248.Statistics(*in))
	}
	abortUnknownAlternative("a descriptor")
	return nil
}

// returned maps a descriptor of a reply.
func (d *decoder) returned(in h248.Returned_Alt_) megaco.Descriptor {
	switch in := in.(type) {
	case *h248.Returned_Error:
		return d.error((*h248.Error)(in))
	case *h248.Returned_Media:
		return d.media((*h248.Media)(in))
	case *h248.Returned_Modem:
		return d.modem((*h248.Modem)(in))
	case *h248.Returned_Mux:
		return d.mux((*h248.Mux)(in))
	case *h248.Returned_Events:
		return d.events((*h248.Events)(in))
	case *h248.Returned_EventBuffer:
		return d.eventBuffer(h248.EventBuffer(*in))
	case *h248.Returned_Signals:
		return d.signals(h248.Signals(*in))
	case *h248.Returned_DigitMap:
		return d.digitMap((*h248.DigitMap)(in))
	case *h248.Returned_Observed:
		return d.observedEvents((*h248.ObservedEvents)(in))
	case *h248.Returned_Statistics:
		return d.statistics(h248.Statistics(*in))
	case *h248.Returned_Empty:
		return d.audit((*h248.Audit)(in))
	case *h248.Returned_Packages:
		out := kit.NewCopy(&d.memory, megaco.Packages{Packages: kit.Make[megaco.Package](&d.memory, len(*in))})
		for i := range *in {
			out.Packages[i] = d.packageItem(&(*in)[i])
		}
		return out
	}
	abortUnknownAlternative("a descriptor")
	return nil
}

// packageItem maps one item of a Packages descriptor.
func (d *decoder) packageItem(in *h248.Package) megaco.Package {
	return megaco.Package{Name: d.packageName(in.Name), Version: uint16(in.Version)}
}

// parameter fills in p from the values and the relation of the property or parameter that def defines.
func (d *decoder) parameter(def *entry, values h248.Values, r *h248.Relation, p *megaco.Parameter) {
	p.Name = def.name
	if r != nil {
		p.Relation = relationOf(r)
	}
	if len(values) == 0 && !d.otp { // an empty list means CHOOSE
		p.Values = d.memory.Values(1)
		p.Values[0] = "$"
		return
	}
	p.Values = d.memory.Values(len(values))
	for i, octets := range values {
		p.Values[i] = d.value(def, octets)
	}
}

// properties maps a list of properties, each of which is named by its package and its item.
func (d *decoder) properties(in h248.Properties) []megaco.Parameter {
	if len(in) == 0 {
		return nil
	}
	list := d.memory.Parameters(len(in))
	for i := range in {
		d.parameter(d.item(property, in[i].Name), in[i].Values, in[i].Relation, &list[i])
	}
	return list
}

// eventOrSignal returns the name of an event or a signal, and its parameters. They are mapped together because
// the number of a parameter has a meaning only within its event or signal.
func (d *decoder) eventOrSignal(k kind, id h248.ItemName, in h248.Parameters) (string, []megaco.Parameter) {
	owner := d.item(k, id)
	if len(in) == 0 {
		return owner.name, nil
	}
	list := d.memory.Parameters(len(in))
	for i := range in {
		d.parameter(d.parameterOf(owner, in[i].Name), in[i].Values, in[i].Relation, &list[i])
	}
	return owner.name, list
}

// statistics maps a Statistics descriptor. A statistic may have no value.
func (d *decoder) statistics(in h248.Statistics) *megaco.Statistics {
	out := kit.NewCopy(&d.memory, megaco.Statistics{Statistics: d.memory.Parameters(len(in))})
	for i := range in {
		def := d.item(statistic, in[i].Name)
		out.Statistics[i].Name = def.name
		if in[i].Values != nil {
			d.parameter(def, in[i].Values, nil, &out.Statistics[i])
		}
	}
	return out
}

// media maps a Media descriptor, which has either one stream without an ID, or a list of streams with IDs.
func (d *decoder) media(in *h248.Media) *megaco.Media {
	one := in.Streams.GetOne()
	many := in.Streams.GetMany()
	count := len(many)
	if one != nil {
		count = 1
	}
	out, streams := kit.NewWithList[megaco.Media, megaco.Stream](&d.memory, count)
	out.Streams = streams
	if s := in.State; s != nil {
		out.State = kit.NewCopy(&d.memory, megaco.TerminationState{
			Properties: d.properties(s.Properties),
			Buffer:     optionalEnumValue(kit.Bufferings, s.Buffer),
			Service:    optionalEnumValue(kit.ServiceStates, s.Service),
		})
	}
	if one != nil {
		d.stream(one, &streams[0])
	}
	for i := range many {
		streams[i].ID = megaco.Some(uint16(many[i].Id))
		d.stream(&many[i].Stream, &streams[i])
	}
	return out
}

func (d *decoder) stream(in *h248.Stream, s *megaco.Stream) {
	if c := in.Control; c != nil {
		s.Control = kit.NewCopy(&d.memory, megaco.LocalControl{
			Mode:         optionalEnumValue(kit.Modes, c.Mode),
			Properties:   d.properties(c.Properties),
			ReserveValue: megaco.Opt[bool](c.ReserveValue),
			ReserveGroup: megaco.Opt[bool](c.ReserveGroup),
		})
	}
	s.Local = d.sdp(in.Local)
	s.Remote = d.sdp(in.Remote)
	if in.Statistics != nil {
		s.Statistics = d.statistics(in.Statistics)
	}
}

func (d *decoder) modem(in *h248.Modem) *megaco.Modem {
	out := kit.NewCopy(&d.memory, megaco.Modem{Properties: d.properties(in.Properties), NonStandard: d.nonStandard(in.NonStandard)})
	for _, t := range in.Types {
		kit.Append(&d.memory, &out.Types, 2, enumValue(kit.ModemTypes, t))
	}
	return out
}

func (d *decoder) mux(in *h248.Mux) *megaco.Mux {
	return kit.NewCopy(&d.memory, megaco.Mux{
		Type:         enumValue(kit.MuxTypes, in.Type),
		Terminations: d.terminationList(in.Terminations),
		NonStandard:  d.nonStandard(in.NonStandard),
	})
}

// nonStandard maps a vendor's data. It returns nil for nil.
func (d *decoder) nonStandard(in *h248.NonStandard) *megaco.NonStandard {
	if in == nil {
		return nil
	}
	out := kit.NewCopy(&d.memory, megaco.NonStandard{Data: d.memory.Octets(in.Data)})
	switch owner := in.Owner.Alt.(type) {
	case *h248.Owner_Object:
		out.Object = d.memory.CopyString(string(*owner))
	case *h248.Owner_Experimental:
		out.Experimental = d.memory.CopyString(string(*owner))
	case *h248.Owner_H221:
		out.H221 = kit.NewCopy(&d.memory, megaco.Vendor{
			Country1:     uint8(owner.Country1),
			Country2:     uint8(owner.Country2),
			Extension:    uint8(owner.Extension),
			Manufacturer: uint16(owner.Manufacturer),
		})
	default:
		abortUnknownAlternative("non-standard data")
	}
	return out
}

// services maps the parameters of a ServiceChange request. They include all those of a reply.
func (d *decoder) services(in *h248.Services) *megaco.Services {
	s := d.servicesReply(&h248.ServicesReply{
		Address:    in.Address,
		Version:    in.Version,
		Profile:    in.Profile,
		Controller: in.Controller,
		Time:       in.Time,
	})
	s.Method = enumValue(kit.Methods, in.Method)
	s.Delay = toModel[uint32](in.Delay)
	s.Incomplete = in.Incomplete.OK
	s.NonStandard = d.nonStandard(in.NonStandard)
	if in.Info != nil {
		s.Info = d.audit(in.Info)
	}

	if len(in.Reason) > 0 {
		var isString bool
		s.Reason, isString = d.characters(in.Reason[0], "the reason")
		if !isString || len(in.Reason) > 1 {
			kit.Abortf("the reason of a ServiceChange must be one string, and is %.100X", bytes.Join(in.Reason, nil))
		}
	}
	return s
}

// servicesReply maps the parameters of a ServiceChange reply.
func (d *decoder) servicesReply(in *h248.ServicesReply) *megaco.Services {
	s := kit.NewCopy(&d.memory, megaco.Services{Version: toModel[uint8](in.Version), Time: d.timestamp(in.Time)})
	if in.Address != nil {
		s.Address = d.address(in.Address.Alt)
	}
	if in.Profile != nil {
		s.Profile = d.memory.CopyString(in.Profile.Name)
	}
	if in.Controller != nil {
		s.Controller = d.mid(in.Controller.Alt, kit.New[megaco.Address](&d.memory))
	}
	return s
}

// address maps a ServiceChangeAddress, which is a port alone or has one of the forms of a MID.
func (d *decoder) address(in h248.Address_Alt_) *megaco.Address {
	var mid h248.MID_Alt_
	switch in := in.(type) {
	case *h248.Address_Port:
		return kit.NewCopy(&d.memory, megaco.Address{Port: megaco.Some(uint16(*in))})
	case *h248.Address_IP4:
		mid = (*h248.MID_IP4)(in)
	case *h248.Address_IP6:
		mid = (*h248.MID_IP6)(in)
	case *h248.Address_Domain:
		mid = (*h248.MID_Domain)(in)
	case *h248.Address_Device:
		mid = (*h248.MID_Device)(in)
	case *h248.Address_MTP:
		mid = (*h248.MID_MTP)(in)
	}
	return d.mid(mid, kit.New[megaco.Address](&d.memory))
}
