package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// These are the sizes of the kinds of timestamp, in octets.
const (
	tapTimeSize      = len("CCYYMMDDhhmmss")
	chargingTimeSize = 9
	ntpSecondsSize   = 4
	ntpTimeSize      = 8 // with a fraction of a second
)

// appendTimestamp appends a time in the form of RFC 3339. The size of the value tells which kind of timestamp it is.
func appendTimestamp(text []byte, v *schema.Value, octets []byte) ([]byte, error) {
	switch {
	case v.Type.Kind == schema.Text, len(octets) == tapTimeSize:
		return appendTextTime(text, v.Data())
	case len(octets) == chargingTimeSize:
		return appendChargingTime(text, octets)
	case len(octets) == ntpSecondsSize, len(octets) == ntpTimeSize:
		return appendNTPTime(text, octets), nil
	}
	return text, fmt.Errorf("a timestamp has 9 octets, or 4 or 8 as in NTP, or 14 as in TAP, and this has %d", len(octets))
}

var errNoTime = errors.New("it is no date and time")

// appendChargingTime reads TimeStamp of TS 32.298: YYMMDDhhmmss in BCD, a sign in ASCII, and the offset's hhmm.
func appendChargingTime(text, octets []byte) ([]byte, error) {
	const signIndex = 6
	o := [chargingTimeSize]byte(octets)
	for i, octet := range o {
		if i != signIndex && (octet>>4 > 9 || octet&0xf > 9) {
			return text, errNoTime
		}
	}

	// The numbers stay in BCD, where 0x24 stands for 24. They compare in the same order.
	year, month, day := o[0], o[1], o[2]
	hour, minute, second := o[3], o[4], o[5]
	sign, offsetHours, offsetMinutes := o[signIndex], o[7], o[8]
	century := byte(0x20)
	if year >= 0x90 { // there were no such records before GSM
		century = 0x19
	}
	isDate := month >= 0x01 && month <= 0x12 && day >= 0x01 && (day <= 0x28 || hasDay(century, year, month, day))
	isTime := hour < 0x24 && minute < 0x60 && second < 0x60 && offsetHours < 0x24 && offsetMinutes < 0x60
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
	putTwoDigits(written[11:], hour)
	putTwoDigits(written[14:], minute)
	putTwoDigits(written[17:], second)
	written[19] = sign
	putTwoDigits(written[20:], offsetHours)
	putTwoDigits(written[23:], offsetMinutes)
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
	if len(octets) == ntpTimeSize {
		fraction := uint64(binary.BigEndian.Uint32(octets[ntpSecondsSize:])) // in units of 2^-32 seconds
		nanoseconds = (fraction*uint64(time.Second) + 1<<31) >> 32           // rounded to the nearest
	}
	return time.Unix(seconds-from1900To1970, int64(nanoseconds)).UTC().AppendFormat(text, time.RFC3339Nano)
}

// textTimeLayouts are the layouts of TAP's local time, GeneralizedTime and UTCTime, each with the one to show it in.
var textTimeLayouts = []struct{ from, to string }{
	{"20060102150405", "2006-01-02T15:04:05.999999999"},
	{"20060102150405Z0700", time.RFC3339Nano},
	{"060102150405Z0700", time.RFC3339},
	{"0601021504Z0700", time.RFC3339},
}

// appendTextTime appends a time that the message has as text.
func appendTextTime(text []byte, written string) ([]byte, error) {
	for _, layout := range textTimeLayouts {
		if t, err := time.Parse(layout.from, written); err == nil {
			return t.AppendFormat(text, layout.to), nil
		}
	}
	return text, errNoTime
}
