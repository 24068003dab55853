package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// calendarLayouts are the values of DATE, TIME-OF-DAY and DATE-TIME (X.680 38.4),
// with a letter for each digit. BER sends the digits alone (X.690 8.26), and PER
// and OER send a number for each run of them (X.691 32.2, 32.3; X.696 29.2).
var calendarLayouts = [...]string{0: "YYYY-MM-DD", TimeOfDay - Date: "hh:mm:ss", DateTime - Date: "YYYY-MM-DDThh:mm:ss"}

// calendarLayout returns the layout of one of those types, and nothing for any other.
func (c Charset) calendarLayout() string {
	if c < Date || c > DateTime {
		return ""
	}
	return calendarLayouts[c-Date]
}

var calendarRanges = map[byte]*Range{
	'Y': rangeOf(1582, 9999-1582), 'M': rangeOf(1, 11), 'D': rangeOf(1, 30),
	'h': rangeOf(0, 24), 'm': rangeOf(0, 59), 's': rangeOf(0, 60),
}

// yearRanges are the alternatives by which PER sends a year.
var yearRanges = [...]*Range{rangeOf(2005, 15), rangeOf(2021, 255), rangeOf(1749, 255), &anyInteger}

// eachNumber calls do for each run of digits in a layout, with where it lies and its letter.
func eachNumber(layout string, do func(start, end int, letter byte)) {
	for start := 0; start < len(layout); {
		end := start
		for end < len(layout) && layout[end] == layout[start] {
			end++
		}
		do(start, end, layout[start])
		start = end + 1
	}
}

// decimal returns the number that the digits spell, or -1.
func decimal(digits string) (n int64) {
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return -1
		}
		n = 10*n + int64(digits[i]-'0')
	}
	return n
}

func checkCalendar(layout, s string) *mismatch {
	ok := len(s) == len(layout)
	eachNumber(layout, func(start, end int, letter byte) {
		ok = ok && calendarRanges[letter].Holds(asn1.NewInt(decimal(s[start:end]))) && (end == len(s) || s[end] == layout[end])
	})
	if !ok {
		return &mismatch{"a time like " + layout, quote(s)}
	}
	return nil
}

// calendarFromDigits reads the contents that BER gives such a type.
func calendarFromDigits(m *Memory, layout string, digits []byte) (string, *mismatch) {
	text, used := m.clone(asBytes(layout)), 0
	eachNumber(layout, func(start, end int, _ byte) { used += copy(text[start:end], digits[used:]) })
	if bad := checkCalendar(layout, asString(text)); bad != nil || used != len(digits) {
		return "", &mismatch{"the digits of " + layout, quote(string(digits))}
	}
	return asString(text), nil
}

func appendCalendarDigits(b []byte, layout, s string) []byte {
	eachNumber(layout, func(start, end int, _ byte) { b = append(b, s[start:end]...) })
	return b
}

func (d *PackedReader) calendar(p int, layout string) (string, int) {
	text := d.clone(asBytes(layout))
	eachNumber(layout, func(start, end int, letter byte) {
		at, bounds := p, calendarRanges[letter]
		if letter == 'Y' && d.rule == asn1.OER {
			bounds = &anyInteger
		} else if letter == 'Y' {
			var which uint64
			which, p = d.Field(p, 2)
			bounds = yearRanges[which]
		}
		var n int64
		n, p = d.Int64(p, bounds)
		if p >= 0 && !calendarRanges[letter].Holds(asn1.NewInt(n)) {
			p = d.invalid(at, &mismatch{"a year in " + calendarRanges[letter].String(), fmt.Sprint(n)})
		}
		for i := end - 1; i >= start; i, n = i-1, n/10 {
			text[i] = '0' + byte(n%10)
		}
	})
	return asString(text), p
}

func (e *PackedWriter) calendar(c Cursor, layout, s string) Cursor {
	eachNumber(layout, func(start, end int, letter byte) {
		n, bounds := asn1.NewInt(decimal(s[start:end])), calendarRanges[letter]
		if letter == 'Y' && e.rule == asn1.OER {
			bounds = &anyInteger
		} else if letter == 'Y' {
			which := 0
			for !yearRanges[which].Holds(n) {
				which++
			}
			c, bounds = e.Put(c, uint64(which), 2), yearRanges[which]
		}
		c = e.Integer(c, n, bounds)
	})
	return c
}
