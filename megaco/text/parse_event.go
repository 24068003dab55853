package text

import (
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// requestID passes "=" and a request ID.
func (p *parser) requestID() megaco.Opt[megaco.RequestID] {
	p.expect('=')
	if p.accept('*') {
		return megaco.Some(megaco.AllRequests)
	}
	return megaco.Some(megaco.RequestID(p.number(math.MaxUint32, `"*" or a request ID`)))
}

func (p *parser) events(embedded bool) *megaco.Events {
	d := kit.New[megaco.Events](&p.memory)
	if p.peek() == '=' {
		d.RequestID = p.requestID()
	} else if p.peek() == '{' {
		if at := p.pos; p.open() {
			p.expected(at, `"=" and a request ID`)
		}
	}
	for ok := d.RequestID.OK && p.mayOpen(); ok; ok = p.more() {
		e := kit.Next(&p.memory, &d.Events, 2)
		e.Name = p.item("an event")
		for ok := p.mayOpen(); ok; ok = p.more() {
			p.eventParameter(e, embedded)
		}
	}
	return d
}

// parameterName passes the name of a parameter of an event or signal. A package
// may call one "ka" or "st", so it is a keyword only if what follows suits that.
func (p *parser) parameterName() (at int, k keyword, name string) {
	at = p.pos
	name = p.name("a parameter")
	k = keywordOf(name)
	if k == notKeyword || !p.relationIsNext() {
		return at, k, name
	}
	after, suits := p.pos, false
	if p.accept('=') {
		switch k {
		case kwStream, kwDuration, kwIntersignal:
			suits = p.numberIsNext()
		case kwRequestID:
			suits = p.peek() == '*' || p.numberIsNext()
		case kwSignalType:
			suits = among(kit.SignalTypes, keywordOf(p.word())) != ""
		case kwDirection:
			suits = among(kit.Directions, keywordOf(p.word())) != ""
		case kwNotifyCompletion:
			suits = p.accept('{') && among(kit.Completions, keywordOf(p.word())) != ""
		case kwDigitMap:
			suits = p.peek() != '[' && p.peek() != '"'
		}
	}
	p.pos = after
	if !suits {
		k = notKeyword
	}
	return at, k, name
}

func (p *parser) eventParameter(e *megaco.Event, embedded bool) {
	switch at, k, name := p.parameterName(); k {
	case kwStream:
		p.once(at, e.Stream.OK)
		e.Stream = p.uint16("a stream ID")
	case kwKeepActive:
		e.KeepActive = true
	case kwResetEvents:
		e.ResetEvents = true
	case kwDigitMap:
		p.once(at, e.DigitMap != nil)
		e.DigitMap = p.digitMap()
		if e.DigitMap.Name != "" && e.DigitMap.Body != "" {
			p.fail(at, "an event can name a digit map or give one, not both")
		}
	case kwEmbed:
		e.Embed = p.embed(e.Embed, !embedded)
	case kwImmediateNotify, kwNeverNotify, kwRegulatedNotify:
		p.once(at, e.Notify != "")
		e.Notify = among(kit.NotifyBehaviours, k)
		for ok := k == kwRegulatedNotify && p.mayOpen(); ok; ok = p.more() {
			if at, k := p.keyword(); k != kwEmbed {
				p.expected(at, "Embed")
			}
			e.Regulated = p.embed(e.Regulated, true)
		}
	default:
		p.parameter(kit.Next(&p.memory, &e.Parameters, 1), p.memory.Lower(name))
	}
}

// embed adds to e, since signals and events may come in an Embed each.
func (p *parser) embed(e *megaco.Embed, withEvents bool) *megaco.Embed {
	for ok := p.open(); ok; ok = p.more() {
		if e == nil {
			e = kit.New[megaco.Embed](&p.memory)
		}
		switch at, k := p.keyword(); {
		case k == kwSignals:
			p.once(at, e.Signals != nil)
			e.Signals = p.signals()
		case !withEvents:
			p.expected(at, "Signals, which is all that an embedded event can embed")
		case k == kwEvents:
			p.once(at, e.Events != nil)
			e.Events = p.events(true)
		default:
			p.expected(at, "Signals or Events")
		}
	}
	return e
}

func (p *parser) occurrences(room []megaco.Occurrence, timed bool) (list []megaco.Occurrence) {
	for ok := p.mayOpen(); ok; ok = p.more() {
		o := kit.Next(&p.memory, &room, 1)
		list = room
		if at := p.pos; timed && kit.IsDigit(p.peek()) {
			switch word := p.word(); {
			case kit.IsTimestamp(word):
				o.Time = p.timestamp(word)
				p.expect(':')
			case p.peek() == ':':
				p.expected(at, "a time stamp as yyyymmddThhmmssss")
			default:
				p.pos = at
			}
		}
		o.Name = p.item("an event")
		for ok := p.mayOpen(); ok; ok = p.more() {
			if at, k, name := p.parameterName(); k == kwStream {
				p.once(at, o.Stream.OK)
				o.Stream = p.uint16("a stream ID")
			} else {
				p.parameter(kit.Next(&p.memory, &o.Parameters, 1), p.memory.Lower(name))
			}
		}
	}
	return list
}

func (p *parser) digitMap() *megaco.DigitMap {
	d := kit.New[megaco.DigitMap](&p.memory)
	// Erlang/OTP leaves out the "=" before the value of an event's digit map.
	if p.peek() != '{' {
		p.expect('=')
		if p.peek() != '{' {
			d.Name = p.name(`the name of a digit map, or "{"`)
		}
	}
	if !p.accept('{') {
		return d
	}
	for {
		at := p.pos
		letter := p.word()
		if len(letter) != 1 || !p.accept(':') {
			p.pos = at
			break
		}
		which := strings.IndexByte("tslz", letter[0]|0x20)
		if which < 0 {
			p.expected(at, "the timer T, S, L or Z")
		}
		timer := [...]*megaco.Opt[uint8]{&d.Start, &d.Short, &d.Long, &d.Duration}[which]
		p.once(at, timer.OK)
		*timer = megaco.Some(uint8(p.number(99, "a timer")))
		p.expect(',')
	}
	d.Body = p.digitMapBody()
	return d
}

// digitMapChars tells what a digit map's body may hold beside white space.
var digitMapChars = func() (ok [256]bool) {
	for c := range ok {
		ok[c] = kit.IsDigit(byte(c)) || kit.IsLetter(byte(c)) || strings.IndexByte("()[]|.-#*<>+", byte(c)) >= 0
	}
	return ok
}()

// digitMapBody passes the body and its "}". It keeps inner white space, but not comments.
func (p *parser) digitMapBody() string {
	src, start := p.src, p.pos
	end := start
	for p.peek() != '}' || end == start {
		from := p.pos
		for end = from; end < len(src) && digitMapChars[src[end]]; {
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

func (p *parser) signals() *megaco.Signals {
	if !p.mayOpen() {
		return kit.New[megaco.Signals](&p.memory)
	}
	d, room := kit.With[megaco.Signals, megaco.Signal](&p.memory, 1)
	d.Signals = room[:0]
	for ok := true; ok; ok = p.more() {
		s := kit.Next(&p.memory, &d.Signals, 1)
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.signal(s, item)
		case k == kwSignalList:
			s.List = kit.New[megaco.SignalList](&p.memory)
			s.List.ID = p.uint16("the ID of a signal list").V
			for ok := p.open(); ok; ok = p.more() {
				p.signal(kit.Next(&p.memory, &s.List.Signals, 2), p.item("a signal"))
			}
		default:
			p.expected(at, "SignalList, or a signal as package/name")
		}
	}
	return d
}

func (p *parser) signal(s *megaco.Signal, name string) {
	s.Name = name
	for ok := p.mayOpen(); ok; ok = p.more() {
		switch at, k, name := p.parameterName(); k {
		case kwStream:
			p.once(at, s.Stream.OK)
			s.Stream = p.uint16("a stream ID")
		case kwDuration:
			p.once(at, s.Duration.OK)
			s.Duration = p.uint16("a duration")
		case kwIntersignal:
			p.once(at, s.Pause.OK)
			s.Pause = p.uint16("a delay")
		case kwRequestID:
			p.once(at, s.RequestID.OK)
			s.RequestID = p.requestID()
		case kwKeepActive:
			s.KeepActive = true
		case kwSignalType:
			p.once(at, s.Type != "")
			p.expect('=')
			s.Type = oneOf(p, kit.SignalTypes)
		case kwDirection:
			p.once(at, s.Direction != "")
			p.expect('=')
			s.Direction = oneOf(p, kit.Directions)
		case kwNotifyCompletion:
			p.expect('=')
			for ok := p.open(); ok; ok = p.more() {
				kit.Push(&p.memory, &s.Completion, 4, oneOf(p, kit.Completions))
			}
		default:
			p.parameter(kit.Next(&p.memory, &s.Parameters, 1), p.memory.Lower(name))
		}
	}
}
