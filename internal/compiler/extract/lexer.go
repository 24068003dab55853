package extract

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// A lexer knows just enough of X.680 clause 12 to tell code from comments and
// strings, which may both span lines.
type lexer struct {
	commentDepth int
	inString     bool
}

func (lx *lexer) inCode() bool { return lx.commentDepth == 0 && !lx.inString }

// scan reads one line, and returns two versions of it. The code has no comments, and its
// strings are empty; it is for the heuristics. The repaired line is for the parser. It
// has everything, but with a word processor's changes undone.
func (lx *lexer) scan(l line) (code, repaired string) {
	s := l.text
	if lx.inCode() {
		// Nearly every line is plain code, perhaps with one comment to its end.
		i := indexSpecial(s)
		if i == len(s) {
			return s, s
		}
		if strings.HasPrefix(s[i:], "--") && !strings.Contains(s[i+2:], "--") && !l.endsInLineBreak() {
			return s[:i], s
		}
	}

	var r repair
	for s != "" {
		switch {
		case lx.commentDepth > 0:
			s = r.keep(s, lx.blockComment(s))
		case lx.inString:
			end := strings.IndexAny(s, quotes)
			if end < 0 {
				s = r.keep(s, len(s))
				break
			}
			_, size := utf8.DecodeRuneInString(s[end:])
			s = r.keep(s, end+size)
			lx.inString = false
		default:
			i := indexSpecial(s)
			r.writeCode(s[:i])
			s = s[i:]
			if s != "" {
				s = lx.special(s, l, &r)
			}
		}
	}
	return r.code.String(), r.line.String()
}

const quotes = "\"“”"

// indexSpecial returns the index of the first byte that may open a comment or a string,
// or need a repair. It returns len(s) if there is none.
func indexSpecial(s string) int {
	for i := range len(s) {
		if b := s[i]; maybeSpecial[b] {
			if b == '-' && i+1 < len(s) && isAlnum(s[i+1]) {
				continue // a hyphen in a name, or a minus sign
			}
			return i
		}
	}
	return len(s)
}

var maybeSpecial = func() (table [256]bool) {
	for b := range table {
		table[b] = b >= utf8.RuneSelf || strings.IndexByte("-/\"\x1E\x1F", byte(b)) >= 0
	}
	return table
}()

// blockComment returns how much of s belongs to the open comment.
func (lx *lexer) blockComment(s string) int {
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			lx.commentDepth++
			i++
		case "*/":
			i++
			lx.commentDepth--
			if lx.commentDepth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

// special reads what starts s, which is not plain code, and returns the rest.
func (lx *lexer) special(s string, l line, r *repair) string {
	first, size := utf8.DecodeRuneInString(s)
	second, secondSize := utf8.DecodeRuneInString(s[size:])
	switch {
	case strings.HasPrefix(s, "/*"):
		lx.commentDepth = 1
		r.code.WriteByte(' ')
		return r.keep(s, 2)
	case strings.ContainsRune(quotes, first):
		lx.inString = true
		r.code.WriteString(`""`)
		return r.keep(s, size)
	case isHyphen(first) && isHyphen(second):
		body := s[size+secondSize:]
		end := strings.Index(body, "--")
		if end < 0 && l.endsInLineBreak() { // the parser would read on to the end of the paragraph
			return r.blank(s, len(s))
		}
		r.code.WriteByte(' ')
		r.line.WriteString("--")
		if end < 0 {
			return r.keep(body, len(body))
		}
		return r.keep(body, end+2)
	case isDash(first) && !r.isSingleHyphen(first, second):
		// Word has made one dash of "--". Putting two hyphens back would move the
		// columns, so the whole comment is blanked.
		if match := dashCommentEnd.FindStringSubmatchIndex(s[size:]); match != nil {
			return r.blank(s, size+match[3])
		}
		return r.blank(s, len(s))
	case isHyphen(first):
		r.writeCode("-")
	case first == '…':
		r.writeCode("...")
	case isInvisible(first):
		r.dropped++
	default:
		r.writeCode(s[:size])
	}
	return s[size:]
}

// dashCommentEnd finds the dash that closes a comment. One that is followed by
// more words is taken for punctuation.
var dashCommentEnd = regexp.MustCompile(`(--|[–—])\s*([,})]|OPTIONAL\b|DEFAULT\b)`)

func isDash(r rune) bool { return r == '–' || r == '—' || r == '―' }

// isHyphen reports whether r is any kind of hyphen, dash or minus sign. That includes
// U+001E, which is how Word exports a no-break hyphen.
func isHyphen(r rune) bool {
	return r == '-' || r == '\x1E' || '\u2010' <= r && r <= '\u2015' || r == '\u2212'
}

// isInvisible reports whether r is a soft hyphen (U+001F in Word's exports) or has zero width.
func isInvisible(r rune) bool {
	return r == '\u00AD' || r == '\x1F' || '\u200B' <= r && r <= '\u200F' || r == '\u2060' || r == '\uFEFF'
}

// A repair builds the two results of a scan.
type repair struct {
	code, line strings.Builder
	dropped    int // how many invisible characters were dropped from the current word
}

// writeCode adds code to both results. At the end of a word it adds a space for each
// dropped character, so that the words after it keep their columns.
func (r *repair) writeCode(s string) {
	r.code.WriteString(s)
	if r.dropped > 0 {
		if i := strings.IndexAny(s, " \t,;(){}"); i >= 0 {
			r.line.WriteString(s[:i] + strings.Repeat(" ", r.dropped))
			s = s[i:]
			r.dropped = 0
		}
	}
	r.line.WriteString(s)
}

// keep copies n bytes of s, which are not code, and returns the rest.
func (r *repair) keep(s string, n int) string {
	r.line.WriteString(s[:n])
	return s[n:]
}

// blank writes spaces for n bytes of s, and returns the rest.
func (r *repair) blank(s string, n int) string {
	r.code.WriteByte(' ')
	r.line.WriteString(spacesFor(s[:n]))
	return s[n:]
}

// isSingleHyphen reports whether dash stands for one hyphen, in a name or as a minus sign,
// given the next character. Only an en dash can: Word makes an em dash only of two hyphens.
func (r *repair) isSingleHyphen(dash, next rune) bool {
	if dash != '–' || next >= utf8.RuneSelf || !isAlnum(byte(next)) {
		return false
	}
	code := r.code.String()
	return isDigit(byte(next)) || code != "" && isAlnum(code[len(code)-1])
}

func spacesFor(s string) string { return strings.Repeat(" ", utf8.RuneCountInString(s)) }
