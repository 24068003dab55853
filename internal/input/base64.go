package input

import (
	"encoding/base64"
	"errors"
	"strings"
)

// decodeBase64 takes both alphabets of RFC 4648, with or without padding.
func decodeBase64(text string) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	unpadded := strings.TrimRight(text, "=")
	if len(unpadded) < len(text) && (len(text)%4 != 0 || len(text)-len(unpadded) > 2) {
		return nil, errors.New("the base64 has lost or gained characters")
	}
	data, err := encoding.DecodeString(unpadded)
	if at, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return nil, errors.New("this is not base64, from " + excerpt(unpadded[min(int(at), len(unpadded)):]))
	}
	return data, err
}

// looksLikeBase64 tells base64 from the words and the mistyped hex that would
// also decode as such.
func looksLikeBase64(text string) bool {
	text = strings.Trim(text, `"'`)
	if _, err := decodeBase64(text); err != nil || len(text) < 4 {
		return false
	}
	if strings.HasSuffix(text, "=") {
		return true
	}
	var upper, lower, notHex int
	for i := range len(text) {
		switch b := text[i]; {
		case 'A' <= b && b <= 'Z' && i > 0:
			upper++
		case 'a' <= b && b <= 'z':
			lower++
		}
		if !isHexDigit(text[i]) {
			notHex++
		}
	}
	isWord := upper == 0 || len(text) < 16 && (len(text)%4 != 0 || lower == 0 && !strings.HasPrefix(text, "A"))
	return !isWord && (4*notHex > len(text) || 4*strings.Count(text, "A") > len(text))
}

// wrapWidth returns the width at which the base64 in lines is wrapped, or 0 if
// each line is a message. Wrapped text has a usual width, which no line passes.
func wrapWidth(lines []string) int {
	widest := 0
	for _, text := range lines {
		text = withoutComment(text)
		if !strings.Contains(text, " ") {
			widest = max(widest, len(text))
		}
	}
	if widest == 60 || widest == 64 || widest == 72 || widest == 76 {
		return widest
	}
	return 0
}

// readBase64 reads a message a line, where a full line of the given width goes
// on in the next.
func (r *reader) readBase64(width int) {
	var (
		block   base64Block
		top     = titles{reader: r}
		started bool
	)
	for l := range r.lines() {
		text := strings.TrimSpace(l.text)
		if _, err := decodeBase64(text); err != nil || !started && !looksLikeBase64(text) {
			text = strings.Trim(withoutComment(text), `"'`)
		}
		if !started && r.Format == Auto && isTitle(text) && !looksLikeBase64(text) ||
			!started && strings.Contains(text, " ") && isTitle(text) {
			top.add(l)
			continue
		}
		if text != "" {
			started = true
			top.confirm()
			block.add(r, l.number, text)
		}
		if len(text) != width || text == "" || strings.HasSuffix(text, "=") {
			block.end(r)
		}
	}
	block.end(r)
	top.refuse("base64")
}

// A base64Block gathers the lines of one message.
type base64Block struct {
	line     int // the first, or 0 if there is none yet
	text     strings.Builder
	tooLarge bool
}

func (b *base64Block) add(r *reader, number int, text string) {
	if b.line == 0 {
		b.line = number
	}
	if !b.tooLarge && (b.text.Len()+len(text))/4*3 > r.MaxSize+2 {
		b.tooLarge = true
		r.fail(Place{Line: b.line}, "%w", r.tooLarge())
	}
	if !b.tooLarge {
		b.text.WriteString(text)
	}
}

func (b *base64Block) end(r *reader) {
	if b.line != 0 && !b.tooLarge {
		if data, err := decodeBase64(b.text.String()); err != nil {
			r.fail(Place{Line: b.line}, "%w", err)
		} else {
			r.emit(Message{Bytes: data, Place: Place{Line: b.line}})
		}
	}
	*b = base64Block{}
}

const (
	pemBegin = "-----BEGIN "
	pemEnd   = "-----END "
)

// readPEM reads each block of RFC 7468, which allows any text between them.
// encoding/pem would pass over a damaged block in silence.
func (r *reader) readPEM() {
	var block base64Block
	found := false
	unended := func() {
		if block.line != 0 {
			r.fail(Place{Line: block.line}, "this PEM block has no END line")
		}
	}
	for l := range r.lines() {
		switch text := strings.TrimSpace(l.text); {
		case strings.HasPrefix(text, pemBegin):
			unended()
			block, found = base64Block{line: l.number}, true
		case strings.HasPrefix(text, pemEnd):
			if block.line == 0 {
				r.fail(l.place(), "this PEM block has no BEGIN line")
			}
			block.end(r)
		case block.line != 0 && (block.text.Len() > 0 || !strings.Contains(text, ":")): // not a header of RFC 1421
			block.add(r, l.number, strings.ReplaceAll(text, " ", ""))
		}
	}
	unended()
	if !found {
		r.fail(Place{}, "expected PEM, but no line starts with %q", pemBegin)
	}
}
