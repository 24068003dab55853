package binary

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (e *encoder) events(d *megaco.Events) *h248.Events {
	out := e.eventDescriptors.one(e.round)
	out.Request, out.Events = narrow[h248.Uint32](d.RequestID), e.eventLists.take(e.round, len(d.Events))
	for i := range d.Events {
		in, ev := &d.Events[i], &out.Events[i]
		kit.CheckEvent(in, e.embedded)
		ev.Name, ev.Parameters = e.named(event, in.Name, in.Parameters)
		ev.Stream, ev.Reaction = narrow[h248.Uint16](in.Stream), e.reaction(in)
	}
	return out
}

// embeddedEvents differ from events only in type, and in embedding no events.
func (e *encoder) embeddedEvents(d *megaco.Events) *h248.EmbeddedEvents {
	if d == nil {
		return nil
	}
	e.embedded++
	events := e.events(d)
	e.embedded--
	out := e.embeds.put(e.round, h248.EmbeddedEvents{Request: events.Request, Events: e.embeddedLists.take(e.round, len(events.Events))})
	for i, ev := range events.Events {
		out.Events[i] = h248.EmbeddedEvent{Name: ev.Name, Stream: ev.Stream, Parameters: ev.Parameters}
		if r := ev.Reaction; r != nil {
			out.Events[i].Reaction = e.embeddedReactions.put(e.round, h248.EmbeddedReaction{
				KeepActive: r.KeepActive, DigitMap: r.DigitMap, Signals: r.Signals, Notify: r.Notify, Reset: r.Reset,
			})
		}
	}
	return out
}

func (e *encoder) reaction(in *megaco.Event) *h248.Reaction {
	if !kit.Reacts(in) {
		return nil
	}
	out := e.reactions.one(e.round)
	out.KeepActive, out.Reset = onlyTrue(in.KeepActive), null(in.ResetEvents)
	out.Events, out.Signals = e.embed(in.Embed)
	if in.DigitMap != nil {
		out.DigitMap = e.eventDigitMaps.put(e.round, h248.EventDigitMap{Alt: e.eventDigitMap(in.DigitMap)})
	}
	switch in.Notify {
	case "":
	case megaco.NotifyRegulated:
		regulated := e.regulateds.one(e.round)
		regulated.Events, regulated.Signals = e.embed(in.Regulated)
		out.Notify = e.notifyBehaviours.put(e.round, h248.NotifyBehaviour{Alt: regulated})
	case megaco.NotifyNever:
		out.Notify = e.notifyBehaviours.put(e.round, h248.NotifyBehaviour{Alt: new(h248.NotifyBehaviour_Never)})
	default:
		kit.Index(kit.NotifyBehaviours, in.Notify)
		out.Notify = e.notifyBehaviours.put(e.round, h248.NotifyBehaviour{Alt: new(h248.NotifyBehaviour_Immediate)})
	}
	return out
}

func (e *encoder) eventDigitMap(d *megaco.DigitMap) h248.EventDigitMap_Alt_ {
	m := e.digitMap(d)
	if m.Value != nil {
		return (*h248.EventDigitMap_Value)(m.Value)
	}
	return e.digitMapNames.put(e.round, h248.EventDigitMap_Name(e.dictionary.digitMapID(d.Name)))
}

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
		out[i].Name, out[i].Parameters = e.named(event, in.Name, in.Parameters)
		out[i].Stream = narrow[h248.Uint16](in.Stream)
	}
	return out
}

func (e *encoder) observedEvents(d *megaco.ObservedEvents, out *h248.ObservedEvents) {
	out.Request, out.Events = h248.Uint32(d.RequestID), e.observedLists.take(e.round, len(d.Events))
	for i := range d.Events {
		in, ev := &d.Events[i], &out.Events[i]
		ev.Name, ev.Parameters = e.named(event, in.Name, in.Parameters)
		ev.Stream = narrow[h248.Uint16](in.Stream)
		if in.Time != "" {
			ev.Time = timestamp(in.Time, e.timestamps.one(e.round))
		}
	}
}

func (e *encoder) digitMap(d *megaco.DigitMap) *h248.DigitMap {
	kit.CheckDigitMap(d)
	out := e.digitMaps.one(e.round)
	if d.Name != "" {
		out.Name = asn1.Some(e.dictionary.digitMapID(d.Name))
	}
	if d.Body != "" {
		out.Value = e.digitMapValues.put(e.round, h248.DigitMapValue{
			Body:  d.Body,
			Start: narrow[h248.Uint99](d.Start), Short: narrow[h248.Uint99](d.Short),
			Long: narrow[h248.Uint99](d.Long), Duration: narrow[h248.Uint99](d.Duration),
		})
	}
	return out
}

func (e *encoder) signals(d *megaco.Signals) h248.Signals {
	if d == nil {
		return nil
	}
	out := present(e.playedLists.take(e.round, len(d.Signals)))
	for i := range d.Signals {
		s := &d.Signals[i]
		kit.CheckSignal(s, false)
		if s.List == nil {
			out[i].Alt = (*h248.Played_Signal)(e.signal(s, e.signalLists.one(e.round)))
			continue
		}
		list := &h248.Played_List{Id: h248.Uint16(s.List.ID), Signals: e.signalLists.take(e.round, len(s.List.Signals))}
		for j := range list.Signals {
			kit.CheckSignal(&s.List.Signals[j], true)
			e.signal(&s.List.Signals[j], &list.Signals[j])
		}
		out[i].Alt = list
	}
	return out
}

func (e *encoder) signal(s *megaco.Signal, out *h248.Signal) *h248.Signal {
	out.Name, out.Parameters = e.named(signal, s.Name, s.Parameters)
	out.Stream, out.Duration = narrow[h248.Uint16](s.Stream), narrow[h248.Uint16](s.Duration)
	out.Request, out.Pause = narrow[h248.Uint32](s.RequestID), narrow[h248.Uint16](s.Pause)
	out.Type, out.Direction = numberOf[h248.SignalType](kit.SignalTypes, s.Type), numberOf[h248.Direction](kit.Directions, s.Direction)
	out.Completion, out.KeepActive = bitsOf(kit.Completions, s.Completion), onlyTrue(s.KeepActive)
	if s.Direction == megaco.BothDirections && e.otp && e.rule == BER {
		out.Direction.V = h248.Direction_BothInOTP
	}
	return out
}
