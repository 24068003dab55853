package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// second picks a record, which differs within an event.
func second(embedded int, first, second *symbol) *symbol {
	if embedded > 0 {
		return second
	}
	return first
}

// events writes d within the alternative alt, unless that is nil.
func (w *writer) events(at slot, alt *symbol, d *megaco.Events) {
	f := w.recordIn(at, alt, second(w.embedded, recEventsDescriptor, recSecondEventsDescriptor), single(1, len(d.Events)))
	optional(w, f.at[0], d.RequestID)
	w.list(f.at[1], len(d.Events))
	for i := range d.Events {
		w.event(f.at[1].items(), &d.Events[i])
	}
	w.end(f.at[1])
}

func (w *writer) event(at slot, e *megaco.Event) {
	kit.CheckEvent(e, w.embedded)
	f := w.record(at, second(w.embedded, recRequestedEvent, recSecondRequestedEvent), 0)
	w.word(e.Name)
	optional(w, f.at[1], e.Stream)
	if w.present(f.at[2], kit.Reacts(e)) {
		w.reaction(f.at[2], e)
	}
	w.parameters(f.at[3], recEventParameter, e.Parameters)
}

// signalsField returns where the record of an event's actions has its signals.
// An event that is not itself embedded has a field for events before that.
func signalsField(embedded int) int {
	if embedded > 0 {
		return 2
	}
	return 3
}

func (w *writer) reaction(at slot, e *megaco.Event) {
	signals := signalsField(w.embedded)
	notify, reset := signals+1, signals+2
	is := missing(notify, e.Notify == "") | missing(reset, !e.ResetEvents)
	f := w.record(at, second(w.embedded, recRequestedActions, recSecondRequestedActions), is)
	w.onlyTrue(f.at[0], e.KeepActive)
	if w.present(f.at[1], e.DigitMap != nil) {
		w.eventDigitMap(f.at[1], e.DigitMap)
	}
	if w.embedded == 0 {
		w.embeddedEvents(f.at[2], e.Embed)
	}
	w.embeddedSignals(f.at[signals], e.Embed)
	w.since(3, e.Notify != "" || e.ResetEvents, "a notify behaviour or ResetEventsDescriptor")
	if w.present(f.at[notify], e.Notify != "") {
		w.notifyBehaviour(f.at[notify], e)
	}
	w.null(f.at[reset], e.ResetEvents)
}

func (w *writer) notifyBehaviour(at slot, e *megaco.Event) {
	at = w.choice(at, notifyChoices[kit.Index(kit.NotifyBehaviours, e.Notify)])
	if e.Notify != megaco.NotifyRegulated {
		w.atom(at, atomNull)
		return
	}
	f := w.record(at, recRegulatedEmbeddedDescriptor, 0)
	w.embeddedEvents(f.at[0], e.Regulated)
	w.embeddedSignals(f.at[1], e.Regulated)
}

func (w *writer) embeddedEvents(at slot, e *megaco.Embed) {
	if w.present(at, e != nil && e.Events != nil) {
		w.embedded++
		w.events(at, nil, e.Events)
		w.embedded--
	}
}

func (w *writer) embeddedSignals(at slot, e *megaco.Embed) {
	if w.present(at, e != nil && e.Signals != nil) {
		w.signals(at, e.Signals)
	}
}

func (w *writer) observedEvents(at slot, d *megaco.ObservedEvents) {
	f := w.record(at, recObservedEventsDescriptor, 0)
	w.integer(uint32(d.RequestID))
	w.occurrences(f.at[1], d.Events, true)
}

// occurrenceRecord returns the record of an observed event, which is timed, or of a buffered one.
func occurrenceRecord(timed bool) *symbol {
	if timed {
		return recObservedEvent
	}
	return recEventSpec
}

func (w *writer) occurrences(at slot, list []megaco.Occurrence, timed bool) {
	w.list(at, len(list))
	for i := range list {
		o := &list[i]
		kit.CheckOccurrence(o, timed)
		f := w.record(at.items(), occurrenceRecord(timed), 0)
		w.word(o.Name)
		optional(w, f.at[1], o.Stream)
		w.parameters(f.at[2], recEventParameter, o.Parameters)
		w.timestamp(f.at[3], o.Time)
	}
	w.end(at)
}

func (w *writer) digitMap(at slot, d *megaco.DigitMap) {
	kit.CheckDigitMap(d)
	f := w.recordIn(at, altDigitMapDescriptor, recDigitMapDescriptor, 0)
	if w.present(f.at[0], d.Name != "") {
		w.word(d.Name)
	}
	if w.present(f.at[1], d.Body != "") {
		w.digitMapValue(f.at[1], d)
	}
}

func (w *writer) eventDigitMap(at slot, d *megaco.DigitMap) {
	if d.Body != "" {
		w.digitMapValue(w.choice(at, altDigitMapValue), d)
		return
	}
	kit.CheckDigitMap(d)
	w.choice(at, altDigitMapName)
	w.word(d.Name)
}

func (w *writer) digitMapValue(at slot, d *megaco.DigitMap) {
	f := w.record(at, recDigitMapValue, 0)
	optional(w, f.at[0], d.Start)
	optional(w, f.at[1], d.Short)
	optional(w, f.at[2], d.Long)
	w.string(d.Body)
	w.since(2, d.Duration.OK, "the timer Z")
	optional(w, f.at[4], d.Duration)
}

func (w *writer) signals(at slot, d *megaco.Signals) {
	w.list(at, len(d.Signals))
	for i := range d.Signals {
		s := &d.Signals[i]
		kit.CheckSignal(s, false)
		if s.List == nil {
			w.signal(w.choice(at.items(), altSignal), s)
		} else {
			w.signalList(at.items(), s.List)
		}
	}
	w.end(at)
}

func (w *writer) signalList(at slot, list *megaco.SignalList) {
	f := w.recordIn(at, altSeqSigList, recSeqSigList, 0)
	w.integer(uint32(list.ID))
	w.list(f.at[1], len(list.Signals))
	for i := range list.Signals {
		kit.CheckSignal(&list.Signals[i], true)
		w.signal(f.at[1].items(), &list.Signals[i])
	}
	w.end(f.at[1])
}

func (w *writer) signal(at slot, s *megaco.Signal) {
	f := w.record(at, recSignal, missing(7, s.Direction == "")|missing(8, !s.RequestID.OK)|missing(9, !s.Pause.OK))
	w.word(s.Name)
	optional(w, f.at[1], s.Stream)
	enum(w, f.at[2], signalTypeAtoms, kit.SignalTypes, s.Type)
	optional(w, f.at[3], s.Duration)
	bits(w, f.at[4], completionAtoms, kit.Completions, s.Completion)
	w.onlyTrue(f.at[5], s.KeepActive)
	w.parameters(f.at[6], recSigParameter, s.Parameters)
	w.since(3, s.Direction != "" || s.RequestID.OK || s.Pause.OK, "a signal's direction, request ID or pause")
	enum(w, f.at[7], directionAtoms, kit.Directions, s.Direction)
	optional(w, f.at[8], s.RequestID)
	optional(w, f.at[9], s.Pause)
}
