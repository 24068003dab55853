package wire_test

import (
	"math"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// packedSample puts one set bit before the value, so that alignment shows. In OER that takes an octet.
func packedSample[T any](
	value T, write func(*wire.PackedWriter, wire.Cursor) wire.Cursor, read func(*wire.PackedReader, int) (T, int),
) sample {
	lead := func(rule asn1.Rule) int {
		if rule == asn1.OER {
			return 8
		}
		return 1
	}
	encode := func(rule asn1.Rule) ([]byte, error) {
		var e wire.PackedWriter
		e.Start(rule, nil)
		for again := true; again; {
			again = e.Again(write(&e, e.Field(wire.Cursor{}, 1, lead(rule))))
		}
		return e.Finish("T")
	}
	decode := func(rule asn1.Rule, b []byte) (any, error) {
		var d wire.PackedReader
		d.Start(rule, b, nil, nil)
		got, p := read(&d, lead(rule))
		return got, d.Finish(b, p, "T", nil)
	}
	return sample{value, encode, decode}
}

func packedInteger(x int64, r wire.Range) sample {
	return packedSample(asn1.NewInt(x),
		func(e *wire.PackedWriter, c wire.Cursor) wire.Cursor { return e.Integer(c, asn1.NewInt(x), &r) },
		func(d *wire.PackedReader, p int) (asn1.Int, int) { return d.Integer(p, &r) })
}

func packedOctets(data []byte, size wire.Size) sample {
	return packedSample(data,
		func(e *wire.PackedWriter, c wire.Cursor) wire.Cursor { return e.Octets(c, data, size) },
		func(d *wire.PackedReader, p int) ([]byte, int) { return d.Octets(p, size) })
}

func packedBits(data string, n int, size wire.Size) sample {
	s := asn1.BitString{Bytes: []byte(data), Len: n}
	return packedSample(s,
		func(e *wire.PackedWriter, c wire.Cursor) wire.Cursor { return e.Bits(c, s, size, false) },
		func(d *wire.PackedReader, p int) (asn1.BitString, int) { return d.Bits(p, size) })
}

func packedText(s string, charset wire.Charset, size wire.Size, alphabet ...rune) sample {
	text := wire.NewText(charset, size, alphabet...)
	return packedSample(s,
		func(e *wire.PackedWriter, c wire.Cursor) wire.Cursor { return e.Text(c, s, text) },
		func(d *wire.PackedReader, p int) (string, int) { return d.Text(p, text) })
}

func packedReal(f float64, ieee int) sample {
	return packedSample(f,
		func(e *wire.PackedWriter, c wire.Cursor) wire.Cursor { return e.Real(c, f, ieee) },
		func(d *wire.PackedReader, p int) (float64, int) { return d.Real(p, ieee) })
}

func packedTag(tag wire.Tag) sample {
	return packedSample(tag,
		func(e *wire.PackedWriter, c wire.Cursor) wire.Cursor { return e.Tag(c, tag) },
		(*wire.PackedReader).Tag)
}

func TestPackedWholeNumbers(t *testing.T) {
	fromOne := wire.Range{Min: asn1.NewInt(1), HasMin: true}
	extensible := between(0, 7)
	extensible.Extensible = true
	checkBothWays(t, []clauseCase{
		{"X.691 11.5.6", asn1.UPER, packedInteger(5, between(3, 10)), "a0"},
		{"X.691 11.5.6", asn1.UPER, packedInteger(255, between(0, 255)), "ff80"},
		{"X.691 11.5.6", asn1.UPER, packedInteger(65536, between(0, 65536)), "c00000"},
		{"X.691 11.5.7.1", asn1.APER, packedInteger(254, between(0, 254)), "ff00"},
		{"X.691 11.5.7.2", asn1.APER, packedInteger(255, between(0, 255)), "80 ff"},
		{"X.691 11.5.7.3", asn1.APER, packedInteger(256, between(0, 256)), "80 0100"},
		{"X.691 11.5.7.3", asn1.APER, packedInteger(32767, between(-32768, 32767)), "80 ffff"},
		{"X.691 11.5.7.4", asn1.APER, packedInteger(0, between(0, 65536)), "80 00"},
		{"X.691 11.5.7.4", asn1.APER, packedInteger(65536, between(0, 65536)), "c0 010000"},
		{"X.691 11.7", asn1.APER, packedInteger(129, fromOne), "80 01 80"},
		{"X.691 11.7", asn1.UPER, packedInteger(257, fromOne), "81008000"},
		{"X.691 11.8", asn1.APER, packedInteger(128, wire.Range{}), "80 02 0080"},
		{"X.691 11.8", asn1.APER, packedInteger(-128, wire.Range{}), "80 01 80"},
		{"X.691 11.8", asn1.APER, packedInteger(math.MinInt64, wire.Range{}), "80 08 8000000000000000"},
		{"X.691 13.1", asn1.APER, packedInteger(7, extensible), "b8"},
		{"X.691 13.1", asn1.APER, packedInteger(8, extensible), "c0 01 08"},
		{"X.696 10.3 a", asn1.OER, packedInteger(5, between(3, 255)), "01 05"},
		{"X.696 10.3 c", asn1.OER, packedInteger(1, between(0, 65536)), "01 00000001"},
		{"X.696 10.3 e", asn1.OER, packedInteger(128, fromOne), "01 01 80"},
		{"X.696 10.4 b", asn1.OER, packedInteger(-1, between(-1, 128)), "01 ffff"},
		{"X.696 10.4 e", asn1.OER, packedInteger(128, wire.Range{}), "01 02 0080"},
	})
	checkRefusals(t, []clauseCase{
		{"X.691 11.5.6", asn1.UPER, packedInteger(0, between(0, 4)), "d0"},
		{"X.691 11.8", asn1.APER, packedInteger(0, wire.Range{}), "80 00"},
		{"X.696 10.3 a", asn1.OER, packedInteger(0, between(3, 255)), "01 02"},
	})
}

func TestPackedLengthsAndFragments(t *testing.T) {
	const k16 = 16 << 10
	zeros := func(n int) sample { return packedOctets(make([]byte, n), anySize) }
	checkBothWays(t, []clauseCase{
		{"X.691 11.9.3.3", asn1.APER, packedOctets([]byte{1, 2, 3}, wire.Size{Min: 1, Max: 4}), "c0 010203"},
		{"X.691 11.9.3.3", asn1.APER, packedOctets([]byte{9}, wire.Size{Max: 65535}), "80 0001 09"},
		{"X.691 11.9.3.5", asn1.APER, packedOctets([]byte{9}, wire.Size{Min: 1, Max: 65536}), "80 01 09"},
		{"X.691 11.9.3.6", asn1.APER, zeros(0), "80 00"},
		{"X.691 11.9.3.6", asn1.APER, zeros(127), "80 7f" + filler(127)},
		{"X.691 11.9.3.7", asn1.APER, zeros(128), "80 8080" + filler(128)},
		{"X.691 11.9.3.7", asn1.APER, zeros(k16 - 1), "80 bfff" + filler(k16-1)},
		{"X.691 11.9.3.8", asn1.APER, zeros(k16), "80 c1" + filler(k16) + "00"},
		{"X.691 11.9.3.8", asn1.APER, zeros(4*k16 + 1), "80 c4" + filler(4*k16) + "01 00"},
		{"X.691 11.9.3.8", asn1.APER, zeros(6*k16 + 200), "80 c4" + filler(4*k16) + "c2" + filler(2*k16) + "80c8" + filler(200)},
		{"X.691 11.9.4.2", asn1.UPER, zeros(k16 + 1), "e080" + filler(k16-1) + "008000"},
		{"X.696 8.6.4", asn1.OER, zeros(127), "01 7f" + filler(127)},
		{"X.696 8.6.5", asn1.OER, zeros(128), "01 8180" + filler(128)},
		{"X.696 8.6.5", asn1.OER, zeros(4 * k16), "01 83010000" + filler(4*k16)},
	})
	checkRefusals(t, []clauseCase{
		{"X.691 11.9.3.8", asn1.APER, zeros(0), "80 c0 00"},
		{"X.691 11.9.3.8", asn1.APER, zeros(0), "80 c5" + filler(5*k16) + "00"},
		{"X.691 11.9.3.3", asn1.APER, packedOctets(nil, wire.Size{Min: 1, Max: 3}), "e0 01020304"},
	})
}

func TestPackedStrings(t *testing.T) {
	fixed := func(n int) wire.Size { return wire.Size{Min: n, Max: n} }
	checkBothWays(t, []clauseCase{
		{"X.691 16.9", asn1.APER, packedBits("\xff\xff", 16, fixed(16)), "ffff80"},
		{"X.691 16.10", asn1.APER, packedBits("\xff\xff\x80", 17, fixed(17)), "80 ffff80"},
		{"X.691 16.11", asn1.APER, packedBits("\xa0", 3, wire.Size{Max: 7}), "b0 a0"},
		{"X.691 16.11", asn1.UPER, packedBits("\xa0", 3, wire.Size{Max: 7}), "ba"},
		{"X.691 17.6", asn1.APER, packedOctets([]byte{0xff, 0}, fixed(2)), "ff8000"},
		{"X.691 17.7", asn1.APER, packedOctets([]byte{0xff, 0, 1}, fixed(3)), "80 ff0001"},
		{"X.691 17.3", asn1.APER, packedOctets([]byte{1, 2}, wire.Size{Min: 1, Max: 1, Extensible: true}), "c0 02 0102"},
		{"X.691 30.5.2", asn1.UPER, packedText("AB", wire.IA5String, fixed(2)), "c184"},
		{"X.691 30.5.2", asn1.APER, packedText("ABC", wire.IA5String, fixed(3)), "80 414243"},
		{"X.691 30.5.2", asn1.APER, packedText("é", wire.BMPString, anySize), "80 01 00e9"},
		{"X.691 30.5.4 b", asn1.UPER, packedText(" 9", wire.NumericString, fixed(2)), "8500"},
		{"X.691 30.5.4 b", asn1.UPER, packedText("ca", wire.IA5String, fixed(2), 'a', 'c'), "c0"},
		{"X.691 30.4", asn1.APER, packedText("123", wire.IA5String, wire.Size{Min: 1, Max: 1, Extensible: true}, '0', '9'), "c0 03 1230"},
		{"X.691 30.6", asn1.APER, packedText("é", wire.UTF8String, fixed(1)), "80 02 c3a9"},
		{"X.696 13.3", asn1.OER, packedBits("\xa0", 3, anySize), "01 02 05 a0"},
		{"X.696 14.1", asn1.OER, packedOctets([]byte{1, 2}, fixed(2)), "01 0102"},
		{"X.696 27.2", asn1.OER, packedText("é", wire.BMPString, fixed(1)), "01 00e9"},
	})
	checkRefusals(t, []clauseCase{
		{"X.691 30.5.4 b", asn1.UPER, packedText("", wire.NumericString, fixed(1)), "d8"},
		{"X.680 41.4", asn1.APER, packedText("", wire.PrintableString, anySize), "80 01 5f"},
		{"X.691 30.6", asn1.APER, packedText("", wire.UTF8String, anySize), "80 01 c3"},
		{"X.696 13.3.2", asn1.OER, packedBits("", 0, anySize), "01 02 08 00"},
	})
}

func TestPackedRealsAndTags(t *testing.T) {
	checkBothWays(t, []clauseCase{
		{"X.691 15", asn1.APER, packedReal(0, 0), "80 00"},
		{"X.691 15", asn1.APER, packedReal(-0.75, 0), "80 03 c0fe03"},
		{"X.696 12.2", asn1.OER, packedReal(1.5, 32), "01 3fc00000"},
		{"X.696 12.3", asn1.OER, packedReal(-2, 64), "01 c000000000000000"},
		{"X.696 12.4", asn1.OER, packedReal(math.Inf(1), 0), "01 01 40"},
		{"X.696 8.7.2.2", asn1.OER, packedTag(wire.Context | 62), "01 be"},
		{"X.696 8.7.2.3", asn1.OER, packedTag(wire.Application | 63), "01 7f3f"},
		{"X.696 8.7.2.3", asn1.OER, packedTag(wire.Private | 128), "01 ff8100"},
	})
}
