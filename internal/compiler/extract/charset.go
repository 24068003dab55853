package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// sniffSize is how much of a file tells its kind.
const sniffSize = 1024

// decodeText returns data as UTF-8 with "\n" line ends and no byte order mark.
func decodeText(data []byte) string {
	if utf16 := detectUTF16(data[:min(len(data), sniffSize)]); utf16 != nil {
		data, _ = utf16.NewDecoder().Bytes(data) // it replaces what is invalid, and never fails
	} else if !utf8.Valid(data) {
		data = fromWindows1252(data)
	}
	text := strings.TrimPrefix(string(data), "\uFEFF")
	text = strings.TrimRight(text, "\x00\x1A") // padding, and the end-of-file mark of DOS
	if !strings.Contains(text, "\r") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		line, rest, found := strings.Cut(text, "\r")
		if out.WriteString(line); !found {
			return out.String()
		}
		out.WriteByte('\n')
		if text, found = strings.CutPrefix(rest, "\r\n"); !found { // two conversions to Windows leave "\r\r\n"
			text = strings.TrimPrefix(rest, "\n")
		}
	}
}

// detectUTF16 goes by the byte order mark, or else by the zero half of each
// ASCII character. It returns nil for anything else.
func detectUTF16(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(half int) bool { return zeros[half] > len(head)/4 && zeros[1-half] <= len(head)/64 }
	switch {
	case bytes.HasPrefix(head, []byte("\xFF\xFE")), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xFE\xFF")), mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func isBinary(head []byte) bool {
	if len(head) < sniffSize {
		head = bytes.TrimRight(head, "\x00")
	}
	return bytes.IndexByte(head, 0) >= 0 && detectUTF16(head) == nil
}

// fromWindows1252 converts each line that is not UTF-8, since files that were
// pasted together mix the two.
func fromWindows1252(data []byte) []byte {
	out := make([]byte, 0, len(data)+len(data)/16)
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		if utf8.Valid(line) {
			out = append(out, line...)
			continue
		}
		for _, b := range line {
			out = utf8.AppendRune(out, charmap.Windows1252.DecodeByte(b))
		}
	}
	return out
}
