package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// second picks the name of a record, which differs within an event.
func second(embedded int, first, second string) string {
	if embedded > 0 {
		return second
	}
	return first
}

func (w *writer) events(d *megaco.Events) {
	w.record(second(w.embedded, "EventsDescriptor", "SecondEventsDescriptor"), 2)
	optional(w, d.RequestID)
	w.list(len(d.Events))
	for i := range d.Events {
		e := &d.Events[i]
		kit.CheckEvent(e, w.embedded)
		w.record(second(w.embedded, "RequestedEvent", "SecondRequestedEvent"), 4)
		w.word(e.Name)
		if optional(w, e.Stream); w.present(kit.Reacts(e)) {
			w.reaction(e)
		}
		w.parameters("EventParameter", e.Parameters)
	}
	w.end()
}

func (w *writer) reaction(e *megaco.Event) {
	if w.embedded > 0 {
		w.grown("SecondRequestedActions", 3, 3, 5)
	} else {
		w.grown("RequestedActions", 4, 4, 6)
	}
	w.onlyTrue(e.KeepActive)
	switch m := e.DigitMap; {
	case !w.present(m != nil):
	case m.Body != "":
		w.choice("digitMapValue")
		w.digitMapValue(m)
	default:
		kit.CheckDigitMap(m)
		w.choice("digitMapName")
		w.word(m.Name)
	}
	w.embed(e.Embed, w.embedded == 0)
	if !w.since(3, e.Notify != "" || e.ResetEvents, "a notify behaviour or ResetEventsDescriptor") {
		return
	}
	if w.present(e.Notify != "") {
		w.choice(notifyAtoms[kit.Index(kit.NotifyBehaviours, e.Notify)])
		if e.Notify == megaco.NotifyRegulated {
			w.record("RegulatedEmbeddedDescriptor", 2)
			w.embed(e.Regulated, true)
		} else {
			w.atom(null)
		}
	}
	w.null(e.ResetEvents)
}

// embed writes the field for signals, after one for events if the record has that.
func (w *writer) embed(e *megaco.Embed, withEvents bool) {
	if withEvents && w.present(e != nil && e.Events != nil) {
		w.embedded++
		w.events(e.Events)
		w.embedded--
	}
	if w.present(e != nil && e.Signals != nil) {
		w.signals(e.Signals)
	}
}

func (w *writer) observedEvents(d *megaco.ObservedEvents) {
	w.record("ObservedEventsDescriptor", 2)
	w.integer(uint32(d.RequestID))
	w.occurrences(d.Events, true)
}

func (w *writer) occurrences(list []megaco.Occurrence, timed bool) {
	w.list(len(list))
	for i := range list {
		o := &list[i]
		if kit.CheckOccurrence(o, timed); timed {
			w.record("ObservedEvent", 4)
		} else {
			w.record("EventSpec", 3)
		}
		w.word(o.Name)
		optional(w, o.Stream)
		if w.parameters("EventParameter", o.Parameters); timed {
			w.timestamp(o.Time)
		}
	}
	w.end()
}

func (w *writer) digitMapValue(d *megaco.DigitMap) {
	w.grown("DigitMapValue", 4, 5, 5)
	optional(w, d.Start)
	optional(w, d.Short)
	optional(w, d.Long)
	w.string(d.Body)
	if w.since(2, d.Duration.OK, "the timer Z") {
		optional(w, d.Duration)
	}
}

func (w *writer) signals(d *megaco.Signals) {
	w.list(len(d.Signals))
	for i := range d.Signals {
		s := &d.Signals[i]
		if kit.CheckSignal(s, false); s.List == nil {
			w.choice("signal")
			w.signal(s)
			continue
		}
		w.choice("seqSigList")
		w.record("SeqSigList", 2)
		w.integer(uint32(s.List.ID))
		w.list(len(s.List.Signals))
		for j := range s.List.Signals {
			kit.CheckSignal(&s.List.Signals[j], true)
			w.signal(&s.List.Signals[j])
		}
		w.end()
	}
	w.end()
}

func (w *writer) signal(s *megaco.Signal) {
	w.grown("Signal", 7, 7, 10)
	w.word(s.Name)
	optional(w, s.Stream)
	enum(w, signalTypeAtoms, kit.SignalTypes, s.Type)
	optional(w, s.Duration)
	bits(w, completionAtoms, kit.Completions, s.Completion)
	w.onlyTrue(s.KeepActive)
	w.parameters("SigParameter", s.Parameters)
	if w.since(3, s.Direction != "" || s.RequestID.OK || s.Pause.OK, "a signal's direction, request ID or pause") {
		enum(w, directionAtoms, kit.Directions, s.Direction)
		optional(w, s.RequestID)
		optional(w, s.Pause)
	}
}
