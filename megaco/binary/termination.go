package binary

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// In binary, a termination ID is one to eight octets, and a list of wildcard fields. Each wildcard
// field is one octet. It says which bits of the ID are a wildcard, and whether that is ALL or CHOOSE.
// The model needs a name instead. Without a dictionary, this file makes one from the octets:
//
//	Octets                    Wildcard fields   Name
//	01 00 07                                    00000001/00000000/00000111
//	03 50 01                  0b                00000011/0101$/00000001
//	ff ff ff ff ff ff ff ff                     ROOT
//	20 00 00 01                                 0x20000001
//	40 00 00 00               5c                0x40000000/$5c

// A numericID is a termination ID as binary has it. Unlike the generated type, it can be the key of a map.
type numericID struct {
	octets    [8]byte
	length    uint8  // how many of octets are used
	wildcards string // the wildcard fields, of one octet each
}

// The bits of a wildcard field (H.248.1 A.1).
const (
	wildcardAll      = 0x80 // set for ALL ("*"), clear for CHOOSE ("$")
	wildcardBelowToo = 0x40 // the wildcard also covers all lower levels
	wildcardPosition = 0x3f // the highest bit that the wildcard covers, counted from 0 at the right
)

// OTP's spelling of a termination ID has three levels of eight bits, such as 00000001/00000000/00000111.
const (
	levels    = 3
	levelBits = 8
	levelText = levels*(levelBits+1) - 1 // the length of such an ID without wildcards
)

// rootID is the ID of the termination ROOT.
var rootID = numericID{octets: [8]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}, length: 8}

// terminationID returns the ID for a name. It tries the dictionary, three levels of binary digits,
// ROOT and the numeric form, in that order.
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
		abortUndefined("termination ID", string(name),
			"give its octets under terminations in a dictionary, or spell it as 0x20000001 or 00000001/00000000/00000010")
	}
	return id
}

// termination fills in out with the octets and the wildcard fields of a termination ID.
func (e *encoder) termination(name megaco.TerminationID, out *h248.Termination) {
	start := len(e.octets)
	if len(e.dictionary.terminations) == 0 { // the fast path: three levels, with no wildcard
		if a, b, c, ok := parseFullLevels(string(name)); ok {
			e.octets = append(e.octets, a, b, c)
			out.Id = e.octets[start : start+levels : start+levels]
			return
		}
	}

	id := e.dictionary.terminationID(name)
	e.octets = append(e.octets, id.octets[:id.length]...)
	out.Id = e.octets[start:]
	out.Wildcards = e.wildcards.take(e.epoch, len(id.wildcards))
	for i := range out.Wildcards {
		out.Wildcards[i][0] = id.wildcards[i]
	}
}

// termination returns the name of a termination ID. It has the fast path for three octets with no
// wildcard, when the dictionary names no terminations.
func (d *decoder) termination(t *h248.Termination) megaco.TerminationID {
	if len(t.Id) != levels || len(t.Wildcards) > 0 || len(d.dictionary.terminationNames) > 0 {
		return d.anyTermination(t)
	}
	text := (*[levelText]byte)(d.memory.BeginText(levelText)[:levelText])
	putLevels(text, t.Id[0], t.Id[1], t.Id[2])
	return megaco.TerminationID(d.memory.EndText(text[:]))
}

// anyTermination is the general case of termination. It returns the first of these that fits: the
// dictionary's name, three levels of binary digits, ROOT, and the numeric form.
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

	var buf [levelText + 1]byte
	switch {
	case id.length == levels && len(id.wildcards) <= levels: // each level can have one wildcard
		text := id.appendLevels(buf[:0])
		if id.wildcards == "" {
			return megaco.TerminationID(d.memory.CopyBytes(text))
		}
		// Many wildcard fields cannot be spelt in levels. Parsing the text again shows whether this one can.
		const parsingCost = 64 // the most bytes that parseLevels allocates
		d.memory.Charge(parsingCost)
		if again, ok := parseLevels(string(text)); ok && again == id {
			return megaco.TerminationID(d.memory.CopyBytes(text))
		}
	case id == rootID && d.otp:
		return "root"
	case id == rootID:
		return megaco.Root
	}

	spelling := buf[:0]
	if id.wildcards != "" {
		spelling = kit.Make[byte](&d.memory, len(buf)+len("/$5c")*len(id.wildcards))[:0]
	}
	return megaco.TerminationID(d.memory.CopyBytes(id.appendNumeric(spelling)))
}

// The eight binary digits of a level are handled as one little-endian 64-bit word.
const (
	eightZeros = 0x3030303030303030 // the text "00000000"
	lowBits    = 0x0101010101010101 // the bit of each digit that tells '1' from '0'
	spread     = 0x8040201008040201 // a bit at every ninth position
)

// digitsOf returns the eight binary digits of octet, with the most significant in the lowest byte. The
// multiplication lays eight copies of the octet nine bits apart, so that the top bit of each byte is a
// different bit of the octet.
func digitsOf(octet byte) uint64 { return uint64(octet)*spread>>7&lowBits | eightZeros }

// octetOf is the reverse of digitsOf. Here the multiplication gathers the low bit of each byte in the top byte.
func octetOf(digits uint64) byte { return byte(digits & lowBits * spread >> 56) }

// nonDigitBits returns zero if every byte of word is '0' or '1'.
func nonDigitBits(word uint64) uint64 { return word&^lowBits ^ eightZeros }

// putLevels writes the three octets of an ID as three levels of binary digits.
func putLevels(text *[levelText]byte, a, b, c byte) {
	binary.LittleEndian.PutUint64(text[:], digitsOf(a))
	text[levelBits] = '/'
	binary.LittleEndian.PutUint64(text[levelBits+1:], digitsOf(b))
	text[2*levelBits+1] = '/'
	binary.LittleEndian.PutUint64(text[2*levelBits+2:], digitsOf(c))
}

// parseFullLevels is the reverse of putLevels. It reports false for any other text, such as an ID with a wildcard.
func parseFullLevels(s string) (a, b, c byte, ok bool) {
	if len(s) != levelText || s[levelBits] != '/' || s[2*levelBits+1] != '/' {
		return 0, 0, 0, false
	}
	first := kit.Load64(s)
	second := kit.Load64(s[levelBits+1:])
	third := kit.Load64(s[2*levelBits+2:])
	return octetOf(first), octetOf(second), octetOf(third), nonDigitBits(first)|nonDigitBits(second)|nonDigitBits(third) == 0
}

// parseLevels parses an ID of three levels of binary digits. Each level may end early in a wildcard,
// as in 00000011/*/0000$. After a wildcard, the lower levels may be left out.
func parseLevels(s string) (id numericID, ok bool) {
	id.length = levels
	for level := range levels {
		if level > 0 {
			s, ok = strings.CutPrefix(s, "/")
			if !ok {
				return id, false
			}
		}
		if len(s) >= levelBits && nonDigitBits(kit.Load64(s)) == 0 {
			id.octets[level] = octetOf(kit.Load64(s))
			s = s[levelBits:]
			continue
		}

		// The level is not complete, so it must be up to seven digits and a wildcard.
		bits := 0
		for bits < len(s) && bits < levelBits-1 && (s[bits] == '0' || s[bits] == '1') {
			id.octets[level] |= (s[bits] - '0') << (levelBits - 1 - bits)
			bits++
		}
		if bits == len(s) || s[bits] != '*' && s[bits] != '$' {
			return id, false
		}

		field := byte((levels-level)*levelBits - 1 - bits)
		if s[bits] == '*' {
			field |= wildcardAll
		}
		s = s[bits+1:]
		if s == "" && level < levels-1 { // the lower levels are left out, so the wildcard covers them
			id.wildcards += string([]byte{field | wildcardBelowToo})
			return id, true
		}
		id.wildcards += string([]byte{field})
	}
	return id, s == ""
}

// appendLevels appends an ID of three octets in the form that parseLevels reads. The text is wrong if
// that form cannot express the wildcard fields, so the caller must check it.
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

		// The next wildcard is in this level. It replaces the digits that it covers.
		field := wildcards[0]
		wildcards = wildcards[1:]
		covered := int(field&wildcardPosition)%levelBits + 1
		b = append(b[:len(b)-covered], wildcardChar(field))
		if field&wildcardBelowToo != 0 {
			break
		}
	}
	return b
}

// wildcardChar returns the character that text uses for a wildcard field.
func wildcardChar(field byte) byte {
	if field&wildcardAll != 0 {
		return '*'
	}
	return '$'
}

// parseNumericID parses the numeric form of a termination ID: its octets in hex, and then any wildcard
// fields, as in 0x20000000/$5c.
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
		if len(part) != len("$5c") {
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

// appendNumeric is the reverse of parseNumericID.
func (id *numericID) appendNumeric(b []byte) []byte {
	b = append(b, "0x"...)
	b = hex.AppendEncode(b, id.octets[:id.length])
	for _, field := range []byte(id.wildcards) {
		b = append(b, '/', wildcardChar(field))
		b = hex.AppendEncode(b, []byte{field})
	}
	return b
}
