package input

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// spellings are ways to write the bytes 00 1a ff 61.
var spellings = []string{
	"001aff61", "001AFF61", "  00 1a ff 61  ", "00:1a:ff:61", "00-1A-FF-61", "001a ff61", "00,1a,ff,61", "00\t1a\tff\t61",
	"0x001aff61", "0x00 0x1a 0xff 0x61", "0x0, 0x1A, 0XFF, 0x61", "0x000x1a0xff0x61", `\x00\x1a\xff\x61`, `b'\x00\x1a\xff\x61'`,
	"'001AFF61'H", "‘001AFF61’H", "'001A\n  FF61'H", "'001AFF61'O", `"001aff61"`, "001aff61h", "00h 1Ah FFh 61h", "001aff61,,",
	"00\u00A01a\u200Bff61", "\x1B[32m001aff61\x1B[0m", "001aff61 # why", "001aff61 // why", "001aff61 -- why", "/* a */ 001aff61",
	"RX: 00 1a ff 61", "2024-01-05 10:00:00.123 [NGAP] pdu=001aff61", "value Foo ::= '001AFF61'H",
	"00:1a:\n  ff:61", "0x00, 0x1a,\n0xff, 0x61", "\"\\x00\\x1a\" \\\n\"\\xff\\x61\"",
	"{0x00, 0x1a, 0xff, 0x61}", "[0, 26, 255, 97]", "[0 26 255 97]", "[00 1a ff 61]", "{00, 1a, ff, 61}", "<<0,16#1A,255,97>>",
	"static const unsigned char pkt1[4] = {\n0x00, 0x1a, /* .} */\n\n0xff, 0x61 // a\n};\nunsigned int pkt1_len = 4;",
	"b := []byte{\n\t0, 0x1a,\n\t0xff, 97,\n}", "byte[] b = {0, 26, -1, (byte) 0x61};", "let b: [u8; 4] = [0, 26, 255, 97];",
	"0000   00 1a ff 61                                       ...a",
	"0000  00 1a ff 61   ...a", "000000 00 1a\n000002 ff 61\n000004",
	"00000000: 001a ff61                                ...a",
	"00000000  00 1a ff 61                                       |...a|\n00000004",
	"0000000 1a00 61ff\n0000004", "0000000 015000 060777\n0000004", "0000000 000 032 377 141\n0000004",
	"000000 00 1a ff 61                                      >...a<\n000004",
	"\t0x0000:  001a ff61    ...a", "0000: 001aff61      ...a",
	"ABr/YQ==", "ABr_YQ==", "-----BEGIN THING-----\nABr/\nYQ==\n-----END THING-----",
}

func TestSpellings(t *testing.T) {
	for _, in := range spellings {
		check(t, in, Options{}, "f:1 = 001aff61")
		second := fmt.Sprintf("f:%d = 001aff61", 2+strings.Count(in, "\n"))
		check(t, in+"\n"+in+"\n", Options{}, "f:1 = 001aff61", second)
	}
}

func TestCharsets(t *testing.T) {
	for _, charset := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			in, _ := charset.NewEncoder().String(strings.ReplaceAll("# café\n0011\n\n2233\n", "\n", end))
			check(t, in, Options{}, "f:2 = 0011", "f:4 = 2233")
		}
	}
}

func TestBadLines(t *testing.T) {
	check(t, "0011\n00zz11aa\n001\nsome words\n''H\n22", Options{}, "f:1 = 0011",
		"error: f:2:3: expected a hex digit, found 'z'", "error: f:3:1: an odd number of hex digits (3)",
		"error: f:4:1: expected a hex digit", "f:5 = ", "f:6 = 22")
	check(t, "00zz11aa", Options{}, "error: f:1:3: expected a hex digit")
	check(t, "00 1z: 22 33", Options{}, "error: f:1:5: expected a hex digit")
	check(t, "got 00 11 22 33 oops\n00", Options{}, "error: f:1:1:", "f:2 = 00")
	check(t, "'0011\n", Options{}, "error: f:1: this quote is not closed")
	check(t, "{0x00,\n0x1g}\n{1, 2}\n[10, 20]\n{0x01,", Options{}, `error: f:2: expected a byte, found "0x1g"`, "f:3 = 0102",
		"error: f:4: these numbers may be hex or decimal", "error: f:5: this array is not closed")
	check(t, "00\n/* open\n11", Options{}, "f:1 = 00", "error: f:2: this comment is not closed")
	check(t, "001122\n"+strings.Repeat("0", 1<<17)+"\n00", Options{MaxSize: 2},
		"error: f:1: the message is larger", "error: f:2: the message is larger", "f:3 = 00")
}

func TestTitles(t *testing.T) {
	check(t, "Messages\n========\nExported 2024-01-05 10:00:00\n\n0011\n", Options{}, `warning: f:1: skipped "Messages"`, "f:5 = 0011")
	check(t, "My trace\nABr/YQ==\n", Options{}, "warning: f:1:", "f:2 = 001aff61")
	check(t, "Frame (2 bytes):\n0000  00 11   ..\nI 10:00:00.5\n0000  22 33   \"3\n", Options{},
		"warning: f:1:", "f:2 = 0011", "warning: f:3:", "f:4 = 2233")
	check(t, "nothing but words\n", Options{}, `error: f:1: expected hex, found "nothing but words"`)
}

func TestDumps(t *testing.T) {
	const zeros = "00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00"
	for in, want := range map[string]string{
		"0000  61 62  ab":                            "6162",
		"0000  61 62 20 63 64   ab cd":               "6162206364",
		"0000  61 62  63":                            "616263",
		"00000000: 2320 2f2a  # /*":                  "23202f2a",
		"0000 1122 3344":                             "000011223344",
		"0000 11":                                    "000011",
		"0000000 1100 0022\n0000003":                 "001122",
		"00000000  " + zeros + "\n*\n00000020  01\n": strings.Repeat("00", 32) + "01",
		"0000000 " + zeros + "\n*\n0000040 01\n":     strings.Repeat("00", 32) + "01",
		"0000000 " + zeros + "\n0000016 01\n":        strings.Repeat("00", 16) + "01",
	} {
		check(t, in, Options{}, "f:1 = "+want)
	}
	check(t, "0000  00 11\n0004  22 33\n0006  44\n0000  55 66", Options{}, "error: f:2: the offset 0004 does not follow", "f:4 = 5566")
	check(t, "0000  00 11 22  33 zz", Options{}, "error: f:1: expected hex digits in this row")
	check(t, "00000010: 0011", Options{}, "warning: f:1: this dump starts at offset 00000010", "f:1 = 0011")
	check(t, "00000000  00 00\n*\n", Options{}, `error: f:1: this dump ends in "*"`)
	check(t, "00000000  00 00\n*\n70000000\n", Options{}, `error: f:1: the "*" rows`)
}

func TestDumpOfWholeFrame(t *testing.T) {
	frame := hex.Dump([]byte(ethernet(0x0800, sctpIn4(""))))
	for m := range Messages(strings.NewReader(frame), "f", Options{}) {
		if !strings.Contains(m.Hint, "text2pcap") {
			t.Errorf("the hint is %q", m.Hint)
		}
	}
}

func TestWrappedHex(t *testing.T) {
	full := strings.Repeat("ab", 30)
	check(t, full+"\ncd\n\nef", Options{Format: WrappedHex}, "f:1 = "+full+"cd", "f:4 = ef")
	for m := range Messages(strings.NewReader(full), "f", Options{}) {
		if !strings.Contains(m.Hint, "wrapped-hex") {
			t.Errorf("a line as wide as those of xxd -p has the hint %q", m.Hint)
		}
	}
}

func TestBase64(t *testing.T) {
	long := []byte(strings.Repeat("some \xff bytes", 8))
	text := base64.StdEncoding.EncodeToString(long)
	want := hex.EncodeToString(long)
	check(t, text[:76]+"\n"+text[76:]+"\nABr/YQ==", Options{}, "f:1 = "+want, "f:3 = 001aff61")
	check(t, text[:64]+"\n"+text, Options{}, "f:1 = "+want[:96], "f:2 = "+want)
	check(t, "ABr/YQ==\nAB?/YQ==\nABr/Y==\n//8=", Options{}, "f:1 = 001aff61",
		`error: f:2: this is not base64, from "?/YQ"`, "error: f:3: the base64 has lost", "f:4 = ffff")
	check(t, "AQEB"+strings.Repeat("A", 60)+"\nAAAA", Options{}, "f:1 = 010101"+strings.Repeat("00", 48))
	check(t, "0011", Options{Format: Base64}, "f:1 = d34d75")
}

func TestPEM(t *testing.T) {
	const begin, end = "-----BEGIN X-----\n", "-----END X-----\n"
	check(t, "Serial:\n 00:11\n"+begin+"Key: v\n\nAAE=\n"+end+begin+"A?\n"+end+end+begin+"AAE=\n", Options{},
		"f:3 = 0001", "error: f:8: this is not base64", "error: f:11: this PEM block has no BEGIN", "error: f:12: this PEM block has no END")
	check(t, "0011", Options{Format: PEM}, "error: f: expected PEM")
}

func FuzzText(f *testing.F) {
	fuzz(f, Options{}, append([]string{"\xff\xfe0\x000\x00", gzipped("00"), "00000000  00 00\n*\n00000010"}, spellings...)...)
}

// FuzzDump checks that no column of characters is ever taken for data.
func FuzzDump(f *testing.F) {
	f.Add([]byte("ab cd ef # 0123456789|  >"))
	f.Fuzz(func(t *testing.T, message []byte) {
		if len(message) == 0 {
			return
		}
		dump := hex.Dump(message)
		check(t, dump, Options{}, fmt.Sprintf("f:1 = %x", message))
		var wireshark strings.Builder
		for row := range strings.Lines(dump) {
			fmt.Fprintf(&wireshark, "%s  %s\n", row[4:58], row[61:len(row)-2])
		}
		check(t, wireshark.String(), Options{}, fmt.Sprintf("f:1 = %x", message))
	})
}

func TestBERThatLooksLikeUTF16(t *testing.T) {
	const emptyElements = "\x61\x84\x00\x20\x00\x20"
	if isUTF16Text([]byte(emptyElements + strings.Repeat("\x69\x00", 100))) {
		t.Error("it is taken for text")
	}
}
