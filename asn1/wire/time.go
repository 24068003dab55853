package wire

import "strings"

// checkTime checks a UTCTime or a GeneralizedTime (X.680 46, 47). If canonical
// is set, it also requires the form that DER does (X.690 11.7, 11.8).
func checkTime(charset Charset, s string, canonical bool) *mismatch {
	if isUsualTime(charset, s) {
		return nil
	}
	isGeneralized := charset == GeneralizedTime
	form, ok := parseTime(s, isGeneralized)
	switch {
	case ok && (!canonical || form.isCanonical()):
		return nil
	case isGeneralized:
		return &mismatch{"a time like YYYYMMDDhhmmssZ", quote(s)}
	}
	return &mismatch{"a time like YYMMDDhhmmssZ", quote(s)}
}

// A timeForm says which of the optional parts a time has.
type timeForm struct {
	hasMinutes, hasSeconds bool
	fraction               string // with its point or comma
	zone                   string // "Z", an offset such as "+0100", or "" for local time
}

// isCanonical reports whether DER allows the form: with seconds, in UTC, and with no needless zero.
func (f timeForm) isCanonical() bool {
	isShortest := f.fraction == "" || f.fraction[0] == '.' && !strings.HasSuffix(f.fraction, "0")
	return f.hasSeconds && f.zone == "Z" && isShortest
}

// parseTime returns the form of a time, and reports whether the time is valid.
func parseTime(s string, isGeneralized bool) (form timeForm, ok bool) {
	rest := s
	// take consumes two digits, if they come next and are within the bounds.
	take := func(least, most byte) bool {
		if !isField(rest, least, most) {
			return false
		}
		rest = rest[2:]
		return true
	}

	hasCentury := !isGeneralized || take(0, 99)
	hasDateAndHour := hasCentury && take(0, 99) && take(1, 12) && take(1, 31) && take(0, 24)
	if !hasDateAndHour {
		return form, false
	}
	form.hasMinutes = take(0, 59)
	form.hasSeconds = form.hasMinutes && take(0, 60)

	if isGeneralized && rest != "" && (rest[0] == '.' || rest[0] == ',') {
		after := strings.TrimLeft(rest[1:], "0123456789")
		form.fraction = rest[:len(rest)-len(after)]
		rest = after
	}
	form.zone = rest

	if isGeneralized {
		return form, len(form.fraction) != 1 && (form.zone == "" || isZone(form.zone, true))
	}
	return form, form.hasMinutes && isZone(form.zone, false)
}

// isZone reports whether zone is "Z", or an offset from UTC in hours and minutes.
func isZone(zone string, mayOmitMinutes bool) bool {
	if zone == "" || zone[0] != '+' && zone[0] != '-' {
		return zone == "Z"
	}
	if len(zone) == len("+hh") {
		return mayOmitMinutes && isField(zone[1:], 0, 23)
	}
	return len(zone) == len("+hhmm") && isField(zone[1:], 0, 23) && isField(zone[3:], 0, 59)
}

// isUsualTime is the fast path of checkTime. It accepts a valid time in UTC and whole seconds,
// which every rule allows.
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
