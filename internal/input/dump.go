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

// A row is a line of a dump: an offset, groups of digits, and perhaps the same bytes
// as characters. These are rows from Wireshark, xxd and hexdump:
//
//	0000   00 15 00 33   ...3
//	00000000: 0015 0033  ...3
//	0000000 1500 3300
type row struct {
	offset   string
	hasColon bool   // after the offset
	gap      int    // the spaces after the offset; a tab counts as two
	body     string // the rest of the line
}

// cutRow splits a line into the parts of a row. It reports false if the line does not begin with an offset.
func cutRow(text string) (r row, ok bool) {
	const minOffset, maxOffset = 4, 16 // digits
	text, _ = cutHexPrefix(strings.TrimSpace(text))
	n := countHexDigits(text[:min(len(text), maxOffset+1)])
	r.offset = text[:n]
	text, r.hasColon = strings.CutPrefix(text[n:], ":")
	r.body = strings.TrimLeft(text, " \t")
	gap := text[:len(text)-len(r.body)]
	r.gap = len(gap) + strings.Count(gap, "\t")
	return r, minOffset <= n && n <= maxOffset && (r.gap > 0 || r.body == "")
}

// isFirst reports whether the row's offset is 0.
func (r row) isFirst() bool { return strings.Trim(r.offset, "0") == "" }

// hasWordOffset reports whether the offset has the width that od and hexdump use by default.
func (r row) hasWordOffset() bool { return len(r.offset) == 6 || len(r.offset) == 7 }

// startsDump reports whether r is the first row of a dump. Otherwise it is plain hex in
// groups, whose first group only looks like an offset. Such groups all have one width.
func (r row) startsDump() bool {
	const maxGroup = 8
	group := countHexDigits(r.body)
	width := len(r.offset)
	switch {
	case group < 2:
		return false
	case r.hasColon:
		return !strings.HasPrefix(r.body[group:], ":") // or else colons separate all the groups
	case group == width && r.gap == 1, group > maxGroup:
		return false
	case len(r.body) == group: // a single group may be the short end of plain hex
		return r.isFirst() && (r.gap > 1 || r.hasWordOffset())
	case r.isFirst():
		return group != width
	}

	// A dump that does not start at 0 needs single bytes, and an offset such as 0030.
	isSetApart := r.gap > 1 || width > 4
	return isSetApart && group == 2 && r.offset[0] == '0' && r.offset[width-1] == '0'
}

// offsetBases are the bases in which od can write offsets. Other tools write only hex.
var offsetBases = [...]int{16, 8, 10}

// octalOffsets is the index of base 8 in offsetBases.
const octalOffsets = 1

// maxRepeated limits how many bytes the "*" lines of one dump may stand for.
// Such a line says that the row above it repeats up to the next offset.
const maxRepeated = 1 << 20

// A dump collects the rows of one message.
type dump struct {
	line     int // where it begins
	firstRow row
	group    int  // how many digits a group has
	words    bool // whether groups are little-endian words, as hexdump and od write by default
	data     []byte
	failed   bool // its error has been reported

	lastRow   int  // how many bytes the last row had
	repeating bool // whether a "*" line followed that row
	readings  [len(offsetBases)]offsetReading
}

// An offsetReading is one way to read a dump's offsets. A dump does not say which base they
// are in. So each base is followed, until an offset disagrees with the bytes before it.
type offsetReading struct {
	ruledOut bool   // some offset disagreed
	next     uint64 // the offset that the next row should have
	repeats  []repeat
	repeated uint64 // how many bytes the repeats stand for
}

// A repeat is count more copies of the size bytes before data[at].
type repeat struct{ at, size, count int }

// dumpLine reports whether the line l belongs to a dump, and if so reads it.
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
	case d != nil && d.isContinuedBy(r):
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
		if err == nil && len(d.data) > h.MaxSize+1 { // the last word may have a byte of padding
			err = h.tooLarge()
		}
		d.failed = err != nil
		if d.failed {
			h.fail(l.place(), "%w", err)
		}
	}
	if r.body == "" { // od and hexdump end with an offset alone
		h.endDump()
	}
	return true
}

// isContinuedBy reports whether r has the same shape as the dump's first row, and does not start again at 0.
func (d *dump) isContinuedBy(r row) bool {
	hasSameShape := len(r.offset) == len(d.firstRow.offset) && r.hasColon == d.firstRow.hasColon
	return hasSameShape && (!r.isFirst() || r.body == "")
}

// wordSizes has the size of a word in bytes, by its number of digits. Six digits are octal.
var wordSizes = map[int]int{4: 2, 6: 2, 8: 4}

// newDump returns an empty dump whose first row is on the line with the given number.
func newDump(number int, first row) *dump {
	d := &dump{line: number, firstRow: first, group: countHexDigits(first.body)}
	d.words = !first.hasColon && first.hasWordOffset() && wordSizes[d.group] > 0
	for i, base := range offsetBases {
		start, err := strconv.ParseUint(first.offset, base, 64)
		d.readings[i] = offsetReading{next: start, ruledOut: err != nil}
	}
	return d
}

// add checks a row's offset, and appends its bytes.
func (d *dump) add(r row) error {
	if err := d.checkOffset(r); err != nil {
		return err
	}
	start := len(d.data)
	rest := r.body
	for rest != "" {
		n := countHexDigits(rest)
		after := strings.TrimLeft(rest[n:], " \t")
		gap := rest[n : len(rest)-len(after)]
		ok := gap != "" || after == ""
		if ok {
			ok = d.addGroup(rest[:n])
		}
		if !ok {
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

// addGroup appends the bytes of one group, and reports whether the group is valid.
func (d *dump) addGroup(digits string) bool {
	start := len(d.data)
	switch {
	case digits == "" || len(digits) > d.group || d.words && len(digits) != d.group:
		return false
	case d.group == 3 || d.group == 6 && d.words: // od's octal, with three digits for each byte
		size := d.group / 3
		n, err := strconv.ParseUint(digits, 8, 8*size)
		d.data = append(d.data, byte(n), byte(n>>8))
		d.data = d.data[:start+size]
		return err == nil && len(digits) == d.group
	}
	var err error
	d.data, err = hex.AppendDecode(d.data, []byte(digits))
	if d.words {
		slices.Reverse(d.data[start:])
	}
	return err == nil
}

// isRowEnd reports whether rest is a comment, or the column that shows the row's data as
// characters. If that column looks like hex itself, it must match the data. The argument
// isSetApart says that more than one space comes before rest.
func isRowEnd(rest string, isSetApart bool, data []byte) bool {
	const maxColumn = 256
	switch {
	case rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "//"):
		return true
	case len(rest) > maxColumn || len(data) > maxColumn:
		return false
	case isEnclosed(rest, '|', '|'), isEnclosed(rest, '>', '<'): // from hexdump -C, and from od
		return true
	}

	column := strings.ReplaceAll(rest, " ", "")
	shown := bytes.ReplaceAll(data, []byte(" "), nil)
	if countHexDigits(column) == len(column) {
		return isSetApart && column == string(shown)
	}

	characters := utf8.RuneCountInString(column)
	hasRightCount := len(shown) <= characters && characters <= len(data)
	hasRightWidth := utf8.RuneCountInString(rest) <= len(data)+len(data)/8 // a space may follow each eight
	return hasRightCount && hasRightWidth && (isSetApart || countHexDigits(rest) < 2)
}

func isEnclosed(text string, first, last byte) bool {
	return len(text) > 1 && text[0] == first && text[len(text)-1] == last
}

// checkOffset rules out each reading that disagrees with r's offset. It returns an error
// if none is left. The offset also shows how far a "*" went, or how much of the last word is padding.
func (d *dump) checkOffset(r row) error {
	var maxPadding uint64
	if r.body == "" && d.words {
		maxPadding = uint64(min(d.lastRow, wordSizes[d.group]-1))
	}
	rowSize := uint64(d.lastRow)

	anyAgrees := false
	padding := 0 // by the first reading that agrees
	for i, base := range offsetBases {
		g := &d.readings[i]
		offset, err := strconv.ParseUint(r.offset, base, 64)
		switch {
		case g.ruledOut || err != nil:
			g.ruledOut = true
		case d.repeating && rowSize > 0 && offset > g.next && (offset-g.next)%rowSize == 0:
			skipped := offset - g.next
			count := int(min(skipped, maxRepeated) / rowSize)
			g.repeats = append(g.repeats, repeat{at: len(d.data), size: d.lastRow, count: count})
			g.repeated += min(skipped, maxRepeated+1)
			g.next = offset
		case offset <= g.next && g.next-offset <= maxPadding:
			if !anyAgrees {
				padding = int(g.next - offset)
			}
		default:
			g.ruledOut = true
		}
		anyAgrees = anyAgrees || !g.ruledOut
	}

	d.repeating = false
	d.data = d.data[:len(d.data)-padding]
	if !anyAgrees {
		return errors.New("the offset " + r.offset + " does not follow from the rows above; a row or a byte is missing or extra")
	}
	return nil
}

// endDump emits the dump that is in progress, if there is one.
func (h *hexReader) endDump() {
	d := h.dump
	h.dump = nil
	if d == nil || d.failed {
		return
	}

	at := Place{Line: d.line}
	g := d.bestReading()
	switch {
	case d.repeating:
		h.fail(at, `this dump ends in "*", with no offset to say how far that goes`)
	case g.repeated > maxRepeated:
		h.fail(at, `the "*" rows of this dump stand for more than 1 MiB; make it again with -v`)
	default:
		data := d.withRepeats(g.repeats)
		h.emit(Message{Bytes: data, Place: at, Hint: frameHint(data)})
	}
}

// bestReading returns the likeliest of the readings that are left. Offsets of seven digits
// come from od, which writes them in octal, or from hexdump, whose groups have four digits.
func (d *dump) bestReading() offsetReading {
	octal := d.readings[octalOffsets]
	if !octal.ruledOut && len(d.firstRow.offset) == 7 && d.group != 4 {
		return octal
	}
	first := slices.IndexFunc(d.readings[:], func(g offsetReading) bool { return !g.ruledOut })
	return d.readings[first]
}

// withRepeats returns the dump's data, with the rows that its "*" lines stand for.
func (d *dump) withRepeats(repeats []repeat) []byte {
	var data []byte
	from := 0
	for _, r := range repeats {
		data = append(data, d.data[from:r.at]...)
		data = append(data, bytes.Repeat(d.data[r.at-r.size:r.at], r.count)...)
		from = r.at
	}
	return append(data, d.data[from:]...)
}

// frameHint returns advice if data looks like a whole Ethernet frame, and otherwise "".
// Wireshark copies the whole frame unless one layer is selected.
func frameHint(data []byte) string {
	kind := uint16At(data, etherTypeAt)
	version := uint16At(data, ethernetHeaderSize) >> 12
	if kind == etherIPv4 && version == 4 || kind == etherIPv6 && version == 6 {
		return "this looks like a whole Ethernet frame; turn the dump into a capture with text2pcap"
	}
	return ""
}
