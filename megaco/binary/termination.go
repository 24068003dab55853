package binary

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A numericID is a termination ID as binary has it, in a form that can be a map's key.
type numericID struct {
	octets    [8]byte
	length    uint8
	wildcards string // an octet each
}

// The bits of a wildcard field (H.248.1 A.1).
const (
	wildcardAll      = 0x80 // or else CHOOSE
	wildcardBelowToo = 0x40 // the levels below are wild as well
	wildcardPosition = 0x3f // of the highest wild bit, from 0 at the right
)

// An ID with no entry in the dictionary has three levels of eight bits.
const (
	levels    = 3
	levelBits = 8
	levelText = levels*(levelBits+1) - 1 // the length of such an ID without wildcards
)

var rootID = numericID{octets: [8]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}, length: 8}

func (d *Dictionary) terminationID(name megaco.TerminationID) numericID {
	if len(d.terminations) > 0 {
		if id, ok := d.terminations[kit.Lower(string(name))]; ok {
			return id
		}
	}
	if id, ok := parseLevels(string(name)); ok {
		return id
	}
	if name.Is(megaco.Root) {
		return rootID
	}
	id, ok := parseNumericID(string(name))
	if !ok {
		undefined("termination ID", string(name),
			"give its octets under terminations in a dictionary, or spell it as 0x20000001 or 00000001/00000000/00000010")
	}
	return id
}

func (e *encoder) termination(name megaco.TerminationID, out *h248.Termination) {
	start := len(e.octets)
	if len(e.dictionary.terminations) == 0 {
		if a, b, c, ok := parseFullLevels(string(name)); ok {
			e.octets = append(e.octets, a, b, c)
			out.Id = e.octets[start : start+levels : start+levels]
			return
		}
	}
	id := e.dictionary.terminationID(name)
	e.octets = append(e.octets, id.octets[:id.length]...)
	out.Id = e.octets[start:]
	out.Wildcards = e.wildcards.take(e.round, len(id.wildcards))
	for i := range out.Wildcards {
		out.Wildcards[i][0] = id.wildcards[i]
	}
}

func (d *decoder) termination(t *h248.Termination) megaco.TerminationID {
	if len(t.Id) != levels || len(t.Wildcards) > 0 || len(d.dictionary.terminationNames) > 0 {
		return d.anyTermination(t)
	}
	text := (*[levelText]byte)(d.memory.BeginText(levelText)[:levelText])
	putLevels(text, t.Id[0], t.Id[1], t.Id[2])
	return megaco.TerminationID(d.memory.EndText(text[:]))
}

// anyTermination is termination for an ID of any length, with wildcards, or in the dictionary.
func (d *decoder) anyTermination(t *h248.Termination) megaco.TerminationID {
	id := numericID{length: uint8(len(t.Id))}
	copy(id.octets[:], t.Id)
	if len(t.Wildcards) > 0 {
		fields := d.memory.BeginText(len(t.Wildcards))
		for _, w := range t.Wildcards {
			fields = append(fields, w[0])
		}
		id.wildcards = d.memory.EndText(fields)
	}
	if len(d.dictionary.terminationNames) > 0 {
		if name, ok := d.dictionary.terminationNames[id]; ok {
			return name
		}
	}
	var room [levelText + 1]byte
	switch {
	case id.length == levels && len(id.wildcards) <= levels:
		text := id.appendLevels(room[:0])
		if id.wildcards == "" {
			return megaco.TerminationID(d.memory.Keep(text))
		}
		const readingBack = 64 // bytes, at most
		d.memory.Charge(readingBack)
		// Many wildcard fields have no such spelling, which shows when it is read back.
		if again, ok := parseLevels(string(text)); ok && again == id {
			return megaco.TerminationID(d.memory.Keep(text))
		}
	case id == rootID && d.otp:
		return "root"
	case id == rootID:
		return megaco.Root
	}
	spelling := room[:0]
	if id.wildcards != "" {
		spelling = kit.Make[byte](&d.memory, len(room)+len("/$5c")*len(id.wildcards))[:0]
	}
	return megaco.TerminationID(d.memory.Keep(id.appendNumeric(spelling)))
}

// Eight binary digits are turned into an octet, and back, as one 64-bit word.
const (
	eightZeros = 0x3030303030303030
	lowBits    = 0x0101010101010101
	spread     = 0x8040201008040201
)

func digitsOf(octet byte) uint64 { return uint64(octet)*spread>>7&lowBits | eightZeros }

func octetOf(digits uint64) byte { return byte(digits & lowBits * spread >> 56) }

// strayBits is zero if word is eight binary digits.
func strayBits(word uint64) uint64 { return word&^lowBits ^ eightZeros }

// putLevels spells an ID without wildcards.
func putLevels(text *[levelText]byte, a, b, c byte) {
	binary.LittleEndian.PutUint64(text[:], digitsOf(a))
	text[levelBits] = '/'
	binary.LittleEndian.PutUint64(text[levelBits+1:], digitsOf(b))
	text[2*levelBits+1] = '/'
	binary.LittleEndian.PutUint64(text[2*levelBits+2:], digitsOf(c))
}

// parseFullLevels is the reverse of putLevels.
func parseFullLevels(s string) (a, b, c byte, ok bool) {
	if len(s) != levelText || s[levelBits] != '/' || s[2*levelBits+1] != '/' {
		return 0, 0, 0, false
	}
	first, second, third := kit.Word(s), kit.Word(s[levelBits+1:]), kit.Word(s[2*levelBits+2:])
	return octetOf(first), octetOf(second), octetOf(third), strayBits(first)|strayBits(second)|strayBits(third) == 0
}

// parseLevels reads three levels, of which each may end in a wildcard.
func parseLevels(s string) (id numericID, ok bool) {
	id.length = levels
	for level := range levels {
		if level > 0 {
			s, ok = strings.CutPrefix(s, "/")
			if !ok {
				return id, false
			}
		}
		if len(s) >= levelBits && strayBits(kit.Word(s)) == 0 {
			id.octets[level] = octetOf(kit.Word(s))
			s = s[levelBits:]
			continue
		}
		bits := 0
		for ; bits < len(s) && bits < levelBits-1 && s[bits]&^1 == '0'; bits++ {
			id.octets[level] |= s[bits] & 1 << (levelBits - 1 - bits)
		}
		if bits == len(s) || s[bits] != '*' && s[bits] != '$' {
			return id, false
		}
		field := byte((levels-level)*levelBits - 1 - bits)
		if s[bits] == '*' {
			field |= wildcardAll
		}
		s = s[bits+1:]
		if s == "" && level < levels-1 {
			id.wildcards += string([]byte{field | wildcardBelowToo})
			return id, true
		}
		id.wildcards += string([]byte{field})
	}
	return id, s == ""
}

func (id *numericID) appendLevels(b []byte) []byte {
	wildcards := id.wildcards
	for level, octet := range id.octets[:levels] {
		if level > 0 {
			b = append(b, '/')
		}
		b = binary.LittleEndian.AppendUint64(b, digitsOf(octet))
		if wildcards == "" || int(wildcards[0]&wildcardPosition)/levelBits != levels-1-level {
			continue
		}
		field := wildcards[0]
		wildcards = wildcards[1:]
		b = append(b[:len(b)-1-int(field&wildcardPosition)%levelBits], wildcardChar(field))
		if field&wildcardBelowToo != 0 {
			break
		}
	}
	return b
}

func wildcardChar(field byte) byte {
	if field&wildcardAll != 0 {
		return '*'
	}
	return '$'
}

func parseNumericID(s string) (id numericID, ok bool) {
	parts := strings.Split(kit.Lower(s), "/")
	digits, ok := strings.CutPrefix(parts[0], "0x")
	octets, err := hex.DecodeString(digits)
	if !ok || err != nil || len(octets) == 0 || len(octets) > len(id.octets) {
		return id, false
	}
	id.length = uint8(copy(id.octets[:], octets))
	var fields []byte
	for _, part := range parts[1:] {
		if len(part) != 3 {
			return id, false
		}
		fields, err = hex.AppendDecode(fields, []byte(part[1:]))
		if err != nil || part[0] != wildcardChar(fields[len(fields)-1]) {
			return id, false
		}
	}
	id.wildcards = string(fields)
	return id, true
}

func (id *numericID) appendNumeric(b []byte) []byte {
	b = hex.AppendEncode(append(b, "0x"...), id.octets[:id.length])
	for _, field := range []byte(id.wildcards) {
		b = hex.AppendEncode(append(b, '/', wildcardChar(field)), []byte{field})
	}
	return b
}
