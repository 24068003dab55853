package input

import (
	"bytes"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/busyhour/busyhour/internal/charset"
)

// sniffSize is how much of the input tells text from bytes.
const sniffSize = 512

// read tells the format, and reads all of it.
func (r *reader) read() {
	if r.Format != Raw && bytes.HasPrefix(r.head(), []byte("\x1F\x8B\x08")) {
		unzipped, err := gzip.NewReader(r.in)
		if err != nil {
			r.fail(Place{}, "the gzip header is damaged or cut short; if this is not gzip, use --from raw")
			return
		}
		r.push(unzipped)
	}
	head := r.head()
	switch {
	case len(head) == 0:
	case r.Format == Capture, r.Format == Auto && isCapture(head):
		r.readCapture()
	case r.Format == Records, r.Format == Raw && r.Records, r.Format == Auto && r.isCDRFile(head):
		r.readRecords()
	case r.Format == Raw:
		r.readWhole()
	case r.Format != Auto, isText(head), isUTF16Text(head):
		r.readText()
	case r.Records:
		r.readRecords()
	default:
		r.readWhole()
	}
}

// head returns the start of the input. It does not wait for more than it needs,
// since a pipe may deliver one line or packet at a time.
func (r *reader) head() []byte {
	for {
		head := r.arrived()
		isLine := len(head) > 4 && head[len(head)-1] == '\n' && isText(head)
		if len(head) >= sniffSize || isLine || isCapture(head) || len(r.peek(len(head)+1)) == len(head) {
			return r.peek(min(len(head), sniffSize))
		}
	}
}

// isText allows for a few bytes of Windows-1252, as in a comment.
func isText(head []byte) bool {
	invalid := 0
	for rest := bytes.TrimSuffix(head, []byte(charset.EndMark)); len(rest) > 0; {
		c, size := utf8.DecodeRune(rest)
		switch {
		case c < ' ' && (c < '\t' || c > '\r') && c != '\x1B', c == '\x7F':
			return false
		case c == utf8.RuneError:
			invalid++
		}
		rest = rest[size:]
	}
	return invalid == 0 || invalid <= len(head)/8 && (len(head) == sniffSize || bytes.ContainsAny(head, "\r\n"))
}

// isUTF16Text reports whether head is text in UTF-16, and not a
// message that looks so. Without a byte order mark it must begin in ASCII, be nearly
// all ASCII, and be longer than a tiny message.
func isUTF16Text(head []byte) bool {
	head = head[:len(head)&^1]
	utf16 := charset.UTF16(head)
	if utf16 == nil {
		return false
	}
	text, _ := utf16.NewDecoder().Bytes(head)
	ascii := 0
	for _, b := range text {
		if b < utf8.RuneSelf {
			ascii++
		}
	}
	isMarked := min(head[0], head[1]) >= 0xFE
	beginsInASCII := len(text) >= 2 && max(text[0], text[1]) < utf8.RuneSelf
	return isText(text) && (isMarked && ascii >= len(head)/8 || beginsInASCII && len(head) >= 8 && ascii > len(head)*3/8)
}

// readWhole reads the input as one message.
func (r *reader) readWhole() {
	if data, _ := r.take(nil, r.MaxSize+1); r.readErr == nil {
		r.emit(Message{Bytes: data})
	}
}
