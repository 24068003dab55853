package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// media parses a mediaDescriptor, after its keyword. Stream parameters that are outside any Stream
// belong to one stream without an ID.
//
//	Media { Stream = 1 { LocalControl { Mode = SendOnly } } }
//	Media { TerminationState { Buffer = OFF }, LocalControl { Mode = SendOnly } }
func (p *parser) media() *megaco.Media {
	d, storage := kit.NewWithList[megaco.Media, megaco.Stream](&p.memory, 1)
	d.Streams = storage[:0]
	unnumbered := -1 // the index of the stream that has no ID, once there is one
	for ok := p.open(); ok; ok = p.more() {
		switch at, k := p.keyword(); k {
		case kwTerminationState:
			p.checkOnce(at, d.State != nil)
			d.State = p.terminationState()
		case kwStream:
			s := kit.Extend(&p.memory, &d.Streams, 1)
			s.ID = p.uint16("a stream ID")
			for ok := p.open(); ok; ok = p.more() {
				at, k := p.keyword()
				p.streamParameter(s, at, k, "LocalControl, Local, Remote or Statistics")
			}
		default:
			if unnumbered < 0 {
				unnumbered = len(d.Streams)
				kit.Extend(&p.memory, &d.Streams, 1)
			}
			p.streamParameter(&d.Streams[unnumbered], at, k, "Stream, TerminationState, LocalControl, Local, Remote or Statistics")
		}
	}
	if len(d.Streams) == 0 {
		d.Streams = nil // as every decoder gives an absent list
	}
	return d
}

// streamParameter parses the rest of the streamParm that begins with k. expected lists the keywords that
// are allowed here, for the error.
func (p *parser) streamParameter(s *megaco.Stream, at int, k keyword, expected string) {
	switch k {
	case kwLocalControl:
		p.checkOnce(at, s.Control != nil)
		s.Control = p.localControl()
	case kwLocal:
		p.checkOnce(at, s.Local != nil)
		s.Local = p.sessions(p.sdpLines())
	case kwRemote:
		p.checkOnce(at, s.Remote != nil)
		s.Remote = p.sessions(p.sdpLines())
	case kwStatistics:
		p.checkOnce(at, s.Statistics != nil)
		s.Statistics = p.statistics()
	default:
		p.expected(at, expected)
	}
}

// terminationState parses a terminationStateDescriptor, after its keyword.
//
//	TerminationState { ServiceStates = InService, Buffer = LockStep, tdmc/ec = on }
func (p *parser) terminationState() *megaco.TerminationState {
	s := kit.New[megaco.TerminationState](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.parameter(kit.Extend(&p.memory, &s.Properties, 2), item)
		case k == kwBuffer:
			p.checkOnce(at, s.Buffer != "")
			p.expect('=')
			s.Buffer = parseEnum(p, kit.Bufferings)
		case k == kwServiceStates:
			p.checkOnce(at, s.Service != "")
			p.expect('=')
			s.Service = parseEnum(p, kit.ServiceStates)
		default:
			p.expected(at, "ServiceStates, Buffer, or a property as package/name")
		}
	}
	return s
}

// localControl parses a localControlDescriptor, after its keyword.
//
//	LocalControl { Mode = SendReceive, ReservedValue = ON, nt/jit = 40 }
func (p *parser) localControl() *megaco.LocalControl {
	c := kit.New[megaco.LocalControl](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		switch at, k, item := p.itemOrKeyword(); {
		case item != "":
			p.parameter(kit.Extend(&p.memory, &c.Properties, 2), item)
		case k == kwMode:
			p.checkOnce(at, c.Mode != "")
			p.expect('=')
			c.Mode = parseEnum(p, kit.Modes)
		case k == kwReservedValue:
			p.checkOnce(at, c.ReserveValue.OK)
			c.ReserveValue = p.onOff()
		case k == kwReservedGroup:
			p.checkOnce(at, c.ReserveGroup.OK)
			c.ReserveGroup = p.onOff()
		default:
			p.expected(at, "Mode, ReservedValue, ReservedGroup, or a property as package/name")
		}
	}
	return c
}

// sdpLines parses the braces of a localDescriptor or a remoteDescriptor, and returns the lines of SDP in
// them. Inside SDP, ";" does not start a comment, and "\}" stands for a brace.
func (p *parser) sdpLines() []megaco.Line {
	brace := p.pos
	p.expect('{')

	// Find the first "}" that is not escaped.
	start, end := p.pos, p.pos
	escaped := false
	for {
		length := strings.IndexByte(p.src[end:], '}')
		if length < 0 {
			p.fail(brace, `this "{" has no closing "}"`)
		}
		end += length
		if p.src[end-1] != '\\' {
			break
		}
		end++
		escaped = true
	}
	p.advance(end + 1)

	body := strings.TrimRight(p.src[start:end], " \t")
	if escaped {
		p.memory.Charge(len(body))
		body = strings.ReplaceAll(body, `\}`, "}")
	}
	return p.splitLines(body)
}

// splitLines splits SDP into lines. It drops indentation and blank lines.
func (p *parser) splitLines(body string) []megaco.Line {
	if body == "" {
		return nil
	}
	const maxInitialLines = 32 // so that a long run of blank lines does not reserve much memory
	lines := kit.Make[megaco.Line](&p.memory, min(strings.Count(body, "\n")+1, maxInitialLines))[:0]
	for i := 0; i < len(body); {
		if c := body[i]; c == '\n' || c == '\r' || c == ' ' || c == '\t' {
			i++
			continue
		}
		from := i
		// The first comparison decides for nearly every character.
		for i < len(body) && (body[i] > '\r' || body[i] != '\r' && body[i] != '\n') {
			i++
		}
		kit.Append(&p.memory, &lines, 2, parseLine(body[from:i]))
	}
	return lines
}

// parseLine splits a line of SDP at its "=". A line without a type is all value.
func parseLine(s string) megaco.Line {
	equals := 1 // the type is nearly always one letter
	if len(s) < 2 || s[1] != '=' {
		equals = strings.IndexByte(s, '=')
	}
	if equals <= 0 {
		return megaco.Line{Value: s}
	}
	return megaco.Line{Type: s[:equals], Value: s[equals+1:]}
}

// sessions groups lines into session descriptions. Each "v=" line begins a new one.
func (p *parser) sessions(lines []megaco.Line) *megaco.SDP {
	sdp, storage := kit.NewWithList[megaco.SDP, megaco.Session](&p.memory, min(len(lines), 1))
	sdp.Sessions = storage[:0]
	start := 0
	for i := 1; i <= len(lines); i++ {
		if i == len(lines) || lines[i].Type == "v" {
			kit.Append(&p.memory, &sdp.Sessions, 2, megaco.Session(lines[start:i:i]))
			start = i
		}
	}
	return sdp
}

// modem parses a modemDescriptor, after its keyword.
//
//	Modem = V18
//	Modem [V18, V22] { nt/jit = 40 }
func (p *parser) modem() *megaco.Modem {
	d := kit.New[megaco.Modem](&p.memory)
	if p.accept('[') {
		for ok := true; ok; ok = p.accept(',') {
			kit.Append(&p.memory, &d.Types, 2, parseEnumOrExtension(p, kit.ModemTypes))
		}
		p.expect(']')
	} else {
		p.expect('=')
		kit.Append(&p.memory, &d.Types, 2, parseEnumOrExtension(p, kit.ModemTypes))
	}
	for ok := p.mayOpen(); ok; ok = p.more() {
		p.parameter(kit.Extend(&p.memory, &d.Properties, 1), p.itemName("a property"))
	}
	return d
}

// mux parses a muxDescriptor, after its keyword.
//
//	Mux = H221 { ds/1, ds/2 }
func (p *parser) mux() *megaco.Mux {
	p.expect('=')
	d := kit.New[megaco.Mux](&p.memory)
	d.Type = parseEnumOrExtension(p, kit.MuxTypes)
	for ok := p.open(); ok; ok = p.more() {
		kit.Append(&p.memory, &d.Terminations, 2, p.termination())
	}
	return d
}

// statistics parses a statisticsDescriptor, after its keyword.
//
//	Statistics { nt/dur, rtp/ps = 1245, nt/os [1, 2] }
func (p *parser) statistics() *megaco.Statistics {
	d := kit.New[megaco.Statistics](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		s := kit.Extend(&p.memory, &d.Statistics, 4)
		s.Name = p.itemName("a statistic")
		// The grammar of version 3 prints a list without "=".
		hasEquals := p.accept('=')
		if p.accept('[') {
			s.Values = p.valueList(p.value(), ']')
		} else if hasEquals {
			s.Values = p.oneValue()
		}
	}
	return d
}

// packageItem parses a packagesItem, such as "al-1".
func (p *parser) packageItem() megaco.Package {
	at := p.pos
	word := p.word()
	hyphen := strings.LastIndexByte(word, '-')
	version, err := strconv.ParseUint(word[hyphen+1:], 10, 16)
	if hyphen <= 0 || err != nil {
		p.expected(at, "a package and its version, such as al-1")
	}
	return megaco.Package{Name: p.memory.Lower(word[:hyphen]), Version: uint16(version)}
}

// services parses a serviceChangeDescriptor or a serviceChangeReplyDescriptor, after the keyword Services.
//
//	Services { Method = Restart, Reason = "901", Version = 3, 20260301T09150210 }
func (p *parser) services() *megaco.Services {
	s := kit.New[megaco.Services](&p.memory)
	for ok := p.open(); ok; ok = p.more() {
		at := p.pos
		word := p.word()
		switch k := keywordOf(word); {
		case kit.IsTimestamp(word):
			p.checkOnce(at, s.Time != "")
			s.Time = p.timestamp(word)
		case kit.IsExtension(word):
			p.parameter(kit.Extend(&p.memory, &s.Extensions, 1), word)
		case k == kwIncomplete:
			s.Incomplete = true
		case enumValue(kit.AuditItems, k) != "":
			if s.Info == nil {
				s.Info = kit.New[megaco.Audit](&p.memory)
			}
			p.auditItem(s.Info, at, k)
		default:
			p.serviceParameter(s, at, k)
		}
	}
	return s
}

// serviceParameter parses the rest of a serviceChangeParm of the form keyword=value.
func (p *parser) serviceParameter(s *megaco.Services, at int, k keyword) {
	assign := func(already bool) {
		p.checkOnce(at, already)
		p.expect('=')
	}
	switch k {
	case kwMethod:
		assign(s.Method != "")
		s.Method = parseEnumOrExtension(p, kit.Methods)
	case kwReason:
		assign(s.Reason != "")
		s.Reason = p.value().Text()
	case kwDelay:
		assign(s.Delay.OK)
		s.Delay = megaco.Some(p.number(math.MaxUint32, "a delay"))
	case kwVersion:
		assign(s.Version.OK)
		s.Version = megaco.Some(uint8(p.number(kit.MaxTwoDigits, "a version")))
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

// numberIsNext reports whether the next word is all digits. It consumes nothing.
func (p *parser) numberIsNext() bool {
	at := p.pos
	word := p.word()
	p.pos = at
	return kit.IsDigits(word)
}

// timestamp returns a TimeStamp that has been read and checked, with its "T" in upper case.
func (p *parser) timestamp(word string) megaco.Timestamp {
	const separator = len("yyyymmdd")
	if word[separator] == 't' {
		word = p.memory.Join(word[:separator], "T", word[separator+1:])
	}
	return megaco.Timestamp(word)
}
