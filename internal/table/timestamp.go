package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// appendTimestamp appends a time in the form of RFC 3339. Its size tells which of the usual kinds it is.
func appendTimestamp(text []byte, v *schema.Value, octets []byte) ([]byte, error) {
	const sizeInTAP = len("CCYYMMDDhhmmss")
	switch {
	case v.Type.Kind == schema.Text, len(octets) == sizeInTAP:
		return appendWrittenTime(text, v.Data())
	case len(octets) == 9:
		return appendChargingTime(text, octets)
	case len(octets) == 4, len(octets) == 8:
		return appendNTPTime(text, octets), nil
	}
	return text, fmt.Errorf("a timestamp has 9 octets, or 4 or 8 as in NTP, or 14 as in TAP, and this has %d", len(octets))
}

var errNoTime = errors.New("it is no date and time")

// appendChargingTime reads TimeStamp of TS 32.298: YYMMDDhhmmss in BCD, a sign in ASCII, and the offset's hhmm.
func appendChargingTime(text, octets []byte) ([]byte, error) {
	const signIndex = 6
	var n [9]int
	for i, octet := range octets {
		if i != signIndex && (octet>>4 > 9 || octet&0xf > 9) {
			return text, errNoTime
		}
		n[i] = int(octet>>4*10 + octet&0xf)
	}
	year, month, day := 2000+n[0], time.Month(n[1]), n[2]
	if n[0] >= 90 { // there were no such records before GSM
		year -= 100
	}
	const daysInEveryMonth = 28
	isDate := month >= time.January && month <= time.December && day >= 1 &&
		(day <= daysInEveryMonth || time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() == day)
	isTime := n[3] < 24 && n[4] < 60 && n[5] < 60 && n[7] < 24 && n[8] < 60
	sign := octets[signIndex]
	if !isDate || !isTime || sign != '+' && sign != '-' {
		return text, errNoTime
	}

	// The digits are there already, and copying them is much faster than formatting a time.Time.
	text = strconv.AppendInt(text, int64(year/100), 10)
	text = append(appendTwoDigits(text, octets[0]), '-')
	text = append(appendTwoDigits(text, octets[1]), '-')
	text = append(appendTwoDigits(text, octets[2]), 'T')
	text = append(appendTwoDigits(text, octets[3]), ':')
	text = append(appendTwoDigits(text, octets[4]), ':')
	text = append(appendTwoDigits(text, octets[5]), sign)
	text = append(appendTwoDigits(text, octets[7]), ':')
	return appendTwoDigits(text, octets[8]), nil
}

func appendTwoDigits(text []byte, bcd byte) []byte {
	return append(text, '0'+bcd>>4, '0'+bcd&0xf)
}

// appendNTPTime reads seconds since 1900, and perhaps a fraction, as NGAP and E2SM have them (RFC 5905 6).
func appendNTPTime(text, octets []byte) []byte {
	const from1900To1970 = 2_208_988_800
	// The count wraps in 2036. One without its top bit is from after that (RFC 4330 3).
	seconds := int64(binary.BigEndian.Uint32(octets))
	if seconds < 1<<31 {
		seconds += 1 << 32
	}
	var nanoseconds uint64
	if len(octets) == 8 {
		nanoseconds = (uint64(binary.BigEndian.Uint32(octets[4:]))*uint64(time.Second) + 1<<31) >> 32
	}
	return time.Unix(seconds-from1900To1970, int64(nanoseconds)).UTC().AppendFormat(text, time.RFC3339Nano)
}

// writtenTimes are the layouts of TAP's local time, GeneralizedTime and UTCTime, each with the one to show it in.
var writtenTimes = []struct{ from, to string }{
	{"20060102150405", "2006-01-02T15:04:05.999999999"},
	{"20060102150405Z0700", time.RFC3339Nano},
	{"060102150405Z0700", time.RFC3339},
	{"0601021504Z0700", time.RFC3339},
}

func appendWrittenTime(text []byte, written string) ([]byte, error) {
	for _, layout := range writtenTimes {
		if t, err := time.Parse(layout.from, written); err == nil {
			return t.AppendFormat(text, layout.to), nil
		}
	}
	return text, errNoTime
}
