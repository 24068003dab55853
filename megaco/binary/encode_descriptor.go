package binary

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// sent maps a descriptor of an Add, Move or Modify request.
func (e *encoder) sent(d megaco.Descriptor) h248.Sent_Alt_ {
	switch d := d.(type) {
	case *megaco.Media:
		return (*h248.Sent_Media)(e.media(d))
	case *megaco.Modem:
		return (*h248.Sent_Modem)(e.modem(d))
	case *megaco.Mux:
		return (*h248.Sent_Mux)(e.mux(d))
	case *megaco.Events:
		return (*h248.Sent_Events)(e.events(d))
	case *megaco.EventBuffer:
		return new(h248.Sent_EventBuffer(e.eventBuffer(d)))
	case *megaco.Signals:
		return e.sentSignals.put(e.epoch, h248.Sent_Signals(e.signals(d)))
	case *megaco.DigitMap:
		return (*h248.Sent_DigitMap)(e.digitMap(d))
	case *megaco.Audit:
		return (*h248.Sent_Audit)(e.audit(d))
	case *megaco.Statistics:
		return new(h248.Sent_Statistics(e.statistics(d)))
	}
	return nil
}

// returns maps the descriptors of a reply.
func (e *encoder) returns(list megaco.Descriptors) h248.Returns {
	out := e.returnedLists.take(e.epoch, len(list))
	for i, d := range list {
		out[i].Alt = e.returned(d)
	}
	return out
}

// returned maps one descriptor of a reply. An Audit there lists the descriptors that are empty.
func (e *encoder) returned(d megaco.Descriptor) h248.Returned_Alt_ {
	switch d := d.(type) {
	case *megaco.Error:
		return (*h248.Returned_Error)(e.error(d))
	case *megaco.Media:
		return (*h248.Returned_Media)(e.media(d))
	case *megaco.Modem:
		return (*h248.Returned_Modem)(e.modem(d))
	case *megaco.Mux:
		return (*h248.Returned_Mux)(e.mux(d))
	case *megaco.Events:
		return (*h248.Returned_Events)(e.events(d))
	case *megaco.EventBuffer:
		return new(h248.Returned_EventBuffer(e.eventBuffer(d)))
	case *megaco.Signals:
		return new(h248.Returned_Signals(e.signals(d)))
	case *megaco.DigitMap:
		return (*h248.Returned_DigitMap)(e.digitMap(d))
	case *megaco.Audit:
		return (*h248.Returned_Empty)(e.audit(d))
	case *megaco.Statistics:
		return e.returnedStatistics.put(e.epoch, h248.Returned_Statistics(e.statistics(d)))
	case *megaco.ObservedEvents:
		out := new(h248.ObservedEvents)
		e.observedEvents(d, out)
		return (*h248.Returned_Observed)(out)
	case *megaco.Packages:
		out := make(h248.Returned_Packages, len(d.Packages))
		for i, p := range d.Packages {
			out[i] = e.packageItem(p)
		}
		return &out
	}
	return nil
}

// packageItem maps one item of a Packages descriptor.
func (e *encoder) packageItem(p megaco.Package) h248.Package {
	n, ok := e.dictionary.packageNumber(p.Name)
	if !ok {
		abortUndefined("package", p.Name, "define it in a dictionary")
	}
	return h248.Package{Name: shortName(n), Version: toASN1[h248.Uint99](megaco.Some(p.Version)).V}
}

// values encodes the values of the property or parameter that def defines. The results are slices of e.octets.
func (e *encoder) values(def *entry, list []megaco.Value) h248.Values {
	if !e.otp && len(list) == 1 && list[0] == "$" {
		return h248.Values{} // CHOOSE (H.248.1 A.2, at PropertyParm)
	}
	out := e.valueLists.take(e.epoch, len(list))
	for i, v := range list {
		start := len(e.octets)
		e.octets = e.appendValue(e.octets, def, v)
		out[i] = e.octets[start:]
	}
	return out
}

// properties maps a list of properties, each of which is named by its package and its item.
func (e *encoder) properties(list []megaco.Parameter) h248.Properties {
	out := e.propertyLists.take(e.epoch, len(list))
	for i := range list {
		id, def := e.dictionary.itemID(property, list[i].Name)
		out[i].Name = id
		out[i].Values = e.values(def, list[i].Values)
		out[i].Relation = relation(list[i].Relation)
	}
	return out
}

// eventOrSignal returns the ID of an event or a signal, and its parameters.
func (e *encoder) eventOrSignal(k kind, name string, list []megaco.Parameter) (h248.ItemName, h248.Parameters) {
	id, owner := e.dictionary.itemID(k, name)
	out := e.parameterLists.take(e.epoch, len(list))
	for i := range list {
		def := owner.parameterNamed(list[i].Name)
		out[i].Name = shortName(uint16(def.id))
		out[i].Values = e.values(def, list[i].Values)
		out[i].Relation = relation(list[i].Relation)
	}
	return id, out
}

// statistics maps a Statistics descriptor. It returns nil only for nil.
func (e *encoder) statistics(d *megaco.Statistics) h248.Statistics {
	if d == nil {
		return nil
	}
	out := nonNil(e.statisticLists.take(e.epoch, len(d.Statistics)))
	for i := range d.Statistics {
		id, def := e.dictionary.itemID(statistic, d.Statistics[i].Name)
		out[i].Name = id
		out[i].Values = e.values(def, d.Statistics[i].Values)
	}
	return out
}

// nonNil returns list, or an empty list if it is nil. To the generated code, a nil list is an absent field.
func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (e *encoder) media(d *megaco.Media) *h248.Media {
	out := e.mediaDescriptors.zero(e.epoch)
	if s := d.State; s != nil {
		out.State = e.states.put(e.epoch, h248.TerminationState{
			Properties: e.properties(s.Properties),
			Buffer:     enumNumber[h248.Buffer](kit.Bufferings, s.Buffer),
			Service:    enumNumber[h248.ServiceState](kit.ServiceStates, s.Service),
		})
	}
	if len(d.Streams) == 0 {
		return out
	}

	streams := e.numberedStreams.take(e.epoch, len(d.Streams))
	for i := range d.Streams {
		e.stream(&d.Streams[i], &streams[i].Stream)
	}

	// The ASN.1 has either one stream without an ID, or a list of streams with IDs.
	out.Streams = e.streamChoices.zero(e.epoch)
	if len(streams) == 1 && !d.Streams[0].ID.OK {
		out.Streams.Alt = (*h248.Streams_One)(&streams[0].Stream)
		return out
	}
	for i := range streams {
		streams[i].Id = h248.Uint16(kit.RequireStreamID(d.Streams[i].ID))
	}
	many := e.streamLists.zero(e.epoch)
	*many = streams
	out.Streams.Alt = many
	return out
}

func (e *encoder) stream(s *megaco.Stream, out *h248.Stream) {
	if c := s.Control; c != nil {
		out.Control = e.controls.zero(e.epoch)
		out.Control.Mode = enumNumber[h248.Mode](kit.Modes, c.Mode)
		out.Control.Properties = e.properties(c.Properties)
		out.Control.ReserveValue = asn1.Opt[bool](c.ReserveValue)
		out.Control.ReserveGroup = asn1.Opt[bool](c.ReserveGroup)
	}
	out.Local = e.sdp(s.Local)
	out.Remote = e.sdp(s.Remote)
	out.Statistics = e.statistics(s.Statistics)
}

// modem maps a Modem descriptor. It aborts for an extension such as X-Foo, which has no number.
func (e *encoder) modem(d *megaco.Modem) *h248.Modem {
	out := &h248.Modem{Properties: e.properties(d.Properties), NonStandard: nonStandard(d.NonStandard)}
	for _, t := range d.Types {
		out.Types = append(out.Types, h248.ModemType(kit.Index(kit.ModemTypes, t)))
	}
	return out
}

// mux maps a Mux descriptor. It aborts for an extension such as X-Foo, which has no number.
func (e *encoder) mux(d *megaco.Mux) *h248.Mux {
	return &h248.Mux{
		Type:         h248.MuxType(kit.Index(kit.MuxTypes, d.Type)),
		Terminations: e.terminations(d.Terminations),
		NonStandard:  nonStandard(d.NonStandard),
	}
}

// nonStandard maps a vendor's data. It returns nil for nil.
func nonStandard(n *megaco.NonStandard) *h248.NonStandard {
	if n == nil {
		return nil
	}
	out := &h248.NonStandard{Data: n.Data}
	switch v := n.H221; {
	case kit.CountTrue(n.Object != "", v != nil, n.Experimental != "") != 1:
		kit.Abortf("non-standard data needs one of Object, H221 and Experimental")
	case v != nil:
		out.Owner.Alt = &h248.Owner_H221{
			Country1:     h248.Uint8(v.Country1),
			Country2:     h248.Uint8(v.Country2),
			Extension:    h248.Uint8(v.Extension),
			Manufacturer: h248.Uint16(v.Manufacturer),
		}
	case n.Object != "":
		out.Owner.Alt = new(h248.Owner_Object(n.Object))
	default:
		out.Owner.Alt = new(h248.Owner_Experimental(n.Experimental))
	}
	return out
}

// services maps the parameters of a ServiceChange request. They include all those of a reply.
func (e *encoder) services(s *megaco.Services) h248.Services {
	switch {
	case len(s.Extensions) > 0:
		kit.Abortf("the extension %s exists only in text; remove it, or send it as NonStandard", s.Extensions[0].Name)
	case s.Method == "":
		kit.Abortf("a ServiceChange request needs a method")
	}
	common := e.servicesReply(s)
	out := h248.Services{
		Address:     common.Address,
		Version:     common.Version,
		Profile:     common.Profile,
		Controller:  common.Controller,
		Time:        common.Time,
		Method:      h248.Method(kit.Index(kit.Methods, s.Method)),
		Delay:       toASN1[h248.Uint32](s.Delay),
		NonStandard: nonStandard(s.NonStandard),
		Info:        e.audit(s.Info),
		Incomplete:  nullIf(s.Incomplete),
	}
	if s.Reason != "" {
		out.Reason = e.characters(s.Reason)
	}
	return out
}

// serviceResult maps the descriptors of a ServiceChange reply. If there are none, it returns empty
// parameters, because the ASN.1 requires one of the two alternatives.
func (e *encoder) serviceResult(list megaco.Descriptors) h248.ServiceResult_Alt_ {
	if err := megaco.Find[*megaco.Error](list); err != nil {
		return (*h248.ServiceResult_Error)(e.error(err))
	}
	if s := megaco.Find[*megaco.Services](list); s != nil {
		return e.serviceResults.put(e.epoch, h248.ServiceResult_Services(e.servicesReply(s)))
	}
	return new(h248.ServiceResult_Services)
}

// servicesReply maps the parameters that a ServiceChange reply may have, and ignores the others.
func (e *encoder) servicesReply(s *megaco.Services) h248.ServicesReply {
	out := h248.ServicesReply{Version: toASN1[h248.Uint99](s.Version)}
	if s.Address != nil {
		out.Address = e.addresses.put(e.epoch, h248.Address{Alt: e.address(s.Address)})
	}
	if s.Profile != "" {
		out.Profile = e.profiles.put(e.epoch, h248.Profile{Name: e.word(s.Profile)})
	}
	if s.Controller != nil {
		out.Controller = new(e.mid(s.Controller))
	}
	if s.Time != "" {
		out.Time = timestamp(s.Time, e.timestamps.zero(e.epoch))
	}
	return out
}

// address maps a ServiceChangeAddress, which is a port alone or has one of the forms of a MID.
func (e *encoder) address(a *megaco.Address) h248.Address_Alt_ {
	if a.Port.OK && !a.IP.IsValid() && a.Domain == "" {
		kit.CheckAddress(a, true)
		return e.ports.put(e.epoch, h248.Address_Port(a.Port.V))
	}
	switch mid := e.mid(a).Alt.(type) {
	case *h248.MID_IP4:
		return (*h248.Address_IP4)(mid)
	case *h248.MID_IP6:
		return (*h248.Address_IP6)(mid)
	case *h248.MID_Domain:
		return (*h248.Address_Domain)(mid)
	case *h248.MID_Device:
		return (*h248.Address_Device)(mid)
	default:
		return (*h248.Address_MTP)(mid.(*h248.MID_MTP))
	}
}
