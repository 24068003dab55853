package text

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"net/netip"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// message parses a megacoMessage, which must be the whole input.
//
//	MEGACO/3 [192.0.2.1]:2944
//	Transaction = 1 { Context = - { Modify = line/1 } }
func (p *parser) message(m *megaco.Message) {
	p.src = strings.TrimPrefix(p.src, kit.ByteOrderMark)
	if strings.HasSuffix(p.src, "\x00") {
		p.src = strings.TrimRight(p.src, "\x00")
	}
	p.advance(0)
	if p.peek()|kit.CaseBit == 'a' { // "Authentication" or "AU"; otherwise "MEGACO" or "!" is next
		m.Auth = p.auth()
	}
	if !p.acceptText("!/") && !p.acceptText("megaco/") {
		p.expected(p.pos, `"MEGACO/" or "!/"`)
	}
	at := p.pos
	m.Version = int(p.number(kit.MaxTwoDigits, "a version"))
	if m.Version == 0 {
		p.expected(at, "a version from 1 to 99")
	}
	p.address(&m.From)

	// The body is one errorDescriptor, or one or more transactions.
	for p.pos < len(p.src) || m.Transactions == nil {
		at, k := p.keyword()
		if k == kwError && m.Transactions == nil {
			m.Error = p.error()
			if p.pos < len(p.src) {
				p.expected(p.pos, "the end of the message")
			}
			return
		}
		p.transaction(&m.Transactions, at, k)
	}
}

// acceptText consumes lower, in any letter case, if it is next, and reports whether it did. It does not
// skip the white space after it.
func (p *parser) acceptText(lower string) bool {
	rest := p.src[p.pos:]
	if len(rest) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if c := rest[i]; c != lower[i] && (!kit.IsUpper(c) || c|kit.CaseBit != lower[i]) {
			return false
		}
	}
	p.pos += len(lower)
	return true
}

// auth parses an authenticationHeader.
//
//	Authentication = 0x00000001:0x00000002:0x0123456789ABCDEF01234567
func (p *parser) auth() *megaco.Auth {
	if at, k := p.keyword(); k != kwAuthentication {
		p.expected(at, `"MEGACO/" or "!/"`)
	}
	p.expect('=')
	spi := p.hex("0x", 4, 4)
	p.expect(':')
	sequence := p.hex("0x", 4, 4)
	p.expect(':')
	a := kit.New[megaco.Auth](&p.memory)
	a.SPI = binary.BigEndian.Uint32(spi)
	a.Sequence = binary.BigEndian.Uint32(sequence)
	a.Data = p.hex("0x", kit.MinAuthData, kit.MaxAuthData)
	return a
}

// hex consumes prefix and then hex digits, which must make least to most octets. An odd number of
// digits gets a leading zero.
func (p *parser) hex(prefix string, least, most int) []byte {
	at := p.pos
	prefixed := p.acceptText(prefix)
	digits := p.word()
	if prefixed && len(digits) >= 2*least && len(digits) <= 2*most {
		if len(digits)%2 == 1 {
			digits = p.memory.Join("0", digits)
		}
		octets := kit.Make[byte](&p.memory, len(digits)/2)
		if _, err := hex.Decode(octets, []byte(digits)); err == nil {
			return octets
		}
	}

	want := fmt.Sprint(2 * least)
	if most > least {
		want += fmt.Sprint(" to ", 2*most)
	}
	if prefix != "" {
		want = prefix + " and " + want
	}
	p.expected(at, want+" hex digits")
	return nil
}

// address parses an mId.
//
//	[192.0.2.1]:2944
//	<mg.example.net>:2944
//	MTP { 0A1B }
//	rack1/mg2
func (p *parser) address(a *megaco.Address) {
	switch p.peek() {
	case '[':
		at := p.pos + 1
		a.IP = p.parseIP(p.enclosed(']'))
		if !a.IP.IsValid() {
			p.expected(at, "an IPv4 or IPv6 address")
		}
	case '<':
		at := p.pos + 1
		a.Domain = p.enclosed('>')
		if !kit.IsWord(a.Domain) {
			p.expected(at, "a domain name")
		}
	default:
		name := p.name("an address, such as [192.0.2.1]:2944, <mg.example.net> or a device name")
		if keywordOf(name) == kwMTP && p.accept('{') {
			a.MTP = p.hex("", kit.MinMTP, kit.MaxMTP)
			p.expect('}')
		} else {
			a.Device = name
		}
		return
	}
	if p.accept(':') {
		a.Port = megaco.Some(uint16(p.number(math.MaxUint16, "a port")))
	}
}

// enclosed consumes the opening bracket that is next, and everything up to closer. It returns the text between them.
func (p *parser) enclosed(closer byte) string {
	start := p.pos + 1
	length := strings.IndexByte(p.src[start:], closer)
	if length < 0 {
		p.fail(p.pos, fmt.Sprintf(`this "%c" has no closing "%c"`, p.peek(), closer))
	}
	p.advance(start + length + 1)
	return p.src[start : start+length]
}

// parseIP parses an IPv4 or IPv6 address, and returns the zero Addr if s is neither. Unlike
// netip.ParseAddr, it accepts leading zeros, as in 192.000.002.001, and refuses a zone.
func (p *parser) parseIP(s string) netip.Addr {
	colon := strings.LastIndexByte(s, ':')
	if colon < 0 {
		return parseIPv4(s)
	}
	if tail := parseIPv4(s[colon+1:]); tail.IsValid() {
		// The address ends in an IPv4 address. Write that again without leading zeros.
		var buf [len("255.255.255.255")]byte
		s = p.memory.Join(s[:colon+1], p.memory.CopyBytes(tail.AppendTo(buf[:0])))
	}
	if strings.IndexByte(s, '%') >= 0 {
		return netip.Addr{}
	}
	ip, _ := netip.ParseAddr(s) // which is not valid after an error
	return ip
}

// parseIPv4 parses an IPv4address, and returns the zero Addr if s is not one.
func parseIPv4(s string) netip.Addr {
	var octets [4]byte
	field, digits, n := 0, 0, 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == '.' && digits > 0 && field < 3:
			field++
			digits, n = 0, 0
		case kit.IsDigit(c) && digits < 3 && n*10+int(c-'0') <= 255:
			digits++
			n = n*10 + int(c-'0')
			octets[field] = byte(n)
		default:
			return netip.Addr{}
		}
	}
	if field < 3 || digits == 0 {
		return netip.Addr{}
	}
	return netip.AddrFrom4(octets)
}

// transaction parses the rest of the transaction that begins with k. It appends the transaction to
// list as soon as it has the ID, so that after a syntax error the caller of Unmarshal knows which
// transaction to refuse.
//
//	Transaction = 1 { Context = - { Modify = line/1 } }
//	Reply = 1 { Context = - }
//	Pending = 1 { }
//	TransactionResponseAck { 1, 3-5 }
//	Segment = 1/2/END
func (p *parser) transaction(list *megaco.Transactions, at int, k keyword) {
	switch k {
	case kwTransaction:
		t := kit.NewTransaction[megaco.Request](&p.memory)
		t.ID = p.transactionID()
		p.memory.AddTransaction(list, t)
		for ok := p.mustOpen(); ok; ok = p.more() {
			if at, k := p.keyword(); k != kwContext {
				p.expected(at, "Context")
			}
			p.action(&t.Actions, false)
		}
	case kwReply:
		t := kit.NewTransaction[megaco.Reply](&p.memory)
		t.ID = p.transactionID()
		p.memory.AddTransaction(list, t)
		p.reply(t)
	case kwPending:
		t := kit.New[megaco.Pending](&p.memory)
		t.ID = p.transactionID()
		p.memory.AddTransaction(list, t)
		p.expect('{')
		p.expect('}')
	case kwAck:
		t := kit.New[megaco.Ack](&p.memory)
		p.memory.AddTransaction(list, t)
		for ok := p.mustOpen(); ok; ok = p.more() {
			r := kit.Extend(&p.memory, &t.Ranges, 2)
			r.First = p.number(math.MaxUint32, "a transaction ID")
			if p.accept('-') {
				r.Last = megaco.Some(p.number(math.MaxUint32, "a transaction ID"))
			}
		}
	case kwSegment:
		t := kit.New[megaco.SegmentReply](&p.memory)
		t.ID = p.transactionID()
		p.memory.AddTransaction(list, t)
		p.expect('/')
		t.Segment, t.LastSegment = p.segment()
	default:
		p.expected(at, "Transaction, Reply, Pending, TransactionResponseAck or Segment")
	}
}

// transactionID parses "=" and a TransactionID.
func (p *parser) transactionID() uint32 {
	p.expect('=')
	if p.peek() == '{' {
		return 0 // as Erlang/OTP reads "T={"
	}
	return p.number(math.MaxUint32, "a transaction ID")
}

// segment parses a segmentNumber and the optional "/END" after it. It cannot read END as a word,
// because the next transaction may follow without a space.
func (p *parser) segment() (number uint16, last bool) {
	number = uint16(p.number(math.MaxUint16, "a segment number"))
	last = p.accept('/')
	if last {
		if !p.acceptText("&") && !p.acceptText("end") {
			p.expected(p.pos, `END or "&"`)
		}
		p.advance(p.pos)
	}
	return number, last
}

// reply parses a transactionReply, after its ID.
//
//	Reply = 1/2/END { ImmAckRequired, Context = 7 { Add = rtp/1 } }
//	Reply = 1 { Error = 500 { } }
func (p *parser) reply(t *megaco.Reply) {
	t.Segment.OK = p.accept('/')
	if t.Segment.OK {
		t.Segment.V, t.LastSegment = p.segment()
	}
	for ok := p.mustOpen(); ok; ok = p.more() {
		switch at, k := p.keyword(); {
		case t.Error != nil: // nothing may follow an error
			p.expected(at, `"}" after the error`)
		case k == kwContext:
			p.action(&t.Actions, true)
		case k == kwImmAckRequired:
			t.AckRequired = true
			if p.peek() != ',' && t.Actions == nil {
				p.expected(p.pos, `","`)
			}
		case t.Actions != nil:
			p.expected(at, "Context")
		case k == kwError:
			t.Error = p.error()
		default:
			p.expected(at, "Context, Error or ImmAckRequired")
		}
	}
}

// error parses an errorDescriptor, after its keyword. The braces may be left out.
//
//	Error = 430 { "Unknown termination" }
func (p *parser) error() *megaco.Error {
	e := kit.New[megaco.Error](&p.memory)
	e.Code = p.uint16("an error code").V
	if p.accept('{') {
		if p.peek() == '"' {
			e.Text = p.quoted().Text()
		} else if p.peek() != '}' {
			p.expected(p.pos, `a quoted string or "}"`)
		}
		p.expect('}')
	}
	return e
}
