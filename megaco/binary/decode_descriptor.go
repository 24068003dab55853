package binary

import (
	"bytes"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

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
	unknownAlternative("a descriptor")
	return nil
}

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
		out := kit.Put(&d.memory, megaco.Packages{Packages: kit.Make[megaco.Package](&d.memory, len(*in))})
		for i := range *in {
			out.Packages[i] = d.pkg(&(*in)[i])
		}
		return out
	}
	unknownAlternative("a descriptor")
	return nil
}

func (d *decoder) pkg(in *h248.Package) megaco.Package {
	return megaco.Package{Name: d.packageName(in.Name), Version: uint16(in.Version)}
}

func (d *decoder) parameter(of *entry, values h248.Values, r *h248.Relation, p *megaco.Parameter) {
	p.Name = of.name
	if r != nil {
		p.Relation = relationOf(r)
	}
	if len(values) == 0 && !d.otp {
		p.Values = d.memory.Values(1)
		p.Values[0] = "$"
		return
	}
	p.Values = d.memory.Values(len(values))
	for i, octets := range values {
		p.Values[i] = d.value(of, octets)
	}
}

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

// named returns the name of an event or signal, and its parameters.
func (d *decoder) named(k kind, id h248.ItemName, in h248.Parameters) (string, []megaco.Parameter) {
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

func (d *decoder) statistics(in h248.Statistics) *megaco.Statistics {
	out := kit.Put(&d.memory, megaco.Statistics{Statistics: d.memory.Parameters(len(in))})
	for i := range in {
		of := d.item(statistic, in[i].Name)
		out.Statistics[i].Name = of.name
		if in[i].Values != nil {
			d.parameter(of, in[i].Values, nil, &out.Statistics[i])
		}
	}
	return out
}

func (d *decoder) media(in *h248.Media) *megaco.Media {
	one, many := in.Streams.GetOne(), in.Streams.GetMany()
	count := len(many)
	if one != nil {
		count = 1
	}
	out, streams := kit.With[megaco.Media, megaco.Stream](&d.memory, count)
	out.Streams = streams
	if s := in.State; s != nil {
		out.State = kit.Put(&d.memory, megaco.TerminationState{
			Properties: d.properties(s.Properties),
			Buffer:     optionalItem(kit.Bufferings, s.Buffer),
			Service:    optionalItem(kit.ServiceStates, s.Service),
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
		s.Control = kit.Put(&d.memory, megaco.LocalControl{
			Mode: optionalItem(kit.Modes, c.Mode), Properties: d.properties(c.Properties),
			ReserveValue: megaco.Opt[bool](c.ReserveValue), ReserveGroup: megaco.Opt[bool](c.ReserveGroup),
		})
	}
	s.Local, s.Remote = d.sdp(in.Local), d.sdp(in.Remote)
	if in.Statistics != nil {
		s.Statistics = d.statistics(in.Statistics)
	}
}

func (d *decoder) modem(in *h248.Modem) *megaco.Modem {
	out := kit.Put(&d.memory, megaco.Modem{Properties: d.properties(in.Properties), NonStandard: d.nonStandard(in.NonStandard)})
	for _, t := range in.Types {
		kit.Push(&d.memory, &out.Types, 2, itemOf(kit.ModemTypes, t))
	}
	return out
}

func (d *decoder) mux(in *h248.Mux) *megaco.Mux {
	return kit.Put(&d.memory, megaco.Mux{
		Type: itemOf(kit.MuxTypes, in.Type), Terminations: d.terminationList(in.Terminations), NonStandard: d.nonStandard(in.NonStandard),
	})
}

func (d *decoder) nonStandard(in *h248.NonStandard) *megaco.NonStandard {
	if in == nil {
		return nil
	}
	out := kit.Put(&d.memory, megaco.NonStandard{Data: d.memory.Octets(in.Data)})
	switch owner := in.Owner.Alt.(type) {
	case *h248.Owner_Object:
		out.Object = d.memory.KeepString(string(*owner))
	case *h248.Owner_Experimental:
		out.Experimental = d.memory.KeepString(string(*owner))
	case *h248.Owner_H221:
		out.H221 = kit.Put(&d.memory, megaco.Vendor{
			Country1: uint8(owner.Country1), Country2: uint8(owner.Country2),
			Extension: uint8(owner.Extension), Manufacturer: uint16(owner.Manufacturer),
		})
	default:
		unknownAlternative("non-standard data")
	}
	return out
}

func (d *decoder) services(in *h248.Services) *megaco.Services {
	s := d.servicesReply(&h248.ServicesReply{
		Address: in.Address, Version: in.Version, Profile: in.Profile, Controller: in.Controller, Time: in.Time,
	})
	s.Method, s.Delay, s.Incomplete = itemOf(kit.Methods, in.Method), widen[uint32](in.Delay), in.Incomplete.OK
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

func (d *decoder) servicesReply(in *h248.ServicesReply) *megaco.Services {
	s := kit.Put(&d.memory, megaco.Services{Version: widen[uint8](in.Version), Time: d.timestamp(in.Time)})
	if in.Address != nil {
		s.Address = d.address(in.Address.Alt)
	}
	if in.Profile != nil {
		s.Profile = d.memory.KeepString(in.Profile.Name)
	}
	if in.Controller != nil {
		s.Controller = d.mid(in.Controller.Alt, kit.New[megaco.Address](&d.memory))
	}
	return s
}

func (d *decoder) address(in h248.Address_Alt_) *megaco.Address {
	var mid h248.MID_Alt_
	switch in := in.(type) {
	case *h248.Address_Port:
		return kit.Put(&d.memory, megaco.Address{Port: megaco.Some(uint16(*in))})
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
