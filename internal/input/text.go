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
	arrived := r.arrived()
	sample := charset.Decode(arrived[:min(len(arrived), sampleSize)])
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

// sampleSize is how much of a text tells its notation.
const sampleSize = 64 << 10

// detectNotation lets the lines vote, so that a damaged one does not decide.
func detectNotation(lines []string) Format {
	lead := 0 // of base64 over hex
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

// lines yields the lines of the input. It reports and leaves out
// those too long to be a message.
func (r *reader) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		for number := 1; !r.stopped; number++ {
			text, ended, fits := r.readLine(number)
			if !ended && (text == "" || r.readErr != nil) {
				return
			}
			if fits && !yield(line{number, withoutNoise(text)}) {
				return
			}
		}
	}
}

// readLine returns a line, and whether it ended before the input did.
func (r *reader) readLine(number int) (text string, ended, fits bool) {
	var parts []string
	room := 3*r.MaxSize + sampleSize // two digits and a space a byte
	for !ended && !r.stopped {
		chunk := r.arrived()
		if len(chunk) == 0 {
			break
		}
		size := len(chunk)
		if i := bytes.IndexByte(chunk, '\n'); i >= 0 {
			chunk = chunk[:i]
			size = i + 1
			ended = true
		}
		if room >= 0 {
			parts = append(parts, string(chunk))
			room -= len(chunk)
			if room < 0 {
				parts = nil
				r.fail(Place{Line: number}, "%w", r.tooLarge())
			}
		}
		r.skip(int64(size))
	}
	return strings.Join(parts, ""), ended, room >= 0
}

var terminalColour = regexp.MustCompile("\x1B\\[[0-9;]*[mK]")

// withoutNoise undoes what terminals, browsers and word processors add.
func withoutNoise(text string) string {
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

// withoutComment returns text trimmed, and without a comment to its end. Since
// base64 has "//" and "--" too, one that follows text needs a space before it.
func withoutComment(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || text[0] == ';' || text[0] == '%' {
		return ""
	}
	for _, opener := range []string{"#", "//", "--"} {
		for from := 0; ; {
			i := strings.Index(text[from:], opener)
			if i < 0 {
				break
			}
			i += from
			if i == 0 || strings.IndexByte(" \t,;", text[i-1]) >= 0 {
				text = strings.TrimSpace(text[:i])
				break
			}
			from = i + 1
		}
	}
	return text
}

var (
	// hexRun is enough hex to be a message, or what is left of one.
	hexRun    = regexp.MustCompile(`[[:xdigit:]]{10}|\b([[:xdigit:]]{2}[ :,]+){3}[[:xdigit:]]{2}\b|(0x[[:xdigit:]]+\W+){2}`)
	timestamp = regexp.MustCompile(`\b(\d{4}[-/]\d\d[-/]\d\d([ T]\d\d:\d\d(:\d\d([.,]\d+)?)?Z?)?|\d\d:\d\d:\d\d\.\d+)`)
)

// isTitle reports whether text is words, and cannot be a damaged message.
func isTitle(text string) bool {
	const maxTitle = 1000
	if len(text) > maxTitle {
		return false
	}
	undated := timestamp.ReplaceAllString(text, "")
	isRule := len(text) > 2 && strings.Trim(text, "=-_*~ ") == ""
	isTime := undated != text && strings.Trim(undated, " IO<>[]") == "" // as text2pcap has above a packet
	return isRule || isTime || hasWord(undated, 3) && !hexRun.MatchString(undated)
}

// hasWord reports whether text has a word of at least n letters that is not hex.
func hasWord(text string, n int) bool {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		letters, hexDigits := 0, 0
		for _, c := range word {
			if unicode.IsLetter(c) {
				letters++
			}
			if c < unicode.MaxASCII && isHexDigit(byte(c)) {
				hexDigits++
			}
		}
		if letters >= n && 4*hexDigits <= 3*len(word) && !isDigit(word[0]) {
			return true
		}
	}
	return false
}

// titles holds back lines of words until a message shows them to be a title.
// Without one, they were what the user meant us to read.
type titles struct {
	*reader
	first line
	count int
}

func (t *titles) add(l line) {
	t.count++
	if t.count == 1 {
		t.first = l
	}
}

func (t *titles) confirm() {
	if t.count > 0 {
		t.warn(t.first.place(), "skipped %s, taken for a title", excerpt(t.first.text))
	}
	t.count = 0
}

func (t *titles) refuse(expected string) {
	if t.count > 0 {
		t.fail(t.first.place(), "expected %s, found %s; if it is in another format, name that with --from",
			expected, excerpt(t.first.text))
	}
}

func excerpt(text string) string {
	const maxExcerpt = 40
	text = strings.TrimSpace(text)
	if len(text) > maxExcerpt {
		text = strings.ToValidUTF8(text[:maxExcerpt], "") + "..."
	}
	return strconv.Quote(text)
}
