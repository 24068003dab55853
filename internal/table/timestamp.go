package table

import (
	"encoding/binary"
	"errors"
	"fmt"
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
	o := [9]byte(octets)
	for i, octet := range o {
		if i != signIndex && (octet>>4 > 9 || octet&0xf > 9) {
			return text, errNoTime
		}
	}
	// Numbers in BCD are in the same order as their octets, so 0x24 stands for 24.
	year, month, day, sign := o[0], o[1], o[2], o[signIndex]
	century := byte(0x20)
	if year >= 0x90 { // there were no such records before GSM
		century = 0x19
	}
	isDate := month >= 0x01 && month <= 0x12 && day >= 0x01 && (day <= 0x28 || hasDay(century, year, month, day))
	isTime := o[3] < 0x24 && o[4] < 0x60 && o[5] < 0x60 && o[7] < 0x24 && o[8] < 0x60
	if !isDate || !isTime || sign != '+' && sign != '-' {
		return text, errNoTime
	}

	// The digits are there already, and copying them is much faster than formatting a time.Time.
	const layout = "CCYY-MM-DDThh:mm:ss+hh:mm"
	text = append(text, layout...)
	written := (*[len(layout)]byte)(text[len(text)-len(layout):])
	putTwoDigits(written[0:], century)
	putTwoDigits(written[2:], year)
	putTwoDigits(written[5:], month)
	putTwoDigits(written[8:], day)
	putTwoDigits(written[11:], o[3])
	putTwoDigits(written[14:], o[4])
	putTwoDigits(written[17:], o[5])
	written[19] = sign
	putTwoDigits(written[20:], o[7])
	putTwoDigits(written[23:], o[8])
	return text, nil
}

func putTwoDigits(text []byte, bcd byte) {
	text[0], text[1] = '0'+bcd>>4, '0'+bcd&0xf
}

// hasDay reports whether a month has a day. All four numbers are in BCD.
func hasDay(century, year, month, day byte) bool {
	number := func(bcd byte) int { return int(bcd>>4*10 + bcd&0xf) }
	date := time.Date(100*number(century)+number(year), time.Month(number(month)), number(day), 0, 0, 0, 0, time.UTC)
	return date.Day() == number(day)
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
