package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// eventRecord returns the record to use for events: outer at the top level, and inner inside another
// event. The names of the inner records begin with "Second".
func eventRecord(embedded int, outer, inner *symbol) *symbol {
	if embedded > 0 {
		return inner
	}
	return outer
}

// events writes an EventsDescriptor or a SecondEventsDescriptor. It goes inside the alternative alt,
// unless that is nil.
func (w *writer) events(at slot, alt *symbol, d *megaco.Events) {
	s := eventRecord(w.embedded, recEventsDescriptor, recSecondEventsDescriptor)
	f := w.recordIn(at, alt, s, single(1, len(d.Events)))
	writeOptional(w, f.field[0], d.RequestID)
	w.list(f.field[1], len(d.Events))
	for i := range d.Events {
		w.event(f.field[1].items(), &d.Events[i])
	}
	w.endList(f.field[1])
}

// event writes a RequestedEvent or a SecondRequestedEvent.
func (w *writer) event(at slot, e *megaco.Event) {
	kit.CheckEvent(e, w.embedded)
	f := w.record(at, eventRecord(w.embedded, recRequestedEvent, recSecondRequestedEvent), 0)
	w.word(e.Name)
	writeOptional(w, f.field[1], e.Stream)
	if w.present(f.field[2], kit.HasReaction(e)) {
		w.reaction(f.field[2], e)
	}
	w.parameters(f.field[3], recEventParameter, e.Parameters)
}

// signalsField returns the index of the field for signals, in the record of an event's actions. A
// RequestedActions has a field for embedded events before it, and a SecondRequestedActions does not.
func signalsField(embedded int) int {
	if embedded > 0 {
		return 2
	}
	return 3
}

// reaction writes the actions to take when e occurs: a RequestedActions or a SecondRequestedActions.
func (w *writer) reaction(at slot, e *megaco.Event) {
	signals := signalsField(w.embedded)
	notify, reset := signals+1, signals+2
	facts := missing(notify, e.Notify == "") | missing(reset, !e.ResetEvents)
	f := w.record(at, eventRecord(w.embedded, recRequestedActions, recSecondRequestedActions), facts)
	w.trueOrAbsent(f.field[0], e.KeepActive)
	if w.present(f.field[1], e.DigitMap != nil) {
		w.eventDigitMap(f.field[1], e.DigitMap)
	}
	if w.embedded == 0 {
		w.embeddedEvents(f.field[2], e.Embed)
	}
	w.embeddedSignals(f.field[signals], e.Embed)
	w.requireVersion(3, e.Notify != "" || e.ResetEvents, "a notify behaviour or ResetEventsDescriptor")
	if w.present(f.field[notify], e.Notify != "") {
		w.notifyBehaviour(f.field[notify], e)
	}
	w.null(f.field[reset], e.ResetEvents)
}

// notifyBehaviour writes when e is to be reported. Only the regulated behaviour has content other than NULL.
func (w *writer) notifyBehaviour(at slot, e *megaco.Event) {
	at = w.choice(at, notifyChoices[kit.Index(kit.NotifyBehaviours, e.Notify)])
	if e.Notify != megaco.NotifyRegulated {
		w.atom(at, atomNull)
		return
	}
	f := w.record(at, recRegulatedEmbeddedDescriptor, 0)
	w.embeddedEvents(f.field[0], e.Regulated)
	w.embeddedSignals(f.field[1], e.Regulated)
}

// embeddedEvents writes the optional field for the events of e, which may be nil.
func (w *writer) embeddedEvents(at slot, e *megaco.Embed) {
	if w.present(at, e != nil && e.Events != nil) {
		w.embedded++
		w.events(at, nil, e.Events)
		w.embedded--
	}
}

// embeddedSignals writes the optional field for the signals of e, which may be nil.
func (w *writer) embeddedSignals(at slot, e *megaco.Embed) {
	if w.present(at, e != nil && e.Signals != nil) {
		w.signals(at, e.Signals)
	}
}

func (w *writer) observedEvents(at slot, d *megaco.ObservedEvents) {
	f := w.record(at, recObservedEventsDescriptor, 0)
	w.integer(uint32(d.RequestID))
	w.occurrences(f.field[1], d.Events, true)
}

// occurrenceRecord returns the record of an observed event, which is timed, or of a buffered one.
func occurrenceRecord(timed bool) *symbol {
	if timed {
		return recObservedEvent
	}
	return recEventSpec
}

// occurrences writes a list of ObservedEvent if timed is set, and otherwise a list of EventSpec.
func (w *writer) occurrences(at slot, list []megaco.Occurrence, timed bool) {
	w.list(at, len(list))
	for i := range list {
		o := &list[i]
		kit.CheckOccurrence(o, timed)
		f := w.record(at.items(), occurrenceRecord(timed), 0)
		w.word(o.Name)
		writeOptional(w, f.field[1], o.Stream)
		w.parameters(f.field[2], recEventParameter, o.Parameters)
		w.timestamp(f.field[3], o.Time)
	}
	w.endList(at)
}

// digitMap writes a DigitMapDescriptor, whose name and value are both optional.
func (w *writer) digitMap(at slot, d *megaco.DigitMap) {
	kit.CheckDigitMap(d)
	f := w.recordIn(at, altDigitMapDescriptor, recDigitMapDescriptor, 0)
	if w.present(f.field[0], d.Name != "") {
		w.word(d.Name)
	}
	if w.present(f.field[1], d.Body != "") {
		w.digitMapValue(f.field[1], d)
	}
}

// eventDigitMap writes the digit map of an event, which is a name or a value.
func (w *writer) eventDigitMap(at slot, d *megaco.DigitMap) {
	if d.Body != "" {
		w.digitMapValue(w.choice(at, altDigitMapValue), d)
		return
	}
	kit.CheckDigitMap(d)
	w.choice(at, altDigitMapName)
	w.word(d.Name)
}

// digitMapValue writes the timers and the body of d as a DigitMapValue.
func (w *writer) digitMapValue(at slot, d *megaco.DigitMap) {
	f := w.record(at, recDigitMapValue, 0)
	writeOptional(w, f.field[0], d.Start)
	writeOptional(w, f.field[1], d.Short)
	writeOptional(w, f.field[2], d.Long)
	w.string(d.Body)
	w.requireVersion(2, d.Duration.OK, "the timer Z")
	writeOptional(w, f.field[4], d.Duration)
}

// signals writes a SignalsDescriptor, which is just a list. Each item is a signal or a signal list.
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
	w.endList(at)
}

// signalList writes a SeqSigList inside its alternative.
func (w *writer) signalList(at slot, list *megaco.SignalList) {
	f := w.recordIn(at, altSeqSigList, recSeqSigList, 0)
	w.integer(uint32(list.ID))
	w.list(f.field[1], len(list.Signals))
	for i := range list.Signals {
		kit.CheckSignal(&list.Signals[i], true)
		w.signal(f.field[1].items(), &list.Signals[i])
	}
	w.endList(f.field[1])
}

func (w *writer) signal(at slot, s *megaco.Signal) {
	facts := missing(7, s.Direction == "") | missing(8, !s.RequestID.OK) | missing(9, !s.Pause.OK)
	f := w.record(at, recSignal, facts)
	w.word(s.Name)
	writeOptional(w, f.field[1], s.Stream)
	writeEnum(w, f.field[2], signalTypeAtoms, kit.SignalTypes, s.Type)
	writeOptional(w, f.field[3], s.Duration)
	writeBits(w, f.field[4], completionAtoms, kit.Completions, s.Completion)
	w.trueOrAbsent(f.field[5], s.KeepActive)
	w.parameters(f.field[6], recSigParameter, s.Parameters)
	w.requireVersion(3, s.Direction != "" || s.RequestID.OK || s.Pause.OK, "a signal's direction, request ID or pause")
	writeEnum(w, f.field[7], directionAtoms, kit.Directions, s.Direction)
	writeOptional(w, f.field[8], s.RequestID)
	writeOptional(w, f.field[9], s.Pause)
}
