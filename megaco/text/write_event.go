package text

import (
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// requestID writes a RequestID, which is a number or "*".
func (w *writer) requestID(id megaco.RequestID) {
	if id == megaco.AllRequests {
		w.char('*')
	} else {
		w.number(uint32(id))
	}
}

// events writes an eventsDescriptor, or an embedFirst.
func (w *writer) events(d *megaco.Events) {
	w.item(kwEvents)
	if !d.RequestID.OK {
		if len(d.Events) > 0 {
			kit.Abortf("the events from %s on need a request ID", d.Events[0].Name)
		}
		return
	}
	w.equals()
	w.requestID(d.RequestID.V)
	w.open()
	for i := range d.Events {
		w.event(&d.Events[i])
	}
	w.close()
}

// event writes a requestedEvent, or a secondRequestedEvent.
func (w *writer) event(e *megaco.Event) {
	kit.CheckEvent(e, w.embedded)
	w.next()
	w.itemName(e.Name)
	if !e.Stream.OK && len(e.Parameters) == 0 && !kit.HasReaction(e) {
		return
	}
	w.open()
	w.uint16(kwStream, e.Stream)
	w.parameters(e.Parameters)
	w.flag(kwKeepActive, e.KeepActive)
	if e.DigitMap != nil {
		w.digitMap(e.DigitMap, true)
	}
	if e.Embed != nil {
		w.embed(e.Embed)
	}
	if e.Notify != "" {
		w.next()
		enum(w, kit.NotifyBehaviours, e.Notify)
	}
	if e.Regulated != nil {
		w.open()
		w.embed(e.Regulated)
		w.close()
	}
	w.flag(kwResetEvents, e.ResetEvents)
	w.close()
}

// embed writes the keyword Embed and its braces. Signals come before events, as the grammar requires.
func (w *writer) embed(e *megaco.Embed) {
	w.item(kwEmbed)
	w.open()
	if e.Signals != nil {
		w.signals(e.Signals)
	}
	if e.Events != nil {
		w.embedded++
		w.events(e.Events)
		w.embedded--
	}
	w.close()
}

// occurrences writes a list in braces, of observedEvent if timed is set, and otherwise of eventSpec.
func (w *writer) occurrences(list []megaco.Occurrence, timed bool) {
	w.open()
	for i := range list {
		o := &list[i]
		kit.CheckOccurrence(o, timed)
		w.next()
		if o.Time != "" {
			w.timestamp(o.Time)
			w.char(':')
		}
		w.itemName(o.Name)
		if o.Stream.OK || len(o.Parameters) > 0 {
			w.open()
			w.uint16(kwStream, o.Stream)
			w.parameters(o.Parameters)
			w.close()
		}
	}
	w.close()
}

// digitMap writes a digitMapDescriptor or, if inEvent is set, an eventDM.
func (w *writer) digitMap(d *megaco.DigitMap, inEvent bool) {
	kit.CheckDigitMap(d)
	w.item(kwDigitMap)
	if d.Name != "" || !inEvent || !w.otp { // OTP has no "=" before the value of an event's digit map
		w.equals()
	}
	if d.Name != "" || d.Body == "" {
		w.word(d.Name, "digit map name")
	}
	if d.Body == "" {
		return
	}
	w.open()
	for i, timer := range [...]megaco.Opt[uint8]{d.Start, d.Short, d.Long, d.Duration} {
		if timer.OK {
			w.next()
			w.b = append(w.b, "TSLZ"[i], ':')
			w.twoDigits(timer.V, "timer")
		}
	}
	checkDigitMapBody(d.Body)
	w.next()
	w.b = append(w.b, d.Body...)
	w.close()
}

// checkDigitMapBody aborts if body has a character that the parser would refuse, or is only white space.
func checkDigitMapBody(body string) {
	for i := range len(body) {
		c := body[i]
		if digitMapChars[c] {
			continue
		}
		isSpace := strings.IndexByte(" \t\r\n", c) >= 0
		if !isSpace || i == 0 && strings.TrimSpace(body) == "" {
			kit.Abortf("the digit map %q cannot hold %q in text", body, c)
		}
	}
}

// signals writes a signalsDescriptor. An empty one has braces before version 3, except in the style OTP.
func (w *writer) signals(d *megaco.Signals) {
	w.item(kwSignals)
	if len(d.Signals) == 0 {
		if w.version < 3 && !w.otp {
			w.styled(" { }", "{}") // version 3 dropped the braces
		}
		return
	}
	w.signalsInBraces(d.Signals, false)
}

// signalsInBraces writes the items of a signalsDescriptor or, if inList is set, of a signalList.
func (w *writer) signalsInBraces(list []megaco.Signal, inList bool) {
	w.open()
	for i := range list {
		s := &list[i]
		kit.CheckSignal(s, inList)
		if s.List != nil {
			w.uint16(kwSignalList, megaco.Some(s.List.ID))
			w.signalsInBraces(s.List.Signals, true)
		} else {
			w.signal(s)
		}
	}
	w.close()
}

// signal writes a signalRequest.
func (w *writer) signal(s *megaco.Signal) {
	w.next()
	w.itemName(s.Name)
	hasParameters := s.Stream.OK || s.Type != "" || s.Duration.OK || len(s.Completion) > 0 || s.KeepActive ||
		len(s.Parameters) > 0 || s.Direction != "" || s.RequestID.OK || s.Pause.OK
	if !hasParameters {
		return
	}

	w.open()
	w.uint16(kwStream, s.Stream)
	enumItem(w, kwSignalType, kit.SignalTypes, s.Type)
	w.uint16(kwDuration, s.Duration)
	if len(s.Completion) > 0 {
		w.assign(kwNotifyCompletion)
		w.open()
		for _, c := range s.Completion {
			w.next()
			enum(w, kit.Completions, c)
		}
		w.close()
	}
	w.flag(kwKeepActive, s.KeepActive)
	w.parameters(s.Parameters)
	enumItem(w, kwDirection, kit.Directions, s.Direction)
	if s.RequestID.OK {
		w.assign(kwRequestID)
		w.requestID(s.RequestID.V)
	}
	w.uint16(kwIntersignal, s.Pause)
	w.close()
}
