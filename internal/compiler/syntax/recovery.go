package syntax

import (
	"slices"
	"strings"
)

// This file finds where to go on after a syntax error, and which definitions the
// error counts against. An assignment has no closing token, so the parser relies on
// layout here: the next assignment starts on the line that has the next "::=".

// flushLexicalErrors reports the lexer's errors that lie before the next token.
func (p *parser) flushLexicalErrors() {
	for len(p.lexical) > 0 && p.lexical[0].Pos.Offset < p.pos().Offset {
		*p.errs = append(*p.errs, p.lexical[0])
		p.lexical = p.lexical[1:]
	}
}

// fatalErrorsSince returns the fatal errors that were found since the list had
// count errors, including the lexer's up to the next token.
func (p *parser) fatalErrorsSince(count int) Errors {
	p.flushLexicalErrors()
	return (*p.errs)[count:].Only(Fatal)
}

// assignmentOrSkip parses one assignment. If that fails, it skips to the next, and
// returns one that has only a name and errors.
func (p *parser) assignmentOrSkip(previous *Assignment) *Assignment {
	start := p.at
	count := len(*p.errs)
	a := new(Assignment)
	ok := p.try(func() { p.assignment(a) })
	if ok {
		a.Errors = p.fatalErrorsSince(count)
		return a
	}

	p.skipAssignment(start)
	skipped := p.tokens[start:min(p.at, len(p.tokens))]
	assigns := slices.ContainsFunc(skipped, func(t token) bool { return t.is("::=") })
	*a = Assignment{Name: a.Name, Errors: p.fatalErrorsSince(count), Stray: !assigns}

	// What was skipped may be the rest of the previous definition, such as its
	// constraint. A codec made without that would be wrong, so the error counts
	// against both. Only plain words on lines of their own are surely not part of it.
	hasBrackets := slices.ContainsFunc(skipped, func(t token) bool {
		return t.kind == punctuation && strings.ContainsAny(t.text, "{}()[]")
	})
	if skipped[0].kind == punctuation || a.Stray && (hasBrackets || !p.beginsLine(start)) {
		previous.Errors = append(previous.Errors, a.Errors...)
	}
	return a
}

// clauseOrSkip parses EXPORTS or IMPORTS, and the semicolon that ends it. If that
// fails, it skips past the semicolon, or else to the first assignment.
func (p *parser) clauseOrSkip(parse func()) {
	start := p.at
	ok := p.try(func() {
		parse()
		p.expect(";")
	})
	if ok {
		return
	}

	for !p.done() && !p.seesOneOf("::=", "END") {
		skipped := p.take()
		if skipped.Text == ";" {
			return
		}
	}
	if p.sees("::=") {
		p.at = p.assignmentStart(start)
	}
}

// skipAssignment moves from a failed assignment, which began at token start, to the
// next one, or to the end of the module. It always moves at least one token.
func (p *parser) skipAssignment(start int) {
	for p.at = start + 1; !p.done() && !p.sees("END") && !p.seesHeader(); p.at++ {
		if !p.sees("::=") {
			continue
		}
		if next := p.assignmentStart(start); next > start {
			p.at = next
			return
		}
		// This "::=" is on the line of the failed assignment. Do not search back past
		// it again, or a long line would take quadratic time.
		if start < p.at-1 && !p.tokens[p.at-1].is("::=") {
			start = p.at
		}
	}
}

// assignmentStart returns where the assignment begins whose "::=" is the next token.
// That is the first token on the line of the token before "::=", but not before floor.
func (p *parser) assignmentStart(floor int) int {
	i := max(p.at-1, floor)
	for i > floor && !p.beginsLine(i) {
		i--
	}
	return i
}

// beginsLine reports whether token i is the first on its line.
func (p *parser) beginsLine(i int) bool {
	return i == 0 || strings.Contains(p.file.Text[p.tokens[i-1].end:p.tokens[i].start], "\n")
}
