package extract

import "strings"

// modules returns text with all but its modules blanked, and whether it has any.
// isDocument says that it is known to hold prose.
func modules(text string, isDocument bool) (Source, bool) {
	if !strings.Contains(text, keywordDefinitions) {
		return Source{}, false
	}
	e := extractor{cursor: cursor{text: text}, isDocument: isDocument}
	e.out.Grow(len(text))
	hasOtherText := false
	for found := false; ; found = true {
		g := findGap(e.cursor)
		e.isDocument = e.isDocument || g.hasProse
		// Outside a document, stray ASN.1 is a mistake that the user should hear of.
		if !g.hasText || g.hasSyntax && !e.isDocument {
			e.keepTo(g.end)
		} else {
			e.blankTo(g.end)
			hasOtherText = true
		}
		if !g.hasModule {
			return Source{Text: e.out.String(), IsDocument: e.isDocument || hasOtherText}, found
		}
		e.module()
	}
}

// An extractor copies or blanks each line that it reads.
type extractor struct {
	cursor
	out strings.Builder
	// isDocument turns on the search for prose within modules. A plain file is
	// spared it, so that whatever is wrong there reaches the parser.
	isDocument bool
}

func (e *extractor) write(text string, l line) {
	e.out.WriteString(text)
	e.out.WriteString(l.end)
}

func (e *extractor) blank(l line) {
	if l.isBroken() {
		e.out.WriteString(spacesFor(l.text))
	}
	e.out.WriteString(l.end)
}

func (e *extractor) blankTo(end int) {
	for e.pos < end {
		e.blank(e.next())
	}
}

func (e *extractor) keepTo(end int) {
	for lx := new(lexer); e.pos < end; {
		l := e.next()
		_, repaired := lx.scan(l)
		e.write(repaired, l)
	}
}

// module copies lines from a module's header to its END.
func (e *extractor) module() {
	var (
		lx      lexer
		st      structure
		inProse bool
	)
	for !e.done() {
		l := withoutToolMark(e.next())
		m := l.marker()
		switch {
		case l.furniture:
			e.isDocument = true
			e.blank(l)
			continue
		case m == sampleMarker && lx.commentDepth == 0:
			e.blank(l)
			e.skipSample()
			inProse = e.skipProse()
			continue
		}

		before := lx
		code, repaired := lx.scan(l)
		code = strings.TrimSpace(code)
		if code != "" && before.inCode() && st.begun {
			var isProse bool
			isProse, inProse = e.classify(code, &st, inProse)
			if isProse {
				lx = before
				e.blank(l)
				continue
			}
		}
		e.write(repaired, l)
		if st.read(code) && lx.commentDepth == 0 {
			return
		}
		if m != noMarker && lx.commentDepth == 0 {
			inProse = m == stopMarker && e.skipProse()
		}
	}
}

// classify reports whether a line in a module is prose, and whether the lines
// after it are too, until one starts a statement.
func (e *extractor) classify(code string, st *structure, inProse bool) (isProse, goesOn bool) {
	between := st.isBetweenStatements()
	switch {
	case inProse:
		isProse = !startsStatement(code, e.cursor)
		return isProse, isProse
	case between && isClauseHeading(code):
		e.isDocument = true
		return true, true
	case !e.isDocument:
		return false, false
	case between:
		isProse = isHeading(code) || isSentence(code) || isCaption(code)
		return isProse, isProse
	}
	// Within a statement, prose is the rest of a comment that was wrapped.
	return !hasSyntax(code) && isWordy(code), false
}

// skipSample blanks an example up to its stop marker, or the next real block.
func (e *extractor) skipSample() {
	for !e.done() {
		ahead := e.cursor
		l := ahead.next()
		m := l.marker()
		if m == startMarker || isClauseHeading(l.text) {
			return
		}
		e.blank(e.next())
		if m == stopMarker {
			return
		}
	}
}

// skipProse blanks from a stop marker to the next start marker. If the markers
// are not to be trusted, since ASN.1 stands outside them or one is missing, it
// leaves the text to be judged line by line, and reports whether that is needed.
func (e *extractor) skipProse() (judgeLines bool) {
	isFirst := true
	for ahead := e.cursor; !ahead.done(); {
		start := ahead.pos
		l := ahead.next()
		switch l.marker() {
		case startMarker, sampleMarker:
			e.blankTo(start)
			return false
		case stopMarker:
			e.isDocument = true
			return true
		}
		code, _ := new(lexer).scan(l)
		code = strings.TrimSpace(code)
		if code == "" || l.furniture {
			continue
		}
		if isFirst && (hasSyntax(code) && !isSentence(code) || startsStatement(code, ahead)) {
			return false
		}
		e.isDocument, isFirst = true, false
		if code == "END" {
			return true
		}
	}
	return true
}

// A structure follows the outline of a module through its lines of code.
type structure struct {
	begun    bool
	ended    bool
	macros   int  // open definitions of X.208 macros, which have an END of their own
	depth    int  // of braces and parentheses
	inList   bool // of imports or exports
	awaiting bool // the right-hand side of an assignment
}

func (st *structure) isBetweenStatements() bool {
	return st.depth <= 0 && st.macros == 0 && !st.inList && !st.awaiting
}

// read takes a line of trimmed code, and reports whether the module has ended.
func (st *structure) read(code string) bool {
	if code != "" {
		st.awaiting = strings.HasSuffix(code, "::=")
	}
	for i := 0; i < len(code); i++ {
		switch b := code[i]; {
		case !maybeStructural[b]:
		case b == '{' || b == '(':
			st.depth++
		case b == '}' || b == ')':
			st.depth = max(st.depth-1, 0)
		case b == ';':
			st.inList = false
		case b == ':':
			st.begun = st.begun || strings.HasPrefix(code[i:], "::=")
		case i == 0 || !isNameByte(code[i-1]):
			start := i
			for i+1 < len(code) && isNameByte(code[i+1]) {
				i++
			}
			st.keyword(code[start : i+1])
		}
	}
	return st.ended
}

var maybeStructural = func() (table [256]bool) {
	for _, b := range []byte("{}();:BDEIM") {
		table[b] = true
	}
	return table
}()

func isNameByte(b byte) bool { return isAlnum(b) || b == '-' || b == '_' || b == '&' }

func (st *structure) keyword(word string) {
	switch word {
	case keywordDefinitions: // another module starts on the line where one ends
		*st = structure{}
	case "BEGIN":
		st.begun = true
	case "IMPORTS", "EXPORTS":
		st.inList = true
	case "MACRO":
		if st.isBetweenStatements() || st.awaiting && st.depth == 0 {
			st.macros++
		}
	case "END":
		if st.macros > 0 {
			st.macros--
		} else {
			st.ended = true
		}
	}
}
