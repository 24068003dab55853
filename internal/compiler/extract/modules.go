package extract

import "strings"

// modules returns text with all but its modules blanked, and whether it has any.
// The caller sets isDocument if it knows that the text has prose.
func modules(text string, isDocument bool) (Source, bool) {
	if !strings.Contains(text, keywordDefinitions) {
		return Source{}, false
	}
	e := extractor{cursor: cursor{text: text}, isDocument: isDocument}
	e.out.Grow(len(text))
	found, hasOtherText := false, false
	for {
		g := findGap(e.cursor)
		e.isDocument = e.isDocument || g.hasProse

		// In a plain file, ASN.1 outside a module is a mistake. It stays, for the parser to report.
		hasStrayASN1 := g.hasSyntax && !e.isDocument
		if !g.hasText || hasStrayASN1 {
			e.keepTo(g.end)
		} else {
			e.blankTo(g.end)
			hasOtherText = true
		}
		if !g.hasModule {
			return Source{Text: e.out.String(), IsDocument: e.isDocument || hasOtherText}, found
		}
		e.module()
		found = true
	}
}

// An extractor copies or blanks each line that it reads.
type extractor struct {
	cursor
	out strings.Builder
	// isDocument turns on the search for prose within modules. It is off for a
	// plain file, so that whatever is wrong there reaches the parser.
	isDocument bool
}

// write writes text in place of the line l.
func (e *extractor) write(text string, l line) {
	e.out.WriteString(text)
	e.out.WriteString(l.end)
}

// blank writes an empty line in place of l. Within a paragraph it writes spaces, so that
// what follows keeps its column.
func (e *extractor) blank(l line) {
	if l.endsInLineBreak() {
		e.out.WriteString(spacesFor(l.text))
	}
	e.out.WriteString(l.end)
}

// blankTo blanks the lines up to the offset end.
func (e *extractor) blankTo(end int) {
	for e.pos < end {
		e.blank(e.next())
	}
}

// keepTo copies the lines up to the offset end.
func (e *extractor) keepTo(end int) {
	var lx lexer
	for e.pos < end {
		l := e.next()
		_, repaired := lx.scan(l)
		e.write(repaired, l)
	}
}

// module copies lines from a module's header to its END.
func (e *extractor) module() {
	var (
		lx      lexer
		o       outline
		inProse bool // lines are prose until one starts a statement
	)
	for !e.done() {
		l := withoutToolMark(e.next())
		m := l.marker()
		switch {
		case l.isHeaderOrFooter:
			e.isDocument = true
			e.blank(l)
			continue
		case m == exampleMarker && lx.commentDepth == 0:
			e.blank(l)
			e.skipExample()
			inProse = e.skipProse()
			continue
		}

		before := lx
		code, repaired := lx.scan(l)
		code = strings.TrimSpace(code)
		if code != "" && before.inCode() && o.begun {
			var isProse bool
			isProse, inProse = e.classify(code, &o, inProse)
			if isProse {
				lx = before // a quote or "/*" in prose opens nothing
				e.blank(l)
				continue
			}
		}
		e.write(repaired, l)
		o.read(code)

		switch {
		case lx.commentDepth > 0: // the comment's end must be copied too, and a marker in it does not count
		case o.ended:
			return
		case m == stopMarker:
			inProse = e.skipProse()
		case m != noMarker:
			inProse = false
		}
	}
}

// classify reports whether a line of a module is prose. It also reports whether that prose
// goes on until a line starts a statement.
func (e *extractor) classify(code string, o *outline, inProse bool) (isProse, goesOn bool) {
	between := o.isBetweenStatements()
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

// skipExample blanks an example up to its stop marker. If that is missing, it stops before
// the next start marker or heading.
func (e *extractor) skipExample() {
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

// skipProse is called after a stop marker. It blanks the text up to the next start marker.
//
// Markers are not always right, so it blanks nothing in two cases. If ASN.1 follows at
// once, the stop marker was misplaced. If no start marker comes before the next stop
// marker or END, the caller has to find where the prose ends, and skipProse returns true.
func (e *extractor) skipProse() (inProse bool) {
	isFirst := true
	ahead := e.cursor
	for !ahead.done() {
		start := ahead.pos
		l := ahead.next()
		switch l.marker() {
		case startMarker, exampleMarker:
			e.blankTo(start)
			return false
		case stopMarker:
			e.isDocument = true
			return true
		}

		code := l.code()
		if code == "" || l.isHeaderOrFooter {
			continue
		}
		if isFirst && (hasSyntax(code) && !isSentence(code) || startsStatement(code, ahead)) {
			return false
		}
		e.isDocument = true
		isFirst = false
		if code == "END" {
			return true
		}
	}
	return true
}
