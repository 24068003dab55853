package extract

import (
	"strings"
	"unicode"
)

const keywordDefinitions = "DEFINITIONS"

// maxHeaderLines bounds the lines of code on either side of DEFINITIONS.
const maxHeaderLines = 32

// A gap is the text before, between or after modules.
type gap struct {
	end       int  // where the next module's first line starts, or the text ends
	hasModule bool // whether one follows
	hasText   bool // anything but comments
	hasSyntax bool // "::=", the mark of ASN.1 that has lost its header
	hasProse  bool // the marks of a document: headings, sentences, pages or markers
}

// A codeLine is a line that is more than comments.
type codeLine struct {
	start  int
	code   string
	before gap // the gap, if it ended here
}

// findGap reads from c, which is outside any module, up to the next header.
func findGap(c cursor) gap {
	var (
		g        gap
		lx       lexer
		recent   []codeLine
		inSample bool
	)
	lastCommentEnd := -2 // not yet looked for
	for !c.done() {
		start := c.pos
		l := c.next()
		if m := l.marker(); m != noMarker {
			inSample = m == sampleMarker
			g.hasProse = g.hasProse || inSample
		}
		inSample = inSample && !isClauseHeading(l.text) // should its stop marker be missing
		if l.furniture || inSample {
			g.hasText, g.hasProse = true, true
			continue
		}

		// In prose a quote or "/*" need not be closed. Only a comment that
		// starts its line and does end is believed.
		wasInComment := lx.commentDepth > 0
		code, _ := lx.scan(withoutToolMark(l))
		lx.inString = false
		if lx.commentDepth > 0 && !wasInComment {
			if lastCommentEnd == -2 {
				lastCommentEnd = strings.LastIndex(c.text, "*/")
			}
			if lastCommentEnd < c.pos || len(strings.Fields(code)) > 1 && !strings.Contains(code, keywordDefinitions) {
				lx.commentDepth = 0
			}
		}
		code = strings.TrimSpace(code)
		if code == "" {
			continue
		}

		if len(recent) == maxHeaderLines {
			recent = recent[1:]
		}
		recent = append(recent, codeLine{start, code, g})
		if i := indexWord(code, keywordDefinitions); i >= 0 && isHeaderTail(code[i+len(keywordDefinitions):], c, lx) {
			recent[len(recent)-1].code = code[:i]
			first := firstHeaderLine(recent)
			g = first.before
			g.end, g.hasModule = first.start, true
			return g
		}
		g.hasText = true
		g.hasSyntax = g.hasSyntax || strings.Contains(code, "::=")
		g.hasProse = g.hasProse || isClauseHeading(code) || isWordy(code)
	}
	g.end = c.pos
	return g
}

// isHeaderTail reports whether code, which follows DEFINITIONS and goes on at
// rest, is the end of a module header (X.680 13.1). It takes any words in upper
// case, so that a mistake among them is left for the parser to find.
func isHeaderTail(code string, rest cursor, lx lexer) bool {
	const maxLines = 4 * maxHeaderLines // with comments and a page break
	for range maxLines {
		after := strings.TrimLeftFunc(code, func(r rune) bool { return 'A' <= r && r <= 'Z' || unicode.IsSpace(r) })
		words := code[:len(code)-len(after)]
		if strings.HasPrefix(after, "::=") || strings.HasPrefix(after, ":=") || indexWord(words, "BEGIN") >= 0 {
			return true
		}
		if after != "" || rest.done() || strings.Contains(words, keywordDefinitions) {
			break
		}
		code = ""
		if l := rest.next(); !l.furniture {
			code, _ = lx.scan(l)
		}
	}
	return false
}

// firstHeaderLine walks back from DEFINITIONS, over the module's identifiers,
// to the line that has its name.
func firstHeaderLine(lines []codeLine) codeLine {
	depth := 0
	for i := len(lines) - 1; i >= 0; i-- {
		code := lines[i].code
		depth += strings.Count(code, "}") - strings.Count(code, "{")
		if depth <= 0 && code != "" && code[0] != '{' && code[0] != '"' {
			return lines[i]
		}
	}
	if depth > 0 && len(lines) == maxHeaderLines {
		return lines[len(lines)-1]
	}
	return lines[0]
}

// withoutToolMark blanks the ".$" and ".#" that TS 29.002 and its relatives
// hide before the first and last line of a module.
func withoutToolMark(l line) line {
	if strings.HasPrefix(l.text, ".$") || strings.HasPrefix(l.text, ".#") {
		l.text = "  " + l.text[2:]
	}
	return l
}

// indexWord returns where word first stands by itself in code, or -1.
func indexWord(code, word string) int {
	inName := func(i int) bool { return 0 <= i && i < len(code) && isNameByte(code[i]) }
	for from := 0; ; {
		i := strings.Index(code[from:], word)
		if i < 0 {
			return -1
		}
		i += from
		from = i + len(word)
		if !inName(i-1) && !inName(from) {
			return i
		}
	}
}
