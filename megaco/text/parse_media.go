package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (p *parser) media() *megaco.Media {
	d, room := kit.With[megaco.Media, megaco.Stream](&p.memory, 1)
	d.Streams = room[:0]
	unnumbered := -1
	for ok := p.open(); ok; ok = p.more() {
		switch at, k := p.keyword(); k {
		case kwTerminationState:
			p.once(at, d.State != nil)
			d.State = p.terminationState()
		case kwStream:
			s := kit.Next(&p.memory, &d.Streams, 1)
			s.ID = p.uint16("a stream ID")
			for ok := p.open(); ok; ok = p.more() {
				at, k := p.keyword()
				p.streamPart(s, at, k, "LocalControl, Local, Remote or Statistics")
			}
		default:
			if unnumbered < 0 {
				unnumbered = len(d.Streams)
				kit.Next(&p.memory, &d.Streams, 1)
			}
			p.streamPart(&d.Streams[unnumbered], at, k, "Stream, TerminationState, LocalControl, Local, Remote or Statistics")
		}
	}
	if len(d.Streams) == 0 {
		d.Streams = nil
	}
	return d
}

func (p *parser) streamPart(s *megaco.Stream, at int, k keyword, expected string) {
	switch k {
	case kwLocalControl:
		p.once(at, s.Control != nil)
		s.Control = p.localControl()
	case kwLocal:
		p.once(at, s.Local != nil)
		s.Local = p.sessions(p.lines())
	case kwRemote:
		p.once(at, s.Remote != nil)
		s.Remote = p.sessions(p.lines())
	case kwStatistics:
		p.once(at, s.Statistics != nil)
		s.Statistics = p.statistics()
	default:
		p.expected(at, expected)
	}
}

func (p *parser) terminationState() *megaco.TerminationState {
	s := kit.New[megaco.TerminationState](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.parameter(kit.Next(&p.memory, &s.Properties, 2), item)
		case k == kwBuffer:
			p.once(at, s.Buffer != "")
			p.expect('=')
			s.Buffer = oneOf(p, kit.Bufferings)
		case k == kwServiceStates:
			p.once(at, s.Service != "")
			p.expect('=')
			s.Service = oneOf(p, kit.ServiceStates)
		default:
			p.expected(at, "ServiceStates, Buffer, or a property as package/name")
		}
	}
	return s
}

func (p *parser) localControl() *megaco.LocalControl {
	c := kit.New[megaco.LocalControl](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.parameter(kit.Next(&p.memory, &c.Properties, 2), item)
		case k == kwMode:
			p.once(at, c.Mode != "")
			p.expect('=')
			c.Mode = oneOf(p, kit.Modes)
		case k == kwReservedValue:
			p.once(at, c.ReserveValue.OK)
			c.ReserveValue = p.onOff()
		case k == kwReservedGroup:
			p.once(at, c.ReserveGroup.OK)
			c.ReserveGroup = p.onOff()
		default:
			p.expected(at, "Mode, ReservedValue, ReservedGroup, or a property as package/name")
		}
	}
	return c
}

// lines passes SDP in braces. Within them ";" starts no comment, and "\}" is a brace.
func (p *parser) lines() []megaco.Line {
	brace := p.pos
	p.expect('{')
	start, end, escaped := p.pos, p.pos, false
	for {
		length := strings.IndexByte(p.src[end:], '}')
		if length < 0 {
			p.fail(brace, `this "{" has no closing "}"`)
		}
		end += length
		if p.src[end-1] != '\\' {
			break
		}
		end, escaped = end+1, true
	}
	p.advance(end + 1)
	body := strings.TrimRight(p.src[start:end], " \t")
	if escaped {
		p.memory.Charge(len(body))
		body = strings.ReplaceAll(body, `\}`, "}")
	}
	return p.splitLines(body)
}

func (p *parser) splitLines(body string) []megaco.Line {
	if body == "" {
		return nil
	}
	lines := kit.Make[megaco.Line](&p.memory, min(strings.Count(body, "\n")+1, 32))[:0]
	for i := 0; i < len(body); {
		if c := body[i]; c == '\n' || c == '\r' || c == ' ' || c == '\t' {
			i++
			continue
		}
		from := i
		for i < len(body) && (body[i] > '\r' || body[i] != '\r' && body[i] != '\n') {
			i++
		}
		kit.Push(&p.memory, &lines, 2, lineOf(body[from:i]))
	}
	return lines
}

func lineOf(s string) megaco.Line {
	equals := 1
	if len(s) < 2 || s[1] != '=' {
		equals = strings.IndexByte(s, '=')
	}
	if equals <= 0 {
		return megaco.Line{Value: s}
	}
	return megaco.Line{Type: s[:equals], Value: s[equals+1:]}
}

// sessions cuts lines before each "v=".
func (p *parser) sessions(lines []megaco.Line) *megaco.SDP {
	sdp, room := kit.With[megaco.SDP, megaco.Session](&p.memory, min(len(lines), 1))
	sdp.Sessions = room[:0]
	start := 0
	for i := 1; i <= len(lines); i++ {
		if i == len(lines) || lines[i].Type == "v" {
			kit.Push(&p.memory, &sdp.Sessions, 2, megaco.Session(lines[start:i:i]))
			start = i
		}
	}
	return sdp
}

func (p *parser) modem() *megaco.Modem {
	d := kit.New[megaco.Modem](&p.memory)
	if p.accept('[') {
		for ok := true; ok; ok = p.accept(',') {
			kit.Push(&p.memory, &d.Types, 2, oneOfOrExtension(p, kit.ModemTypes))
		}
		p.expect(']')
	} else {
		p.expect('=')
		kit.Push(&p.memory, &d.Types, 2, oneOfOrExtension(p, kit.ModemTypes))
	}
	for ok := p.mayOpen(); ok; ok = p.more() {
		p.parameter(kit.Next(&p.memory, &d.Properties, 1), p.item("a property"))
	}
	return d
}

func (p *parser) mux() *megaco.Mux {
	p.expect('=')
	d := kit.New[megaco.Mux](&p.memory)
	d.Type = oneOfOrExtension(p, kit.MuxTypes)
	for ok := p.open(); ok; ok = p.more() {
		kit.Push(&p.memory, &d.Terminations, 2, p.termination())
	}
	return d
}

func (p *parser) statistics() *megaco.Statistics {
	d := kit.New[megaco.Statistics](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		s := kit.Next(&p.memory, &d.Statistics, 4)
		s.Name = p.item("a statistic")
		// The grammar of version 3 prints a list without "=".
		if equals := p.accept('='); p.accept('[') {
			s.Values = p.valueList(p.value(), ']')
		} else if equals {
			s.Values = p.oneValue()
		}
	}
	return d
}

// pkg passes name-version.
func (p *parser) pkg() megaco.Package {
	at := p.pos
	word := p.word()
	hyphen := strings.LastIndexByte(word, '-')
	version, err := strconv.ParseUint(word[hyphen+1:], 10, 16)
	if hyphen <= 0 || err != nil {
		p.expected(at, "a package and its version, such as al-1")
	}
	return megaco.Package{Name: p.memory.Lower(word[:hyphen]), Version: uint16(version)}
}

func (p *parser) services() *megaco.Services {
	s := kit.New[megaco.Services](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		at := p.pos
		word := p.word()
		switch k := keywordOf(word); {
		case kit.IsTimestamp(word):
			p.once(at, s.Time != "")
			s.Time = p.timestamp(word)
		case kit.IsExtension(word):
			p.parameter(kit.Next(&p.memory, &s.Extensions, 1), word)
		case k == kwIncomplete:
			s.Incomplete = true
		case among(kit.AuditItems, k) != "":
			if s.Info == nil {
				s.Info = kit.New[megaco.Audit](&p.memory)
			}
			p.auditItem(s.Info, at, k)
		default:
			p.service(s, at, k)
		}
	}
	return s
}

// service passes the value of a keyword of Services.
func (p *parser) service(s *megaco.Services, at int, k keyword) {
	assign := func(already bool) {
		p.once(at, already)
		p.expect('=')
	}
	switch k {
	case kwMethod:
		assign(s.Method != "")
		s.Method = oneOfOrExtension(p, kit.Methods)
	case kwReason:
		assign(s.Reason != "")
		s.Reason = p.value().Text()
	case kwDelay:
		assign(s.Delay.OK)
		s.Delay = megaco.Some(p.number(math.MaxUint32, "a delay"))
	case kwVersion:
		assign(s.Version.OK)
		s.Version = megaco.Some(uint8(p.number(99, "a version")))
	case kwProfile:
		assign(s.Profile != "")
		s.Profile = p.name("a profile as name/version")
	case kwMgcID:
		assign(s.Controller != nil)
		s.Controller = kit.New[megaco.Address](&p.memory)
		p.address(s.Controller)
	case kwAddress:
		assign(s.Address != nil)
		s.Address = kit.New[megaco.Address](&p.memory)
		if p.numberIsNext() {
			s.Address.Port = megaco.Some(uint16(p.number(math.MaxUint16, "a port")))
		} else {
			p.address(s.Address)
		}
	default:
		p.expected(at, "Method, Reason, Delay, ServiceChangeAddress, Profile, MgcIdToTry, Version or a time stamp")
	}
}

func (p *parser) numberIsNext() bool {
	at := p.pos
	word := p.word()
	p.pos = at
	return kit.IsDigits(word)
}

func (p *parser) timestamp(word string) megaco.Timestamp {
	if word[8] == 't' {
		word = p.memory.Join(word[:8], "T", word[9:])
	}
	return megaco.Timestamp(word)
}
