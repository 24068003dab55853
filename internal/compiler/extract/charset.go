package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/busyhour/busyhour/internal/charset"
)

// sniffSize is how much of a file tells its kind.
const sniffSize = 1024

// decodeText returns data as UTF-8 with "\n" line ends and no byte order mark.
func decodeText(data []byte) string {
	if utf16 := charset.UTF16(data[:min(len(data), sniffSize)]); utf16 != nil {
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
		out.WriteString(line)
		if !found {
			return out.String()
		}
		out.WriteByte('\n')
		text, found = strings.CutPrefix(rest, "\r\n")
		if !found { // two conversions to Windows leave "\r\r\n"
			text = strings.TrimPrefix(rest, "\n")
		}
	}
}

func isBinary(head []byte) bool {
	if len(head) < sniffSize {
		head = bytes.TrimRight(head, "\x00")
	}
	return bytes.IndexByte(head, 0) >= 0 && charset.UTF16(head) == nil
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
