// Package charset turns the bytes of a user's file into text.
//
// Editors, shells and spreadsheets save the same text in many ways. Every reader
// of a text file calls [NewReader] or [Decode], and then sees only one form:
//
//   - The encoding is UTF-8. UTF-16 is converted, with a byte order mark or without.
//   - No line starts with a byte order mark. Joining files leaves such marks.
//   - There is no DOS end-of-file mark.
//   - Every line ends in "\n", and not in "\r\n" or "\r".
//
// Bytes that are not valid UTF-8 pass unchanged, because only the caller knows
// whether to refuse them or to guess with [FromWindows1252].
//
// The bytes of a protocol message must stay exact, so they do not go through this
// clean-up. [NewExactReader] reads a file that holds such a message.
//
// charset.go finds the encoding, and clean.go does the rest.
package charset

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// ByteOrderMark is U+FEFF, with which many Windows programs start a file.
	ByteOrderMark = "\uFEFF"
	// EndMark is Ctrl-Z, with which DOS and Windows' copy command end a file.
	EndMark = "\x1A"

	// HeadSize is how many bytes [Decode] looks at to recognise UTF-16.
	HeadSize = 1024
	// unitSize is the size of one UTF-16 code unit.
	unitSize = 2
)

// NewReader returns the text of r in the form that the package comment describes.
//
// It suits pipes: it delivers a line as soon as the "\r" or "\n" that ends it has
// arrived. For the same reason it recognises UTF-16 by the first character alone,
// which must be a byte order mark or ASCII.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(NewExactReader(r), new(cleaner))
}

// NewExactReader is like [NewReader], but only converts to UTF-8 and drops the
// leading byte order mark. It is for a file that holds a protocol message, such
// as H.248 text, where a line end inside a quoted string is part of the value.
func NewExactReader(r io.Reader) io.Reader {
	in := bufio.NewReader(r)
	first, _ := in.Peek(unitSize) // an error comes again on the next read
	if utf16 := UTF16(first); utf16 != nil {
		return utf16.NewDecoder().Reader(in)
	}
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

// Decode returns a copy of data in the form that the package comment describes.
//
// It can look ahead, which [NewReader] must not, and so it understands two more
// cases. UTF-16 may start with any character. And "\r\r\n", which is what two
// conversions to Windows line ends leave, is one line end rather than two.
func Decode(data []byte) []byte {
	head := data[:min(len(data), HeadSize)]
	first := data[:min(len(data), unitSize)]
	if utf16 := cmp.Or(UTF16(head), UTF16(first)); utf16 != nil {
		data, _ = utf16.NewDecoder().Bytes(data) // it replaces what is invalid, and never fails
	}
	if doubled := []byte("\r\r\n"); bytes.Contains(data, doubled) {
		data = bytes.ReplaceAll(data, doubled, []byte("\r\n"))
	}
	text, _, _ := transform.Bytes(new(cleaner), data) // a cleaner never fails
	return text
}

// UTF16 returns the encoding of a text that begins with head, or nil if it is
// not UTF-16. It goes by the byte order mark, or else by the zero half of each
// ASCII character. Callers use it to tell text from binary data.
func UTF16(head []byte) encoding.Encoding {
	if len(head) < unitSize {
		return nil
	}
	var zeros [unitSize]int // at even and at odd offsets
	for i, b := range head {
		if b == 0 {
			zeros[i%unitSize]++
		}
	}
	mostlyZero := func(half int) bool { return zeros[half] > len(head)/4 && zeros[1-half] <= len(head)/64 }

	switch {
	case bytes.HasPrefix(head, []byte("\xFF\xFE")), mostlyZero(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xFE\xFF")), mostlyZero(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// FromWindows1252 converts each line of text that is not valid UTF-8 from
// Windows-1252. It decides line by line, since files that were pasted together
// mix the two encodings.
func FromWindows1252(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	out := make([]byte, 0, len(text)+len(text)/16)
	for line := range bytes.Lines(text) {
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
