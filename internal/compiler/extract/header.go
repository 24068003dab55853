package extract

import (
	"strings"
	"sync"
	"unicode"
)

const keywordDefinitions = "DEFINITIONS"

// maxHeaderLines bounds the lines of code on either side of DEFINITIONS.
const maxHeaderLines = 32

// A gap is the text before, between or after modules.
type gap struct {
	end       int  // where the next module's first line starts, or the text ends
	hasModule bool // whether one follows
	hasText   bool // whether it has anything but comments
	hasSyntax bool // whether it has "::=", and so perhaps ASN.1 without a header
	hasProse  bool // whether it has signs of a document: headings, sentences, pages or examples
}

// A codeLine is a line that is more than comments.
type codeLine struct {
	start  int
	code   string
	before gap // the gap as it would be if the module began on this line
}

// findGap reads from c, which is outside any module, up to the next header.
//
// A header is recognised by DEFINITIONS, but it may begin many lines before that word.
// So the recent lines are kept, to walk back through.
func findGap(c cursor) gap {
	var (
		g         gap
		lx        lexer
		recent    []codeLine
		inExample bool
	)
	// The text is searched for its last "*/" only once, and only if that is needed.
	lastCommentEnd := sync.OnceValue(func() int { return strings.LastIndex(c.text, "*/") })

	for !c.done() {
		start := c.pos
		l := c.next()
		if m := l.marker(); m != noMarker {
			inExample = m == exampleMarker
			g.hasProse = g.hasProse || inExample
		}
		inExample = inExample && !isClauseHeading(l.text) // in case its stop marker is missing
		if l.isHeaderOrFooter || inExample {
			g.hasText = true
			g.hasProse = true
			continue
		}

		// In prose a quote or "/*" need not be closed. So a string never goes on to the next
		// line, and a comment only if it does end, and does not begin within a sentence.
		wasInComment := lx.commentDepth > 0
		code, _ := lx.scan(withoutToolMark(l))
		lx.inString = false
		if lx.commentDepth > 0 && !wasInComment {
			isAmongWords := len(strings.Fields(code)) > 1 && !strings.Contains(code, keywordDefinitions)
			if isAmongWords || lastCommentEnd() < c.pos {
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
			g.end = first.start
			g.hasModule = true
			return g
		}
		g.hasText = true
		g.hasSyntax = g.hasSyntax || strings.Contains(code, "::=")
		g.hasProse = g.hasProse || isClauseHeading(code) || isWordy(code)
	}
	g.end = c.pos
	return g
}

// isHeaderTail reports whether the code after DEFINITIONS is the end of a module header
// (X.680 13.1). It reads further lines from rest if it needs them. It accepts any words
// in upper case, so that a mistake among them is left for the parser to find.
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
		l := rest.next()
		if !l.isHeaderOrFooter {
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
	if depth > 0 && len(lines) == maxHeaderLines { // a } without its {, so do not go back at all
		return lines[len(lines)-1]
	}
	return lines[0]
}

// withoutToolMark blanks the ".$" and ".#" that TS 29.002 and its relatives
// have as hidden text before the first and last line of a module.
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
