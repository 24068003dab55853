package extract

import (
	"regexp"
	"strings"
)

// lineBreak ends a line within a paragraph, in Word and in its text exports.
// It ends a comment, but does not count as a line in positions.
const lineBreak = '\v'

// A line is a line of a document, or of a paragraph that has line breaks.
type line struct {
	text             string
	end              string // "\n", a lineBreak, or nothing at the end of the text
	isHeaderOrFooter bool   // of a page, including its number and a copyright notice
}

// endsInLineBreak reports whether the line's paragraph goes on after it.
func (l line) endsInLineBreak() bool { return l.end == string(lineBreak) }

// code returns the trimmed code in the line, as if no comment or string were open before it.
func (l line) code() string {
	code, _ := new(lexer).scan(l)
	return strings.TrimSpace(code)
}

// A cursor reads lines. To look ahead, read from a copy.
type cursor struct {
	text         string
	pos          int
	paragraphEnd int  // of the paragraph that holds pos; kept so that it is searched for only once
	afterFooter  bool // the last line with text was an RFC's footer, so the next may be a header
}

func (c *cursor) done() bool { return c.pos == len(c.text) }

// next reads a line.
func (c *cursor) next() line {
	if c.paragraphEnd <= c.pos {
		c.paragraphEnd = len(c.text)
		if i := strings.IndexByte(c.text[c.pos:], '\n'); i >= 0 {
			c.paragraphEnd = c.pos + i
		}
	}
	stop := c.paragraphEnd
	if i := strings.IndexByte(c.text[c.pos:stop], lineBreak); i >= 0 {
		stop = c.pos + i
	}
	l := line{text: c.text[c.pos:stop]}
	c.pos = min(stop+1, len(c.text))
	l.end = c.text[stop:c.pos]
	l.isHeaderOrFooter = c.isHeaderOrFooter(strings.TrimSpace(l.text))
	return l
}

var (
	rfcFooter = regexp.MustCompile(`(?i)\[Page\s+[0-9ivx]+\]`)
	rfcHeader = regexp.MustCompile(`^(RFC \d+\s\s|(?i:Internet.Draft)\s\s).*\d$`)
	datedLine = regexp.MustCompile(`\pL{3,},?\s+(\d+,?\s+)?(19|20)\d\d$`)
	// The running titles of 3GPP, ETSI and ITU-T, in text made from a PDF.
	runningTitle = regexp.MustCompile(`^(Release \d+\s+|\d+\s+)*` +
		`((3GPP|ETSI) (T[SR]|E[NS]) \d.*(\(\d{4}-\d\d\)|Release \d+)|(Rec\. ITU-T|ITU-T Rec\.) [A-Z]\.\d.*)[\s\d]*$`)
	// ITU-T's footers, in all their forms: the title, its date, and the page's number on either side.
	ituFooter = regexp.MustCompile(`^(\d+\s+|[ivxl]+\s+)?(ITU-T |CCITT )?(Recommendation|Rec\.) (ITU-T )?[A-Z]\.\d[\w./ ]*?` +
		`\s*\((\d\d/)?\d{2,4}( E)?\).*$`)
)

// isHeaderOrFooter reports whether s, the line just read, belongs to the page rather
// than to the text. Each regular expression has a cheap test before it, since few lines do.
func (c *cursor) isHeaderOrFooter(s string) bool {
	if s == "" {
		return false
	}
	afterFooter := c.afterFooter
	c.afterFooter = false

	first, last := s[0], s[len(s)-1]
	switch {
	case s == "3GPP", isCopyrightLine(s), c.isPageNumber(s):
		return true
	case s == "ETSI": // a footer only if a new page follows, since it may also be a name
		rest := strings.TrimLeft(c.text[c.pos:], " \n")
		return strings.HasPrefix(rest, "\f") || strings.HasPrefix(rest, "3GPP") || strings.HasPrefix(rest, "ETSI ")
	case last != ']' && last != ')' && !isDigit(last), strings.Contains(s, "::="), strings.HasPrefix(s, "--"):
		return false // the other forms all end in a bracket or a digit, and are not ASN.1
	case strings.Contains(s, "[P") && rfcFooter.MatchString(s) && !strings.Contains(s, "--"):
		c.afterFooter = last == ']' // or else the next header shares the line
		return true
	case afterFooter && datedLine.MatchString(s) && !strings.Contains(s, " -- "):
		return true
	case strings.Contains(s, "Rec") && ituFooter.MatchString(s):
		return true
	case (first == 'R' || first == 'I') && rfcHeader.MatchString(s):
		return true
	}
	return (isDigit(first) || first == 'R' || first == 'I' || first == 'E') && runningTitle.MatchString(s)
}

// isCopyrightLine reports whether s is a publisher's notice, as IEEE and O-RAN have on each page.
// One that may begin or end a comment or a string is left to the lexer.
func isCopyrightLine(s string) bool {
	isNotice := strings.Contains(s, "©") || strings.HasPrefix(s, "Copyright (")
	return isNotice && !strings.ContainsAny(s, `*"`) && !strings.Contains(s, "--")
}

var pageNumber = regexp.MustCompile(`^(?i:page\s+)?\p{Pd}?\s*\d{1,4}\s*(\p{Pd}|(of|/)\s*\d+)?$`)

// isPageNumber reports whether s, the line just read, is only a number at the edge of a page.
func (c *cursor) isPageNumber(s string) bool {
	const longest = len("Page 1234 of 1234")
	if len(s) > longest || !pageNumber.MatchString(s) {
		return false
	}
	const space = " \t\n"
	start := strings.LastIndex(c.text[:c.pos], s)
	before := strings.TrimRight(c.text[:start], space)
	after := strings.TrimLeft(c.text[start+len(s):], space)
	code := strings.TrimRight(before, space+"\f")
	if strings.HasSuffix(code, "::=") || strings.HasSuffix(code, "(") || strings.HasSuffix(code, "..") {
		return false // the number is a value that the ASN.1 needs
	}
	nextLine, _, _ := strings.Cut(after, "\n")
	startsPage := strings.HasSuffix(before, "\f")
	return startsPage || strings.HasPrefix(after, "\f") || isCopyrightLine(nextLine)
}

// A marker is a comment that delimits ASN.1 in prose (TS 38.331 A.3.1.1).
type marker int

const (
	noMarker      marker = iota
	startMarker          // -- ASN1START
	stopMarker           // -- ASN1STOP, which may follow ASN.1 on its line
	exampleMarker        // -- /example/ ASN1START
)

var (
	startPattern = regexp.MustCompile(`^[\s\pZ]*\p{Pd}+[\s\pZ]*(/[^/]*/)?[\s\pZ]*ASN1START\b`)
	stopPattern  = regexp.MustCompile(`\p{Pd}[\s\pZ]*(/[^/]*/)?[\s\pZ]*ASN1STOP[\s\pZ]*(--.*)?$`)
)

// marker returns the marker that the line has, if any.
func (l line) marker() marker {
	if !strings.Contains(l.text, "ASN1ST") {
		return noMarker
	}
	match := startPattern.FindStringSubmatch(l.text)
	switch {
	case match != nil && match[1] != "":
		return exampleMarker
	case match != nil:
		return startMarker
	case stopPattern.MatchString(l.text):
		return stopMarker
	}
	return noMarker
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isAlnum(b byte) bool { return isDigit(b) || isLower(b) || isUpper(b) }

func isNameByte(b byte) bool { return isAlnum(b) || b == '-' || b == '_' || b == '&' }
