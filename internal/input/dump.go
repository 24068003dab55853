package input

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A row is a line of a dump: an offset, groups of digits, and perhaps the same
// bytes as characters.
type row struct {
	offset   string
	hasColon bool
	gap      int    // spaces after the offset
	body     string // the rest
}

func cutRow(text string) (r row, ok bool) {
	text, _ = cutHexPrefix(strings.TrimSpace(text))
	n := countHexDigits(text[:min(len(text), 17)])
	r.offset = text[:n]
	text, r.hasColon = strings.CutPrefix(text[n:], ":")
	r.body = strings.TrimLeft(text, " \t")
	r.gap = len(text) - len(r.body) + strings.Count(text[:len(text)-len(r.body)], "\t")
	return r, 4 <= n && n <= 16 && (r.gap > 0 || r.body == "")
}

func (r row) isFirst() bool { return strings.Trim(r.offset, "0") == "" }

// startsDump tells a row from plain hex in groups, which are all of one width.
func (r row) startsDump() bool {
	group, width := countHexDigits(r.body), len(r.offset)
	isSetApart := r.gap > 1 || width > 4
	switch {
	case group < 2:
		return false
	case r.hasColon:
		return !strings.HasPrefix(r.body[group:], ":")
	case group == width && r.gap == 1, group > 8:
		return false
	case len(r.body) == group: // or else the short end of plain hex
		return r.isFirst() && (r.gap > 1 || width == 6 || width == 7)
	case r.isFirst():
		return group != width
	}
	return isSetApart && group == 2 && r.offset[0] == '0' && r.offset[width-1] == '0'
}

// offsetBases are those that od can write. The others write only hex.
var offsetBases = [...]int{16, 8, 10}

// maxRepeated bounds what the "*" lines of one dump stand for.
const maxRepeated = 1 << 20

// A dump gathers the rows of one message.
type dump struct {
	line   int
	first  row
	group  int  // digits in a group
	words  bool // groups are little-endian words, as hexdump and od write by default
	data   []byte
	failed bool

	lastRow   int  // its length
	repeating bool // a "*" stands for copies of it
	readings  [len(offsetBases)]reading
}

// A reading is a dump's offsets taken in one base, which shows only as they go.
type reading struct {
	refuted  bool
	next     uint64 // the offset that the next row should have
	repeats  []repeat
	repeated uint64
}

// A repeat is count more copies of the size bytes before data[at].
type repeat struct{ at, size, count int }

// dumpLine reads l if it belongs to a dump.
func (h *hexReader) dumpLine(l line) bool {
	d := h.dump
	if d != nil && strings.TrimSpace(l.text) == "*" {
		d.repeating = true
		return true
	}
	r, ok := cutRow(l.text)
	switch {
	case !ok || h.open.inQuote:
		return false
	case d != nil && len(r.offset) == len(d.first.offset) && r.hasColon == d.first.hasColon && (!r.isFirst() || r.body == ""):
	case r.startsDump():
		h.endDump()
		h.endMessage()
		h.begin(true)
		d = newDump(l.number, r)
		h.dump = d
		if !r.isFirst() {
			h.warn(l.place(), "this dump starts at offset %s, not at 0", r.offset)
		}
	default:
		return false
	}

	if !d.failed {
		err := d.add(r)
		if err == nil && len(d.data) > h.MaxSize+1 {
			err = h.tooLarge()
		}
		d.failed = err != nil
		if d.failed {
			h.fail(l.place(), "%w", err)
		}
	}
	if r.body == "" {
		h.endDump()
	}
	return true
}

func newDump(number int, first row) *dump {
	d := &dump{line: number, first: first, group: countHexDigits(first.body)}
	width := len(first.offset)
	d.words = !first.hasColon && (width == 6 || width == 7) && (d.group == 4 || d.group == 6 || d.group == 8)
	for i, base := range offsetBases {
		start, err := strconv.ParseUint(first.offset, base, 64)
		d.readings[i] = reading{next: start, refuted: err != nil}
	}
	return d
}

func (d *dump) add(r row) error {
	if err := d.checkOffset(r); err != nil {
		return err
	}
	start := len(d.data)
	for rest := r.body; rest != ""; {
		n := countHexDigits(rest)
		after := strings.TrimLeft(rest[n:], " \t")
		gap := rest[n : len(rest)-len(after)]
		if gap == "" && after != "" || !d.addGroup(rest[:n]) {
			return errors.New("expected hex digits in this row of the dump, found " + excerpt(rest))
		}
		if isRowEnd(after, gap != " ", d.data[start:]) {
			break
		}
		rest = after
	}
	d.lastRow = len(d.data) - start
	for i := range d.readings {
		d.readings[i].next += uint64(d.lastRow)
	}
	return nil
}

func (d *dump) addGroup(digits string) bool {
	start := len(d.data)
	switch {
	case digits == "" || len(digits) > d.group || d.words && len(digits) != d.group:
		return false
	case d.group == 3 || d.group == 6 && d.words: // od's octal
		n, err := strconv.ParseUint(digits, 8, 8*d.group/3)
		d.data = append(d.data, byte(n), byte(n>>8))[:start+d.group/3]
		return err == nil && len(digits) == d.group
	}
	var err error
	d.data, err = hex.AppendDecode(d.data, []byte(digits))
	if d.words {
		slices.Reverse(d.data[start:])
	}
	return err == nil
}

// isRowEnd reports whether rest is a comment, or the column that shows data as
// characters. That column can itself look like hex, and then must match data.
func isRowEnd(rest string, isSetApart bool, data []byte) bool {
	const maxColumn = 256
	switch {
	case rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "//"):
		return true
	case len(rest) > maxColumn || len(data) > maxColumn:
		return false
	case len(rest) > 1 && (rest[0] == '|' && rest[len(rest)-1] == '|' || rest[0] == '>' && rest[len(rest)-1] == '<'):
		return true
	}
	column := strings.ReplaceAll(rest, " ", "")
	shown := bytes.ReplaceAll(data, []byte(" "), nil)
	if countHexDigits(column) == len(column) {
		return isSetApart && column == string(shown)
	}
	n, width := utf8.RuneCountInString(column), utf8.RuneCountInString(rest)
	return len(shown) <= n && n <= len(data) && width <= len(data)+len(data)/8 && // a space may follow each eight
		(isSetApart || countHexDigits(rest) < 2)
}

// checkOffset drops the readings that r's offset refutes, unless that is all.
func (d *dump) checkOffset(r row) error {
	padding := uint64(0) // the last word may be only part data
	if r.body == "" && d.words {
		padding = uint64(min(d.lastRow, map[int]int{4: 1, 6: 1, 8: 3}[d.group]))
	}
	holds, trim := false, 0
	for i, base := range offsetBases {
		g := &d.readings[i]
		offset, err := strconv.ParseUint(r.offset, base, 64)
		switch size := uint64(d.lastRow); {
		case g.refuted || err != nil:
			g.refuted = true
		case d.repeating && size > 0 && offset > g.next && (offset-g.next)%size == 0:
			g.repeated += min(offset-g.next, maxRepeated+1)
			g.repeats = append(g.repeats, repeat{len(d.data), d.lastRow, int(min(offset-g.next, maxRepeated) / size)})
			g.next = offset
		case offset <= g.next && g.next-offset <= padding:
			if !holds {
				trim = int(g.next - offset)
			}
		default:
			g.refuted = true
		}
		holds = holds || !g.refuted
	}
	d.repeating = false
	d.data = d.data[:len(d.data)-trim]
	if !holds {
		return errors.New("the offset " + r.offset + " does not follow from the rows above; a row or a byte is missing or extra")
	}
	return nil
}

func (h *hexReader) endDump() {
	d := h.dump
	h.dump = nil
	if d == nil || d.failed {
		return
	}
	at := Place{Line: d.line}
	// Only od writes seven digits before anything but words in hex, and then in octal.
	g := d.readings[slices.IndexFunc(d.readings[:], func(g reading) bool { return !g.refuted })]
	if octal := d.readings[1]; !octal.refuted && len(d.first.offset) == 7 && d.group != 4 {
		g = octal
	}
	switch {
	case d.repeating:
		h.fail(at, `this dump ends in "*", with no offset to say how far that goes`)
	case g.repeated > maxRepeated:
		h.fail(at, `the "*" rows of this dump stand for more than 1 MiB; make it again with -v`)
	default:
		var data []byte
		from := 0
		for _, r := range g.repeats {
			data = append(data, d.data[from:r.at]...)
			data = append(data, bytes.Repeat(d.data[r.at-r.size:r.at], r.count)...)
			from = r.at
		}
		data = append(data, d.data[from:]...)
		h.emit(Message{Bytes: data, Place: at, Hint: frameHint(data)})
	}
}

// frameHint is for a dump of a whole frame, which is what Wireshark copies
// unless one layer is selected.
func frameHint(data []byte) string {
	if kind := uint32At(data, 12) >> 12; kind != 0x0800_4 && kind != 0x86DD_6 { // the EtherType, and the IP version
		return ""
	}
	return "this looks like a whole Ethernet frame; turn the dump into a capture with text2pcap"
}
