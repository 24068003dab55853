package input

import (
	"encoding/base64"
	"errors"
	"strings"
)

// decodeBase64 decodes text in either alphabet of RFC 4648, with or without padding.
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

// looksLikeBase64 reports whether text is probably meant as base64.
// Many words, and much mistyped hex, are valid base64 too.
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

	// A word has no capital after its first letter, unless it is a short one such as NGAP.
	// In base64, A stands for zero bits, which are common in messages.
	const shortText = 16
	isAcronym := lower == 0 && !strings.HasPrefix(text, "A")
	isWord := upper == 0 || len(text) < shortText && (len(text)%4 != 0 || isAcronym)
	isFarFromHex := 4*notHex > len(text)
	hasManyZeros := 4*strings.Count(text, "A") > len(text)
	return !isWord && (isFarFromHex || hasManyZeros)
}

// wrapWidth returns the width at which the base64 in lines is wrapped, or 0 if each line is a
// message. The text counts as wrapped if its longest line has a width that common tools use.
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

// readBase64 reads one message from each line. A line of exactly the given width goes on in the next.
func (r *reader) readBase64(width int) {
	var (
		block   base64Block
		top     = titles{reader: r}
		started bool
	)
	for l := range r.lines() {
		text := strings.TrimSpace(l.text)
		// Base64 may begin with "//", so remove comments only from a line that is not base64 as it stands.
		if _, err := decodeBase64(text); err != nil || !started && !looksLikeBase64(text) {
			text = strings.Trim(withoutComment(text), `"'`)
		}
		if !started && isTitle(text) && (strings.Contains(text, " ") || r.Format == Auto && !looksLikeBase64(text)) {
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
	top.reject("base64")
}

// A base64Block gathers the lines of one message.
type base64Block struct {
	line     int // the first, or 0 if there is none yet
	text     strings.Builder
	tooLarge bool
}

// add adds the text of the line with the given number. Past the size limit it reports an error, and keeps no more.
func (b *base64Block) add(r *reader, number int, text string) {
	if b.line == 0 {
		b.line = number
	}
	const maxPadding = 2
	decodedSize := (b.text.Len() + len(text)) / 4 * 3
	if !b.tooLarge && decodedSize > r.MaxSize+maxPadding {
		b.tooLarge = true
		r.fail(Place{Line: b.line}, "%w", r.tooLarge())
	}
	if !b.tooLarge {
		b.text.WriteString(text)
	}
}

// end emits the message, if there is one, and empties the block.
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

// readPEM reads each block of RFC 7468, which allows any text between blocks.
// It does not use encoding/pem, which skips a damaged block in silence.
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
			block = base64Block{line: l.number}
			found = true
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
