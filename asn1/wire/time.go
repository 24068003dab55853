package wire

import (
	"strconv"
	"strings"
)

// checkTime says what is wrong with a UTCTime or GeneralizedTime (X.680 46, 47),
// and if canonical with its form (X.690 11.7, 11.8). It returns nil if nothing is.
func checkTime(charset Charset, s string, canonical bool) *mismatch {
	if isUsualTime(charset, s) {
		return nil
	}
	rest := s
	// field takes two digits, if they come next and are within the bounds.
	field := func(least, most byte) bool {
		if !isField(rest, least, most) {
			return false
		}
		rest = rest[2:]
		return true
	}
	general := charset == GeneralizedTime
	ok := (!general || field(0, 99)) && field(0, 99) && field(1, 12) && field(1, 31) && field(0, 24)
	minutes := field(0, 59)
	seconds := minutes && field(0, 60)
	fraction := ""
	if general && rest != "" && (rest[0] == '.' || rest[0] == ',') {
		after := strings.TrimLeft(rest[1:], "0123456789")
		fraction, rest = rest[:len(rest)-len(after)], after
	}
	zone := rest
	if rest == "Z" {
		rest = ""
	} else if rest != "" && (rest[0] == '+' || rest[0] == '-') {
		rest = rest[1:]
		ok = ok && field(0, 23) && (field(0, 59) || general)
	}
	ok = ok && rest == "" && len(fraction) != 1 && (general || minutes && zone != "")
	if canonical {
		ok = ok && seconds && zone == "Z" && (fraction == "" || fraction[0] == '.' && !strings.HasSuffix(fraction, "0"))
	}
	switch {
	case ok:
		return nil
	case general:
		return &mismatch{"a time like YYYYMMDDhhmmssZ", quote(s)}
	}
	return &mismatch{"a time like YYMMDDhhmmssZ", quote(s)}
}

// isUsualTime reports whether s is a sound time in UTC and whole seconds, which every rule allows.
func isUsualTime(charset Charset, s string) bool {
	if charset == GeneralizedTime {
		if len(s) < 2 || !isDigit(s[0]) || !isDigit(s[1]) {
			return false
		}
		s = s[2:]
	}
	if len(s) != len("YYMMDDhhmmssZ") || s[12] != 'Z' {
		return false
	}
	return isField(s[0:], 0, 99) && isField(s[2:], 1, 12) && isField(s[4:], 1, 31) &&
		isField(s[6:], 0, 24) && isField(s[8:], 0, 59) && isField(s[10:], 0, 60)
}

// isField reports whether s begins with two digits that are within the bounds.
func isField(s string, least, most byte) bool {
	return len(s) >= 2 && isDigit(s[0]) && isDigit(s[1]) && 10*(s[0]-'0')+s[1]-'0'-least <= most-least
}

// quote writes a string for an error.
func quote(s string) string {
	const most = 60
	if len(s) > most {
		return strconv.Quote(s[:most]) + "..."
	}
	return strconv.Quote(s)
}
