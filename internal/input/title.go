package input

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// hexRun matches enough hex to be a message, or part of one.
	hexRun = regexp.MustCompile(`[[:xdigit:]]{10}|\b([[:xdigit:]]{2}[ :,]+){3}[[:xdigit:]]{2}\b|(0x[[:xdigit:]]+\W+){2}`)

	// timestamp matches a date or a time, whose digits must not be taken for hex.
	timestamp = regexp.MustCompile(`\b(\d{4}[-/]\d\d[-/]\d\d([ T]\d\d:\d\d(:\d\d([.,]\d+)?)?Z?)?|\d\d:\d\d:\d\d\.\d+)`)
)

// isTitle reports whether text is words, and cannot be a damaged message.
func isTitle(text string) bool {
	const maxTitle = 1000
	if len(text) > maxTitle {
		return false
	}
	undated := timestamp.ReplaceAllString(text, "")
	isRule := len(text) > 2 && strings.Trim(text, "=-_*~ ") == ""       // a horizontal line
	isTime := undated != text && strings.Trim(undated, " IO<>[]") == "" // as text2pcap has above a packet
	return isRule || isTime || hasWord(undated, 3) && !hexRun.MatchString(undated)
}

// hasWord reports whether text has a word of at least n letters that is not hex.
func hasWord(text string, n int) bool {
	isGap := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for word := range strings.FieldsFuncSeq(text, isGap) {
		letters, hexDigits := 0, 0
		for _, c := range word {
			if unicode.IsLetter(c) {
				letters++
			}
			if c < unicode.MaxASCII && isHexDigit(byte(c)) {
				hexDigits++
			}
		}
		isMostlyHex := 4*hexDigits > 3*len(word)
		if letters >= n && !isMostlyHex && !isDigit(word[0]) {
			return true
		}
	}
	return false
}

// titles holds back lines of words until it is known what they are. If a message follows,
// they were a title, and get a warning. If none does, they were probably meant as
// the data, in some format that we do not know, and they get an error.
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

// confirm accepts the held lines as a title.
func (t *titles) confirm() {
	if t.count > 0 {
		t.warn(t.first.place(), "skipped %s, taken for a title", excerpt(t.first.text))
	}
	t.count = 0
}

// reject reports the held lines as not being in the expected format.
func (t *titles) reject(expected string) {
	if t.count > 0 {
		t.fail(t.first.place(), "expected %s, found %s; if it is in another format, name that with --from",
			expected, excerpt(t.first.text))
	}
}
