package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// levelsPerEmbed is how much deeper an embedded event lies than its parent, at
// the least. Nothing else can nest without end.
const levelsPerEmbed = 4

func (r *reader) events() *megaco.Events {
	f := r.record(second(r.embedded, recEventsDescriptor, recSecondEventsDescriptor))
	var id megaco.Opt[megaco.RequestID]
	number(r, f.at[0], &id)
	n := r.list(f.at[1])
	d, list := kit.With[megaco.Events, megaco.Event](&r.memory, initialCapacity(n))
	d.RequestID = id
	d.Events = list[:0]
	for range n {
		r.event(kit.Next(&r.memory, &d.Events, 1))
	}
	r.end(f.at[1])
	return d
}

func (r *reader) event(e *megaco.Event) {
	f := r.record(second(r.embedded, recRequestedEvent, recSecondRequestedEvent))
	e.Name = r.name()
	number(r, f.at[1], &e.Stream)
	if r.present(f.at[2]) {
		r.reaction(e)
	}
	e.Parameters = r.parameters(recEventParameter)
}

func (r *reader) reaction(e *megaco.Event) {
	f := r.record(second(r.embedded, recRequestedActions, recSecondRequestedActions))
	e.KeepActive = r.boolean(f.at[0]).V
	if r.present(f.at[1]) {
		e.DigitMap = r.eventDigitMap()
	}
	events := omitted
	if r.embedded == 0 {
		events = f.at[2]
	}
	signals := signalsField(r.embedded)
	e.Embed = r.embed(events, f.at[signals])
	if r.present(f.at[signals+1]) {
		r.notifyBehaviour(e)
	}
	e.ResetEvents = r.null(f.at[signals+2])
}

func (r *reader) notifyBehaviour(e *megaco.Event) {
	alt := r.choice()
	e.Notify = kit.NotifyBehaviours[r.indexOf(alt.at, notifyChoices, alt.name)]
	if e.Notify != megaco.NotifyRegulated {
		r.null(alt.content)
		return
	}
	f := r.record(recRegulatedEmbeddedDescriptor)
	e.Regulated = r.embed(f.at[0], f.at[1])
}

func (r *reader) embed(events, signals slot) *megaco.Embed {
	var e megaco.Embed
	if r.present(events) {
		r.embedded++
		if r.embedded*levelsPerEmbed > r.maxDepth {
			kit.Abort(kit.TooDeep(r.maxDepth))
		}
		e.Events = r.events()
		r.embedded--
	}
	if r.present(signals) {
		e.Signals = r.signals()
	}
	if e == (megaco.Embed{}) {
		return nil
	}
	return kit.Put(&r.memory, e)
}

func (r *reader) observedEvents() *megaco.ObservedEvents {
	r.record(recObservedEventsDescriptor)
	id := megaco.RequestID(r.uint32())
	n := r.list(copied)
	d, list := kit.With[megaco.ObservedEvents, megaco.Occurrence](&r.memory, initialCapacity(n))
	d.RequestID = id
	d.Events = list[:0]
	for range n {
		r.occurrence(recObservedEvent, kit.Next(&r.memory, &d.Events, 1))
	}
	r.end(copied)
	return d
}

func (r *reader) eventBuffer() *megaco.EventBuffer {
	d := kit.New[megaco.EventBuffer](&r.memory)
	n := r.list(copied)
	for range n {
		r.occurrence(recEventSpec, kit.Next(&r.memory, &d.Events, initialCapacity(n)))
	}
	r.end(copied)
	return d
}

// occurrence reads an ObservedEvent, or an EventSpec, which lacks the time.
func (r *reader) occurrence(s *symbol, o *megaco.Occurrence) {
	f := r.record(s)
	o.Name = r.name()
	number(r, f.at[1], &o.Stream)
	o.Parameters = r.parameters(recEventParameter)
	o.Time = r.timestamp(f.at[3])
}

func (r *reader) digitMap() *megaco.DigitMap {
	f := r.record(recDigitMapDescriptor)
	d := kit.New[megaco.DigitMap](&r.memory)
	if r.present(f.at[0]) {
		d.Name = r.string()
	}
	if r.present(f.at[1]) {
		r.digitMapValue(d)
	}
	return d
}

func (r *reader) eventDigitMap() *megaco.DigitMap {
	d := kit.New[megaco.DigitMap](&r.memory)
	alt := r.choice()
	switch alt.name {
	case "digitMapName":
		d.Name = r.string()
	case "digitMapValue":
		r.digitMapValue(d)
	default:
		r.expected(alt.at, "digitMapName or digitMapValue")
	}
	return d
}

func (r *reader) digitMapValue(d *megaco.DigitMap) {
	f := r.record(recDigitMapValue)
	number(r, f.at[0], &d.Start)
	number(r, f.at[1], &d.Short)
	number(r, f.at[2], &d.Long)
	d.Body = r.string()
	number(r, f.at[4], &d.Duration)
}

func (r *reader) signals() *megaco.Signals {
	n := r.list(copied)
	d, list := kit.With[megaco.Signals, megaco.Signal](&r.memory, initialCapacity(n))
	d.Signals = list[:0]
	for range n {
		s := kit.Next(&r.memory, &d.Signals, 1)
		alt := r.choice()
		switch alt.name {
		case "signal":
			r.signal(s)
		case "seqSigList":
			s.List = r.signalList()
		default:
			r.expected(alt.at, "signal or seqSigList")
		}
	}
	r.end(copied)
	return d
}

func (r *reader) signalList() *megaco.SignalList {
	r.record(recSeqSigList)
	list := kit.New[megaco.SignalList](&r.memory)
	list.ID = r.uint16()
	n := r.list(copied)
	for range n {
		r.signal(kit.Next(&r.memory, &list.Signals, initialCapacity(n)))
	}
	r.end(copied)
	return list
}

func (r *reader) signal(s *megaco.Signal) {
	f := r.record(recSignal)
	s.Name = r.name()
	number(r, f.at[1], &s.Stream)
	s.Type = item(r, f.at[2], signalTypeAtoms, kit.SignalTypes)
	number(r, f.at[3], &s.Duration)
	s.Completion = items(r, f.at[4], completionAtoms, kit.Completions)
	s.KeepActive = r.boolean(f.at[5]).V
	s.Parameters = r.parameters(recSigParameter)
	s.Direction = item(r, f.at[7], directionAtoms, kit.Directions)
	number(r, f.at[8], &s.RequestID)
	number(r, f.at[9], &s.Pause)
}
