package input

import (
	"bytes"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/busyhour/busyhour/internal/charset"
)

// sniffSize is how much of the input is examined to tell text from binary data.
const sniffSize = 512

// gzipMagic begins a gzip file that uses deflate.
const gzipMagic = "\x1F\x8B\x08"

// read detects the format, and reads the whole input.
func (r *reader) read() {
	if r.Format != Raw && bytes.HasPrefix(r.head(), []byte(gzipMagic)) {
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
		head := r.buffered()
		isLine := len(head) > 4 && head[len(head)-1] == '\n' && isText(head)
		if len(head) >= sniffSize || isLine || isCapture(head) {
			return r.peek(min(len(head), sniffSize))
		}
		longer := r.peek(len(head) + 1) // waits for more
		if len(longer) == len(head) {
			return longer // the input has ended
		}
	}
}

// isText reports whether head looks like text. It must have no control characters but
// white space and the escape of a terminal's colours. It must be UTF-8, except that a long
// head, or one with a line end, may have a few bytes of Windows-1252, as in a comment.
func isText(head []byte) bool {
	const escape, del = '\x1B', '\x7F'
	invalid := 0
	rest := bytes.TrimSuffix(head, []byte(charset.EndMark))
	for len(rest) > 0 {
		c, size := utf8.DecodeRune(rest)
		isSpace := '\t' <= c && c <= '\r'
		switch {
		case c < ' ' && !isSpace && c != escape, c == del:
			return false
		case c == utf8.RuneError:
			invalid++
		}
		rest = rest[size:]
	}
	if invalid == 0 {
		return true
	}
	return invalid <= len(head)/8 && (len(head) == sniffSize || bytes.ContainsAny(head, "\r\n"))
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
	if !isText(text) {
		return false
	}

	characters := len(head) / 2
	hasByteOrderMark := min(head[0], head[1]) >= 0xFE
	if hasByteOrderMark && ascii >= characters/4 {
		return true
	}
	beginsInASCII := len(text) >= 2 && max(text[0], text[1]) < utf8.RuneSelf
	return beginsInASCII && characters >= 4 && ascii > characters*3/4
}

// readWhole reads the input as one message.
func (r *reader) readWhole() {
	data, _ := r.take(nil, r.MaxSize+1) // one byte more, so that emit sees a message that is too large
	if r.readErr == nil {
		r.emit(Message{Bytes: data})
	}
}
