package input

import (
	"bytes"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/internal/charset"
)

// A line is a line of text, without its end.
type line struct {
	number int
	text   string
}

func (l line) place() Place { return Place{Line: l.number} }

// readText reads any of the formats that are text.
func (r *reader) readText() {
	buffered := r.buffered()
	sample := charset.Decode(buffered[:min(len(buffered), sampleSize)])
	if r.Format == Auto && r.IsMessage != nil && r.IsMessage(sample) {
		r.push(charset.NewExactReader(r.in))
		r.readWhole()
		return
	}

	r.push(charset.NewReader(r.in))
	sampleLines := strings.FieldsFunc(string(sample), func(c rune) bool { return c == '\n' })
	format := r.Format
	if format == Auto {
		format = detectNotation(sampleLines)
	}
	switch format {
	case PEM:
		r.readPEM()
	case Base64:
		r.readBase64(wrapWidth(sampleLines))
	default:
		r.readHex(format == WrappedHex)
	}
}

// sampleSize is how much of a text is examined to detect its notation.
const sampleSize = 64 << 10

// detectNotation returns the format of a text. The lines vote, so that one damaged line does not decide.
func detectNotation(lines []string) Format {
	lead := 0 // the votes for base64, less those for hex
	for _, text := range lines {
		if strings.HasPrefix(strings.TrimSpace(text), pemBegin) {
			return PEM
		}
		text = withoutComment(text)
		if strings.Trim(text, "A") == "" {
			continue // blank, or zeros in base64
		}
		if _, err := appendHex(nil, text); err == nil {
			lead--
		} else if looksLikeBase64(text) {
			lead++
		}
	}
	if lead > 0 {
		return Base64
	}
	return Hex
}

// lines yields the lines of the input. A line that is too long to be a message gives an error instead.
func (r *reader) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		for number := 1; !r.stopped; number++ {
			text, ended, fits := r.readLine(number)
			if !ended && (text == "" || r.readErr != nil) {
				return
			}
			if fits && !yield(line{number, normalizeLine(text)}) {
				return
			}
		}
	}
}

// readLine reads one line. The result ended says whether it had a line end. If the line
// is too long, readLine reports that, skips it, and returns false for fits.
func (r *reader) readLine(number int) (text string, ended, fits bool) {
	var parts []string
	allowance := 3*r.MaxSize + sampleSize // each byte may take two digits and a space
	for !ended && !r.stopped {
		chunk := r.buffered()
		if len(chunk) == 0 {
			break
		}
		size := len(chunk)
		if i := bytes.IndexByte(chunk, '\n'); i >= 0 {
			chunk = chunk[:i]
			size = i + 1
			ended = true
		}
		if allowance >= 0 {
			parts = append(parts, string(chunk))
			allowance -= len(chunk)
			if allowance < 0 {
				parts = nil
				r.fail(Place{Line: number}, "%w", r.tooLarge())
			}
		}
		r.skip(int64(size))
	}
	return strings.Join(parts, ""), ended, allowance >= 0
}

var terminalColour = regexp.MustCompile("\x1B\\[[0-9;]*[mK]")

// normalizeLine undoes what terminals, browsers and word processors do to a line. It removes
// colours and invisible characters, and turns curly quotes and special spaces into plain ones.
func normalizeLine(text string) string {
	if !strings.ContainsFunc(text, func(c rune) bool { return c > '~' || c < ' ' && c != '\t' }) {
		return text
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	return strings.Map(func(c rune) rune {
		switch {
		case c == '‘' || c == '’':
			return '\''
		case c == '“' || c == '”':
			return '"'
		case unicode.IsSpace(c):
			return ' '
		case unicode.Is(unicode.Cf, c):
			return -1
		}
		return c
	}, terminalColour.ReplaceAllString(text, ""))
}

// withoutComment returns text without surrounding space, and without a comment at its end.
func withoutComment(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || text[0] == ';' || text[0] == '%' {
		return ""
	}
	for _, opener := range []string{"#", "//", "--"} {
		if i := commentIndex(text, opener); i >= 0 {
			text = strings.TrimSpace(text[:i])
		}
	}
	return text
}

// commentIndex returns where opener begins a comment in text, or -1. Base64 may contain
// "//" and "--" too, so an opener counts only at the start or after a separator.
func commentIndex(text, opener string) int {
	from := 0
	for {
		i := strings.Index(text[from:], opener)
		if i < 0 {
			return -1
		}
		i += from
		if i == 0 || strings.IndexByte(" \t,;", text[i-1]) >= 0 {
			return i
		}
		from = i + 1
	}
}

// excerpt returns the start of text, quoted, for an error.
func excerpt(text string) string {
	const maxExcerpt = 40
	text = strings.TrimSpace(text)
	if len(text) > maxExcerpt {
		text = strings.ToValidUTF8(text[:maxExcerpt], "") + "..."
	}
	return strconv.Quote(text)
}
