package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// levelsPerEmbed is how many levels of MaxDepth each embedding of events counts for. An embedded event
// is at least that much deeper than its parent. Only events can nest without bound, so the reader
// counts nothing else.
const levelsPerEmbed = 4

// events reads an EventsDescriptor or, inside another event, a SecondEventsDescriptor.
func (r *reader) events() *megaco.Events {
	f := r.record(eventRecord(r.embedded, recEventsDescriptor, recSecondEventsDescriptor))
	var id megaco.Opt[megaco.RequestID]
	readOptional(r, f.field[0], &id)
	n := r.list(f.field[1])
	d, list := kit.NewWithList[megaco.Events, megaco.Event](&r.memory, initialCapacity(n))
	d.RequestID = id
	d.Events = list[:0]
	for range n {
		r.event(kit.Extend(&r.memory, &d.Events, 1))
	}
	r.endList(f.field[1])
	return d
}

// event reads a RequestedEvent or a SecondRequestedEvent.
func (r *reader) event(e *megaco.Event) {
	f := r.record(eventRecord(r.embedded, recRequestedEvent, recSecondRequestedEvent))
	e.Name = r.name()
	readOptional(r, f.field[1], &e.Stream)
	if r.present(f.field[2]) {
		r.reaction(e)
	}
	e.Parameters = r.parameters(recEventParameter)
}

// reaction reads the actions to take when e occurs: a RequestedActions or a SecondRequestedActions.
func (r *reader) reaction(e *megaco.Event) {
	f := r.record(eventRecord(r.embedded, recRequestedActions, recSecondRequestedActions))
	e.KeepActive = r.optionalBool(f.field[0]).V
	if r.present(f.field[1]) {
		e.DigitMap = r.eventDigitMap()
	}

	events := omitted // the record for an embedded event has no such field
	if r.embedded == 0 {
		events = f.field[2]
	}
	signals := signalsField(r.embedded)
	e.Embed = r.embed(events, f.field[signals])
	if r.present(f.field[signals+1]) {
		r.notifyBehaviour(e)
	}
	e.ResetEvents = r.null(f.field[signals+2])
}

// notifyBehaviour reads when e is to be reported. Only the regulated behaviour has content other than NULL.
func (r *reader) notifyBehaviour(e *megaco.Event) {
	alt := r.choice()
	e.Notify = kit.NotifyBehaviours[r.indexOf(alt.offset, notifyChoices, alt.name)]
	if e.Notify != megaco.NotifyRegulated {
		r.null(alt.content)
		return
	}
	f := r.record(recRegulatedEmbeddedDescriptor)
	e.Regulated = r.embed(f.field[0], f.field[1])
}

// embed reads two optional fields: the events and the signals that an event embeds. It returns nil if
// both are absent.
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
	return kit.NewCopy(&r.memory, e)
}

func (r *reader) observedEvents() *megaco.ObservedEvents {
	r.record(recObservedEventsDescriptor)
	id := megaco.RequestID(r.uint32())
	n := r.list(copied)
	d, list := kit.NewWithList[megaco.ObservedEvents, megaco.Occurrence](&r.memory, initialCapacity(n))
	d.RequestID = id
	d.Events = list[:0]
	for range n {
		r.occurrence(recObservedEvent, kit.Extend(&r.memory, &d.Events, 1))
	}
	r.endList(copied)
	return d
}

// eventBuffer reads an EventBufferDescriptor, which is just a list of EventSpec.
func (r *reader) eventBuffer() *megaco.EventBuffer {
	d := kit.New[megaco.EventBuffer](&r.memory)
	n := r.list(copied)
	for range n {
		r.occurrence(recEventSpec, kit.Extend(&r.memory, &d.Events, initialCapacity(n)))
	}
	r.endList(copied)
	return d
}

// occurrence reads the record s, which is an ObservedEvent or an EventSpec. An EventSpec has no field
// for the time, so that slot is omitted.
func (r *reader) occurrence(s *symbol, o *megaco.Occurrence) {
	f := r.record(s)
	o.Name = r.name()
	readOptional(r, f.field[1], &o.Stream)
	o.Parameters = r.parameters(recEventParameter)
	o.Time = r.timestamp(f.field[3])
}

// digitMap reads a DigitMapDescriptor, whose name and value are both optional.
func (r *reader) digitMap() *megaco.DigitMap {
	f := r.record(recDigitMapDescriptor)
	d := kit.New[megaco.DigitMap](&r.memory)
	if r.present(f.field[0]) {
		d.Name = r.string()
	}
	if r.present(f.field[1]) {
		r.digitMapValue(d)
	}
	return d
}

// eventDigitMap reads the digit map of an event, which is a name or a value.
func (r *reader) eventDigitMap() *megaco.DigitMap {
	d := kit.New[megaco.DigitMap](&r.memory)
	alt := r.choice()
	switch alt.name {
	case "digitMapName":
		d.Name = r.string()
	case "digitMapValue":
		r.digitMapValue(d)
	default:
		r.expected(alt.offset, "digitMapName or digitMapValue")
	}
	return d
}

// digitMapValue reads a DigitMapValue into the timers and the body of d.
func (r *reader) digitMapValue(d *megaco.DigitMap) {
	f := r.record(recDigitMapValue)
	readOptional(r, f.field[0], &d.Start)
	readOptional(r, f.field[1], &d.Short)
	readOptional(r, f.field[2], &d.Long)
	d.Body = r.string()
	readOptional(r, f.field[4], &d.Duration)
}

// signals reads a SignalsDescriptor, which is just a list. Each item is a signal or a signal list.
func (r *reader) signals() *megaco.Signals {
	n := r.list(copied)
	d, list := kit.NewWithList[megaco.Signals, megaco.Signal](&r.memory, initialCapacity(n))
	d.Signals = list[:0]
	for range n {
		s := kit.Extend(&r.memory, &d.Signals, 1)
		alt := r.choice()
		switch alt.name {
		case "signal":
			r.signal(s)
		case "seqSigList":
			s.List = r.signalList()
		default:
			r.expected(alt.offset, "signal or seqSigList")
		}
	}
	r.endList(copied)
	return d
}

// signalList reads a SeqSigList.
func (r *reader) signalList() *megaco.SignalList {
	r.record(recSeqSigList)
	list := kit.New[megaco.SignalList](&r.memory)
	list.ID = r.uint16()
	n := r.list(copied)
	for range n {
		r.signal(kit.Extend(&r.memory, &list.Signals, initialCapacity(n)))
	}
	r.endList(copied)
	return list
}

func (r *reader) signal(s *megaco.Signal) {
	f := r.record(recSignal)
	s.Name = r.name()
	readOptional(r, f.field[1], &s.Stream)
	s.Type = readEnum(r, f.field[2], signalTypeAtoms, kit.SignalTypes)
	readOptional(r, f.field[3], &s.Duration)
	s.Completion = readBits(r, f.field[4], completionAtoms, kit.Completions)
	s.KeepActive = r.optionalBool(f.field[5]).V
	s.Parameters = r.parameters(recSigParameter)
	s.Direction = readEnum(r, f.field[7], directionAtoms, kit.Directions)
	readOptional(r, f.field[8], &s.RequestID)
	readOptional(r, f.field[9], &s.Pause)
}
