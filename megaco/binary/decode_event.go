package binary

import (
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (d *decoder) events(in *h248.Events) *megaco.Events {
	out, list := kit.With[megaco.Events, megaco.Event](&d.memory, len(in.Events))
	out.RequestID = widen[megaco.RequestID](in.Request)
	out.Events = list
	for i := range in.Events {
		d.event(&in.Events[i], &out.Events[i])
	}
	return out
}

func (d *decoder) embeddedEvents(in *h248.EmbeddedEvents) *megaco.Events {
	out, list := kit.With[megaco.Events, megaco.Event](&d.memory, len(in.Events))
	out.RequestID = widen[megaco.RequestID](in.Request)
	out.Events = list
	for i, embedded := range in.Events {
		ev := h248.Event{Name: embedded.Name, Stream: embedded.Stream, Parameters: embedded.Parameters}
		if r := embedded.Reaction; r != nil {
			ev.Reaction = &h248.Reaction{KeepActive: r.KeepActive, DigitMap: r.DigitMap, Signals: r.Signals, Notify: r.Notify, Reset: r.Reset}
		}
		d.event(&ev, &out.Events[i])
	}
	return out
}

func (d *decoder) event(in *h248.Event, e *megaco.Event) {
	e.Name, e.Parameters = d.named(event, in.Name, in.Parameters)
	e.Stream = widen[uint16](in.Stream)
	r := in.Reaction
	if r == nil {
		return
	}
	e.KeepActive, e.ResetEvents, e.Embed = r.KeepActive.V, r.Reset.OK, d.embed(r.Events, r.Signals)
	if r.DigitMap != nil {
		switch m := r.DigitMap.Alt.(type) {
		case *h248.EventDigitMap_Name:
			e.DigitMap = kit.Put(&d.memory, megaco.DigitMap{Name: d.digitMapName(h248.ShortName(*m))})
		case *h248.EventDigitMap_Value:
			e.DigitMap = d.digitMap(&h248.DigitMap{Value: (*h248.DigitMapValue)(m)})
		}
	}
	if r.Notify != nil {
		switch notify := r.Notify.Alt.(type) {
		case *h248.NotifyBehaviour_Immediate:
			e.Notify = megaco.NotifyImmediate
		case *h248.NotifyBehaviour_Never:
			e.Notify = megaco.NotifyNever
		case *h248.NotifyBehaviour_Regulated:
			e.Notify, e.Regulated = megaco.NotifyRegulated, d.embed(notify.Events, notify.Signals)
		default:
			unknownAlternative("a notify behaviour")
		}
	}
}

func (d *decoder) embed(events *h248.EmbeddedEvents, signals h248.Signals) *megaco.Embed {
	if events == nil && signals == nil {
		return nil
	}
	e := kit.New[megaco.Embed](&d.memory)
	if events != nil {
		e.Events = d.embeddedEvents(events)
	}
	if signals != nil {
		e.Signals = d.signals(signals)
	}
	return e
}

func (d *decoder) eventBuffer(in h248.EventBuffer) *megaco.EventBuffer {
	out := kit.Put(&d.memory, megaco.EventBuffer{Events: kit.Make[megaco.Occurrence](&d.memory, len(in))})
	for i := range in {
		o := &out.Events[i]
		o.Name, o.Parameters = d.named(event, in[i].Name, in[i].Parameters)
		o.Stream = widen[uint16](in[i].Stream)
	}
	return out
}

func (d *decoder) observedEvents(in *h248.ObservedEvents) *megaco.ObservedEvents {
	out, list := kit.With[megaco.ObservedEvents, megaco.Occurrence](&d.memory, len(in.Events))
	out.RequestID, out.Events = megaco.RequestID(in.Request), list
	for i := range in.Events {
		ev, o := &in.Events[i], &out.Events[i]
		o.Name, o.Parameters = d.named(event, ev.Name, ev.Parameters)
		o.Stream, o.Time = widen[uint16](ev.Stream), d.timestamp(ev.Time)
	}
	return out
}

func (d *decoder) digitMap(in *h248.DigitMap) *megaco.DigitMap {
	out := kit.New[megaco.DigitMap](&d.memory)
	if in.Name.OK {
		out.Name = d.digitMapName(in.Name.V)
	}
	if v := in.Value; v != nil {
		out.Body, out.Duration = d.memory.KeepString(v.Body), widen[uint8](v.Duration)
		out.Start, out.Short, out.Long = widen[uint8](v.Start), widen[uint8](v.Short), widen[uint8](v.Long)
	}
	return out
}

func (d *decoder) signals(in h248.Signals) *megaco.Signals {
	out, list := kit.With[megaco.Signals, megaco.Signal](&d.memory, len(in))
	out.Signals = list
	for i := range in {
		switch played := in[i].Alt.(type) {
		case *h248.Played_Signal:
			d.signal((*h248.Signal)(played), &out.Signals[i])
		case *h248.Played_List:
			list := kit.Put(&d.memory, megaco.SignalList{ID: uint16(played.Id), Signals: kit.Make[megaco.Signal](&d.memory, len(played.Signals))})
			for j := range played.Signals {
				d.signal(&played.Signals[j], &list.Signals[j])
			}
			out.Signals[i].List = list
		default:
			unknownAlternative("a signal")
		}
	}
	return out
}

func (d *decoder) signal(in *h248.Signal, s *megaco.Signal) {
	direction := in.Direction
	if direction.V == h248.Direction_BothInOTP {
		direction.V = h248.Direction_Both
	}
	s.Name, s.Parameters = d.named(signal, in.Name, in.Parameters)
	s.Stream, s.Duration = widen[uint16](in.Stream), widen[uint16](in.Duration)
	s.RequestID, s.Pause = widen[megaco.RequestID](in.Request), widen[uint16](in.Pause)
	s.Type, s.Direction = optionalItem(kit.SignalTypes, in.Type), optionalItem(kit.Directions, direction)
	s.Completion, s.KeepActive = itemsOf(&d.memory, kit.Completions, in.Completion), in.KeepActive.V
}
