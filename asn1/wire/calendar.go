package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// calendarLayouts has the forms of DATE, TIME-OF-DAY and DATE-TIME (X.680 38.4), with a letter for
// each digit. BER sends only the digits (X.690 8.26). PER and OER send one number for each run of
// digits (X.691 32.2, 32.3; X.696 29.2).
var calendarLayouts = [...]string{0: "YYYY-MM-DD", TimeOfDay - Date: "hh:mm:ss", DateTime - Date: "YYYY-MM-DDThh:mm:ss"}

// calendarLayout returns the layout of a DATE, TIME-OF-DAY or DATE-TIME, and "" for any other type.
func (c Charset) calendarLayout() string {
	if c < Date || c > DateTime {
		return ""
	}
	return calendarLayouts[c-Date]
}

// calendarRanges has the valid numbers for each letter of a layout.
var calendarRanges = map[byte]*Range{
	'Y': rangeOf(1582, 9999-1582), 'M': rangeOf(1, 11), 'D': rangeOf(1, 30),
	'h': rangeOf(0, 24), 'm': rangeOf(0, 59), 's': rangeOf(0, 60),
}

// yearRanges are the four alternatives by which PER sends a year. An encoder takes the first that holds it.
var yearRanges = [...]*Range{rangeOf(2005, 15), rangeOf(2021, 255), rangeOf(1749, 255), &anyInteger}

// eachNumber calls do for each run of digits in a layout, with its bounds and its letter.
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

// checkCalendar checks that s has the given layout, and that each of its numbers is in range.
func checkCalendar(layout, s string) *mismatch {
	ok := len(s) == len(layout)
	eachNumber(layout, func(start, end int, letter byte) {
		if !ok {
			return
		}
		isInRange := calendarRanges[letter].Holds(asn1.NewInt(decimal(s[start:end])))
		hasSeparator := end == len(s) || s[end] == layout[end]
		ok = isInRange && hasSeparator
	})
	if !ok {
		return &mismatch{"a time like " + layout, quote(s)}
	}
	return nil
}

// calendarFromDigits puts the digits that BER sends into the layout, and checks the result.
func calendarFromDigits(m *Memory, layout string, digits []byte) (string, *mismatch) {
	text := m.clone(asBytes(layout))
	used := 0
	eachNumber(layout, func(start, end int, _ byte) {
		used += copy(text[start:end], digits[used:])
	})
	if bad := checkCalendar(layout, asString(text)); bad != nil || used != len(digits) {
		return "", &mismatch{"the digits of " + layout, quote(string(digits))}
	}
	return asString(text), nil
}

// appendCalendarDigits appends s without its separators, as BER sends it.
func appendCalendarDigits(b []byte, layout, s string) []byte {
	eachNumber(layout, func(start, end int, _ byte) { b = append(b, s[start:end]...) })
	return b
}

// calendar reads a DATE, TIME-OF-DAY or DATE-TIME, and returns it in the given layout.
func (d *PackedReader) calendar(p int, layout string) (string, int) {
	text := d.clone(asBytes(layout))
	eachNumber(layout, func(start, end int, letter byte) {
		at := p
		bounds := calendarRanges[letter]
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

		for i := end - 1; i >= start; i-- {
			text[i] = '0' + byte(n%10)
			n /= 10
		}
	})
	return asString(text), p
}

// calendar writes s, which has been checked against the layout.
func (e *PackedWriter) calendar(c Cursor, layout, s string) Cursor {
	eachNumber(layout, func(start, end int, letter byte) {
		n := asn1.NewInt(decimal(s[start:end]))
		bounds := calendarRanges[letter]
		if letter == 'Y' && e.rule == asn1.OER {
			bounds = &anyInteger
		} else if letter == 'Y' {
			which := 0
			for !yearRanges[which].Holds(n) {
				which++
			}
			c = e.Put(c, uint64(which), 2)
			bounds = yearRanges[which]
		}
		c = e.Integer(c, n, bounds)
	})
	return c
}
