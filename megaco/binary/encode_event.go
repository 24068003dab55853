package binary

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// events maps an Events descriptor. An empty one may have no request ID.
func (e *encoder) events(d *megaco.Events) *h248.Events {
	out := e.eventDescriptors.zero(e.epoch)
	out.Request = toASN1[h248.Uint32](d.RequestID)
	out.Events = e.eventLists.take(e.epoch, len(d.Events))
	for i := range d.Events {
		in, ev := &d.Events[i], &out.Events[i]
		kit.CheckEvent(in, e.embedded)
		ev.Name, ev.Parameters = e.eventOrSignal(event, in.Name, in.Parameters)
		ev.Stream = toASN1[h248.Uint16](in.Stream)
		ev.Reaction = e.reaction(in)
	}
	return out
}

// embeddedEvents maps the events that an event embeds. It maps them as other events, and then converts
// them to their own type, which lacks only the field for embedded events. It returns nil for nil.
func (e *encoder) embeddedEvents(d *megaco.Events) *h248.EmbeddedEvents {
	if d == nil {
		return nil
	}
	e.embedded++
	events := e.events(d)
	e.embedded--

	list := e.embeddedLists.take(e.epoch, len(events.Events))
	out := e.embeds.put(e.epoch, h248.EmbeddedEvents{Request: events.Request, Events: list})
	for i, ev := range events.Events {
		out.Events[i] = h248.EmbeddedEvent{Name: ev.Name, Stream: ev.Stream, Parameters: ev.Parameters}
		if r := ev.Reaction; r != nil {
			out.Events[i].Reaction = e.embeddedReactions.put(e.epoch, h248.EmbeddedReaction{
				KeepActive: r.KeepActive,
				DigitMap:   r.DigitMap,
				Signals:    r.Signals,
				Notify:     r.Notify,
				Reset:      r.Reset,
			})
		}
	}
	return out
}

// reaction maps the actions to take when an event occurs. It returns nil if there are none.
func (e *encoder) reaction(in *megaco.Event) *h248.Reaction {
	if !kit.HasReaction(in) {
		return nil
	}
	out := e.reactions.zero(e.epoch)
	out.KeepActive = trueOrAbsent(in.KeepActive)
	out.Reset = nullIf(in.ResetEvents)
	out.Events, out.Signals = e.embed(in.Embed)
	if in.DigitMap != nil {
		out.DigitMap = e.eventDigitMaps.put(e.epoch, h248.EventDigitMap{Alt: e.eventDigitMap(in.DigitMap)})
	}
	switch in.Notify {
	case "":
	case megaco.NotifyRegulated:
		regulated := e.regulatedNotifies.zero(e.epoch)
		regulated.Events, regulated.Signals = e.embed(in.Regulated)
		out.Notify = e.notifyBehaviours.put(e.epoch, h248.NotifyBehaviour{Alt: regulated})
	case megaco.NotifyNever:
		out.Notify = e.notifyBehaviours.put(e.epoch, h248.NotifyBehaviour{Alt: new(h248.NotifyBehaviour_Never)})
	case megaco.NotifyImmediate:
		out.Notify = e.notifyBehaviours.put(e.epoch, h248.NotifyBehaviour{Alt: new(h248.NotifyBehaviour_Immediate)})
	default:
		kit.AbortUnknown(kit.NotifyBehaviours, in.Notify)
	}
	return out
}

// eventDigitMap maps the digit map of an event, which is a name or a value.
func (e *encoder) eventDigitMap(d *megaco.DigitMap) h248.EventDigitMap_Alt_ {
	m := e.digitMap(d)
	if m.Value != nil {
		return (*h248.EventDigitMap_Value)(m.Value)
	}
	return e.digitMapNames.put(e.epoch, h248.EventDigitMap_Name(e.dictionary.digitMapID(d.Name)))
}

// embed maps the descriptors that an event embeds. in may be nil.
func (e *encoder) embed(in *megaco.Embed) (*h248.EmbeddedEvents, h248.Signals) {
	if in == nil {
		return nil, nil
	}
	return e.embeddedEvents(in.Events), e.signals(in.Signals)
}

func (e *encoder) eventBuffer(d *megaco.EventBuffer) h248.EventBuffer {
	out := make(h248.EventBuffer, len(d.Events))
	for i := range d.Events {
		in := &d.Events[i]
		kit.CheckOccurrence(in, false)
		out[i].Name, out[i].Parameters = e.eventOrSignal(event, in.Name, in.Parameters)
		out[i].Stream = toASN1[h248.Uint16](in.Stream)
	}
	return out
}

func (e *encoder) observedEvents(d *megaco.ObservedEvents, out *h248.ObservedEvents) {
	out.Request = h248.Uint32(d.RequestID)
	out.Events = e.observedLists.take(e.epoch, len(d.Events))
	for i := range d.Events {
		in, ev := &d.Events[i], &out.Events[i]
		ev.Name, ev.Parameters = e.eventOrSignal(event, in.Name, in.Parameters)
		ev.Stream = toASN1[h248.Uint16](in.Stream)
		if in.Time != "" {
			ev.Time = timestamp(in.Time, e.timestamps.zero(e.epoch))
		}
	}
}

// digitMap maps a DigitMap descriptor, whose name and value are both optional.
func (e *encoder) digitMap(d *megaco.DigitMap) *h248.DigitMap {
	kit.CheckDigitMap(d)
	out := e.digitMaps.zero(e.epoch)
	if d.Name != "" {
		out.Name = asn1.Some(e.dictionary.digitMapID(d.Name))
	}
	if d.Body != "" {
		out.Value = e.digitMapValues.put(e.epoch, h248.DigitMapValue{
			Body:     d.Body,
			Start:    toASN1[h248.Uint99](d.Start),
			Short:    toASN1[h248.Uint99](d.Short),
			Long:     toASN1[h248.Uint99](d.Long),
			Duration: toASN1[h248.Uint99](d.Duration),
		})
	}
	return out
}

// signals maps a Signals descriptor. It returns nil only for nil.
func (e *encoder) signals(d *megaco.Signals) h248.Signals {
	if d == nil {
		return nil
	}
	out := nonNil(e.playedLists.take(e.epoch, len(d.Signals)))
	for i := range d.Signals {
		s := &d.Signals[i]
		kit.CheckSignal(s, false)
		if s.List == nil {
			out[i].Alt = (*h248.Played_Signal)(e.signal(s, e.signalLists.zero(e.epoch)))
			continue
		}
		list := &h248.Played_List{Id: h248.Uint16(s.List.ID), Signals: e.signalLists.take(e.epoch, len(s.List.Signals))}
		for j := range list.Signals {
			kit.CheckSignal(&s.List.Signals[j], true)
			e.signal(&s.List.Signals[j], &list.Signals[j])
		}
		out[i].Alt = list
	}
	return out
}

// signal fills in out from s, and returns out.
func (e *encoder) signal(s *megaco.Signal, out *h248.Signal) *h248.Signal {
	out.Name, out.Parameters = e.eventOrSignal(signal, s.Name, s.Parameters)
	out.Stream = toASN1[h248.Uint16](s.Stream)
	out.Duration = toASN1[h248.Uint16](s.Duration)
	out.Request = toASN1[h248.Uint32](s.RequestID)
	out.Pause = toASN1[h248.Uint16](s.Pause)
	out.Type = enumNumber[h248.SignalType](kit.SignalTypes, s.Type)
	out.Direction = enumNumber[h248.Direction](kit.Directions, s.Direction)
	out.Completion = enumBits(kit.Completions, s.Completion)
	out.KeepActive = trueOrAbsent(s.KeepActive)
	if s.Direction == megaco.BothDirections && e.otp && e.rule == BER {
		out.Direction.V = h248.Direction_BothInOTP // OTP numbers "both" as 3, and the standard as 2
	}
	return out
}
