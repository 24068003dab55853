package binary

import (
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// events maps an Events descriptor. An empty one may have no request ID.
func (d *decoder) events(in *h248.Events) *megaco.Events {
	out, list := kit.NewWithList[megaco.Events, megaco.Event](&d.memory, len(in.Events))
	out.RequestID = toModel[megaco.RequestID](in.Request)
	out.Events = list
	for i := range in.Events {
		d.event(&in.Events[i], &out.Events[i])
	}
	return out
}

// embeddedEvents maps the events that an event embeds. Their type is that of other events without the
// field for embedded events, so each is converted to that type first.
func (d *decoder) embeddedEvents(in *h248.EmbeddedEvents) *megaco.Events {
	out, list := kit.NewWithList[megaco.Events, megaco.Event](&d.memory, len(in.Events))
	out.RequestID = toModel[megaco.RequestID](in.Request)
	out.Events = list
	for i, embedded := range in.Events {
		ev := h248.Event{Name: embedded.Name, Stream: embedded.Stream, Parameters: embedded.Parameters}
		if r := embedded.Reaction; r != nil {
			ev.Reaction = &h248.Reaction{
				KeepActive: r.KeepActive,
				DigitMap:   r.DigitMap,
				Signals:    r.Signals,
				Notify:     r.Notify,
				Reset:      r.Reset,
			}
		}
		d.event(&ev, &out.Events[i])
	}
	return out
}

// event maps a requested event, with the actions to take when it occurs.
func (d *decoder) event(in *h248.Event, e *megaco.Event) {
	e.Name, e.Parameters = d.eventOrSignal(event, in.Name, in.Parameters)
	e.Stream = toModel[uint16](in.Stream)
	r := in.Reaction
	if r == nil {
		return
	}

	e.KeepActive = r.KeepActive.V
	e.ResetEvents = r.Reset.OK
	e.Embed = d.embed(r.Events, r.Signals)
	if r.DigitMap != nil {
		switch m := r.DigitMap.Alt.(type) {
		case *h248.EventDigitMap_Name:
			e.DigitMap = kit.NewCopy(&d.memory, megaco.DigitMap{Name: d.digitMapName(h248.ShortName(*m))})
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
			e.Notify = megaco.NotifyRegulated
			e.Regulated = d.embed(notify.Events, notify.Signals)
		default:
			abortUnknownAlternative("a notify behaviour")
		}
	}
}

// embed maps the descriptors that an event embeds. It returns nil if there are none.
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
	out := kit.NewCopy(&d.memory, megaco.EventBuffer{Events: kit.Make[megaco.Occurrence](&d.memory, len(in))})
	for i := range in {
		o := &out.Events[i]
		o.Name, o.Parameters = d.eventOrSignal(event, in[i].Name, in[i].Parameters)
		o.Stream = toModel[uint16](in[i].Stream)
	}
	return out
}

func (d *decoder) observedEvents(in *h248.ObservedEvents) *megaco.ObservedEvents {
	out, list := kit.NewWithList[megaco.ObservedEvents, megaco.Occurrence](&d.memory, len(in.Events))
	out.RequestID = megaco.RequestID(in.Request)
	out.Events = list
	for i := range in.Events {
		ev, o := &in.Events[i], &out.Events[i]
		o.Name, o.Parameters = d.eventOrSignal(event, ev.Name, ev.Parameters)
		o.Stream = toModel[uint16](ev.Stream)
		o.Time = d.timestamp(ev.Time)
	}
	return out
}

// digitMap maps a DigitMap descriptor, whose name and value are both optional.
func (d *decoder) digitMap(in *h248.DigitMap) *megaco.DigitMap {
	out := kit.New[megaco.DigitMap](&d.memory)
	if in.Name.OK {
		out.Name = d.digitMapName(in.Name.V)
	}
	if v := in.Value; v != nil {
		out.Body = d.memory.CopyString(v.Body)
		out.Duration = toModel[uint8](v.Duration)
		out.Start = toModel[uint8](v.Start)
		out.Short = toModel[uint8](v.Short)
		out.Long = toModel[uint8](v.Long)
	}
	return out
}

// signals maps a Signals descriptor. Each item is a signal or a signal list.
func (d *decoder) signals(in h248.Signals) *megaco.Signals {
	out, list := kit.NewWithList[megaco.Signals, megaco.Signal](&d.memory, len(in))
	out.Signals = list
	for i := range in {
		switch played := in[i].Alt.(type) {
		case *h248.Played_Signal:
			d.signal((*h248.Signal)(played), &out.Signals[i])
		case *h248.Played_List:
			out.Signals[i].List = d.signalList(played)
		default:
			abortUnknownAlternative("a signal")
		}
	}
	return out
}

func (d *decoder) signalList(in *h248.Played_List) *megaco.SignalList {
	signals := kit.Make[megaco.Signal](&d.memory, len(in.Signals))
	out := kit.NewCopy(&d.memory, megaco.SignalList{ID: uint16(in.Id), Signals: signals})
	for i := range in.Signals {
		d.signal(&in.Signals[i], &signals[i])
	}
	return out
}

func (d *decoder) signal(in *h248.Signal, s *megaco.Signal) {
	direction := in.Direction
	if direction.V == h248.Direction_BothInOTP { // OTP numbers "both" as 3, and the standard as 2
		direction.V = h248.Direction_Both
	}
	s.Name, s.Parameters = d.eventOrSignal(signal, in.Name, in.Parameters)
	s.Stream = toModel[uint16](in.Stream)
	s.Duration = toModel[uint16](in.Duration)
	s.RequestID = toModel[megaco.RequestID](in.Request)
	s.Pause = toModel[uint16](in.Pause)
	s.Type = optionalEnumValue(kit.SignalTypes, in.Type)
	s.Direction = optionalEnumValue(kit.Directions, direction)
	s.Completion = enumSet(&d.memory, kit.Completions, in.Completion)
	s.KeepActive = in.KeepActive.V
}
