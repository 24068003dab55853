package text

import (
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// requestID parses "=" and a RequestID.
func (p *parser) requestID() megaco.Opt[megaco.RequestID] {
	p.expect('=')
	if p.accept('*') {
		return megaco.Some(megaco.AllRequests)
	}
	return megaco.Some(megaco.RequestID(p.number(math.MaxUint32, `"*" or a request ID`)))
}

// events parses an eventsDescriptor or, if embedded is set, an embedFirst, after the keyword Events.
//
//	Events = 7 { al/on, al/of { strict = state } }
func (p *parser) events(embedded bool) *megaco.Events {
	d := kit.New[megaco.Events](&p.memory)
	if p.peek() != '=' {
		// Without a request ID the descriptor must be empty, with or without braces.
		at := p.pos
		if p.mayOpen() {
			p.expected(at, `"=" and a request ID`)
		}
		return d
	}

	d.RequestID = p.requestID()
	for ok := p.mayOpen(); ok; ok = p.more() {
		e := kit.Extend(&p.memory, &d.Events, 2)
		e.Name = p.itemName("an event")
		for ok := p.mayOpen(); ok; ok = p.more() {
			p.eventParameter(e, embedded)
		}
	}
	return d
}

// parameterName consumes the name of a parameter of an event or a signal.
//
// A package may give a parameter the name of a keyword, such as "ka" or "st". So k is a keyword only
// if what follows suits that keyword, and is notKeyword otherwise.
func (p *parser) parameterName() (at int, k keyword, name string) {
	at = p.pos
	name = p.name("a parameter")
	k = keywordOf(name)
	if k == notKeyword || !p.relationIsNext() {
		return at, k, name
	}

	// A relation follows, so this is name=value or the like. Look at the value, and then go back.
	after := p.pos
	fits := false
	if p.accept('=') {
		switch k {
		case kwStream, kwDuration, kwIntersignal:
			fits = p.numberIsNext()
		case kwRequestID:
			fits = p.peek() == '*' || p.numberIsNext()
		case kwSignalType:
			fits = enumValue(kit.SignalTypes, keywordOf(p.word())) != ""
		case kwDirection:
			fits = enumValue(kit.Directions, keywordOf(p.word())) != ""
		case kwNotifyCompletion:
			fits = p.accept('{') && enumValue(kit.Completions, keywordOf(p.word())) != ""
		case kwDigitMap:
			fits = p.peek() != '[' && p.peek() != '"'
		}
	}
	p.pos = after
	if !fits {
		k = notKeyword
	}
	return at, k, name
}

// eventParameter parses an eventParameter or, if embedded is set, a secondEventParameter.
//
//	Stream = 1
//	KeepActive
//	DigitMap = national
//	Embed { Signals { cg/dt } }
//	strict = state
func (p *parser) eventParameter(e *megaco.Event, embedded bool) {
	switch at, k, name := p.parameterName(); k {
	case kwStream:
		p.checkOnce(at, e.Stream.OK)
		e.Stream = p.uint16("a stream ID")
	case kwKeepActive:
		e.KeepActive = true
	case kwResetEvents:
		e.ResetEvents = true
	case kwDigitMap:
		p.checkOnce(at, e.DigitMap != nil)
		e.DigitMap = p.digitMap()
		if e.DigitMap.Name != "" && e.DigitMap.Body != "" {
			p.fail(at, "an event can name a digit map or give one, not both")
		}
	case kwEmbed:
		e.Embed = p.embed(e.Embed, !embedded)
	case kwImmediateNotify, kwNeverNotify, kwRegulatedNotify:
		p.checkOnce(at, e.Notify != "")
		e.Notify = enumValue(kit.NotifyBehaviours, k)
		if k == kwRegulatedNotify {
			p.notifyRegulated(e)
		}
	default:
		p.parameter(kit.Extend(&p.memory, &e.Parameters, 1), p.memory.Lower(name))
	}
}

// notifyRegulated parses the optional braces of a notifyRegulated.
//
//	RegulatedNotify { Embed { Signals { cg/bt } } }
func (p *parser) notifyRegulated(e *megaco.Event) {
	for ok := p.mayOpen(); ok; ok = p.more() {
		at, k := p.keyword()
		if k != kwEmbed {
			p.expected(at, "Embed")
		}
		e.Regulated = p.embed(e.Regulated, true)
	}
}

// embed parses the braces after the keyword Embed: an embedWithSig, embedNoSig or embedSig. Signals
// and events may each come in an Embed of their own, so it adds to e, which may be nil, and returns the result.
//
//	Embed { Signals { cg/dt }, Events = 8 { dd/ce } }
func (p *parser) embed(e *megaco.Embed, withEvents bool) *megaco.Embed {
	for ok := p.open(); ok; ok = p.more() {
		if e == nil {
			e = kit.New[megaco.Embed](&p.memory)
		}
		switch at, k := p.keyword(); {
		case k == kwSignals:
			p.checkOnce(at, e.Signals != nil)
			e.Signals = p.signals()
		case !withEvents:
			p.expected(at, "Signals, which is all that an embedded event can embed")
		case k == kwEvents:
			p.checkOnce(at, e.Events != nil)
			e.Events = p.events(true)
		default:
			p.expected(at, "Signals or Events")
		}
	}
	return e
}

// occurrences parses a list in braces, of observedEvent if timed is set, and otherwise of eventSpec.
// It appends to storage, which is empty but may have capacity. For an empty list it returns nil.
//
//	ObservedEvents = 7 { 20260301T09150210:al/of { init = false } }
//	EventBuffer { al/on, dd/d1 { Stream = 1 } }
func (p *parser) occurrences(storage []megaco.Occurrence, timed bool) (list []megaco.Occurrence) {
	for ok := p.mayOpen(); ok; ok = p.more() {
		o := kit.Extend(&p.memory, &storage, 1)
		list = storage
		if timed && kit.IsDigit(p.peek()) {
			at := p.pos
			switch word := p.word(); {
			case kit.IsTimestamp(word):
				o.Time = p.timestamp(word)
				p.expect(':')
			case p.peek() == ':':
				p.expected(at, "a time stamp as yyyymmddThhmmssss")
			default:
				p.pos = at // the name of the event begins with a digit
			}
		}

		o.Name = p.itemName("an event")
		for ok := p.mayOpen(); ok; ok = p.more() {
			if at, k, name := p.parameterName(); k == kwStream {
				p.checkOnce(at, o.Stream.OK)
				o.Stream = p.uint16("a stream ID")
			} else {
				p.parameter(kit.Extend(&p.memory, &o.Parameters, 1), p.memory.Lower(name))
			}
		}
	}
	return list
}

// digitMap parses a digitMapDescriptor or an eventDM, after the keyword DigitMap.
//
//	DigitMap = national
//	DigitMap = { T:10, (0 | [1-7]xxx) }
//	DigitMap = national { (0 | [1-7]xxx) }
func (p *parser) digitMap() *megaco.DigitMap {
	d := kit.New[megaco.DigitMap](&p.memory)
	// Erlang/OTP leaves out the "=" before the value of an event's digit map.
	if p.peek() != '{' {
		p.expect('=')
		if p.peek() != '{' {
			d.Name = p.name(`the name of a digit map, or "{"`)
		}
	}
	if p.accept('{') {
		p.digitMapTimers(d)
		d.Body = p.digitMapBody()
	}
	return d
}

// digitMapTimers parses the timers that begin a digitMapValue, such as "T:10, S:2,", in any order.
func (p *parser) digitMapTimers(d *megaco.DigitMap) {
	for {
		at := p.pos
		letter := p.word()
		if len(letter) != 1 || !p.accept(':') {
			p.pos = at
			return
		}

		which := strings.IndexByte("tslz", letter[0]|kit.CaseBit)
		if which < 0 {
			p.expected(at, "the timer T, S, L or Z")
		}
		timer := [...]*megaco.Opt[uint8]{&d.Start, &d.Short, &d.Long, &d.Duration}[which]
		p.checkOnce(at, timer.OK)
		*timer = megaco.Some(uint8(p.number(kit.MaxTwoDigits, "a timer")))
		p.expect(',')
	}
}

// digitMapChars marks the characters that the body of a digit map may hold, apart from white space.
var digitMapChars = func() (ok [256]bool) {
	for c := range ok {
		ok[c] = kit.IsDigit(byte(c)) || kit.IsLetter(byte(c)) || strings.IndexByte("()[]|.-#*<>+", byte(c)) >= 0
	}
	return ok
}()

// digitMapBody parses a digitMap and the "}" after it. It checks the characters, but not their
// structure. The result keeps inner white space, and has no comments.
func (p *parser) digitMapBody() string {
	src, start := p.src, p.pos
	end := start
	for p.peek() != '}' || end == start {
		from := p.pos
		end = from
		for end < len(src) && digitMapChars[src[end]] {
			end++
		}
		if end == from {
			p.expected(from, `the digits, letters and brackets of a digit map, and then "}"`)
		}
		p.advance(end)
	}
	p.advance(p.pos + 1)

	before, rest, commented := strings.Cut(src[start:end], ";")
	if !commented {
		return before
	}

	// Each comment runs to the end of its line. More of the body follows it, so that line end exists.
	var body strings.Builder
	p.memory.Charge(end - start)
	body.Grow(end - start)
	body.WriteString(before)
	for commented {
		before, rest, commented = strings.Cut(rest[strings.IndexAny(rest, "\r\n"):], ";")
		body.WriteString(before)
	}
	return body.String()
}

// signals parses a signalsDescriptor, after its keyword.
//
//	Signals { cg/dt, SignalList = 1 { dg/d1, dg/d2 } }
func (p *parser) signals() *megaco.Signals {
	if !p.mayOpen() {
		return kit.New[megaco.Signals](&p.memory)
	}
	d, storage := kit.NewWithList[megaco.Signals, megaco.Signal](&p.memory, 1)
	d.Signals = storage[:0]
	for ok := true; ok; ok = p.more() {
		s := kit.Extend(&p.memory, &d.Signals, 1)
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.signal(s, item)
		case k == kwSignalList:
			s.List = kit.New[megaco.SignalList](&p.memory)
			s.List.ID = p.uint16("the ID of a signal list").V
			for ok := p.open(); ok; ok = p.more() {
				p.signal(kit.Extend(&p.memory, &s.List.Signals, 2), p.itemName("a signal"))
			}
		default:
			p.expected(at, "SignalList, or a signal as package/name")
		}
	}
	return d
}

// signal parses a signalRequest, after its name.
//
//	al/ri { Duration = 100, NotifyCompletion = { TimeOut }, freq = 25 }
func (p *parser) signal(s *megaco.Signal, name string) {
	s.Name = name
	for ok := p.mayOpen(); ok; ok = p.more() {
		switch at, k, name := p.parameterName(); k {
		case kwStream:
			p.checkOnce(at, s.Stream.OK)
			s.Stream = p.uint16("a stream ID")
		case kwDuration:
			p.checkOnce(at, s.Duration.OK)
			s.Duration = p.uint16("a duration")
		case kwIntersignal:
			p.checkOnce(at, s.Pause.OK)
			s.Pause = p.uint16("a delay")
		case kwRequestID:
			p.checkOnce(at, s.RequestID.OK)
			s.RequestID = p.requestID()
		case kwKeepActive:
			s.KeepActive = true
		case kwSignalType:
			p.checkOnce(at, s.Type != "")
			p.expect('=')
			s.Type = parseEnum(p, kit.SignalTypes)
		case kwDirection:
			p.checkOnce(at, s.Direction != "")
			p.expect('=')
			s.Direction = parseEnum(p, kit.Directions)
		case kwNotifyCompletion:
			p.expect('=')
			for ok := p.open(); ok; ok = p.more() {
				kit.Append(&p.memory, &s.Completion, 4, parseEnum(p, kit.Completions))
			}
		default:
			p.parameter(kit.Extend(&p.memory, &s.Parameters, 1), p.memory.Lower(name))
		}
	}
}
