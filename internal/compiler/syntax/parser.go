package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// A parser is a recursive-descent parser over the tokens of a file or a fragment.
//
// Three methods compare the next tokens with keywords or punctuation:
//
//	sees     reports whether they match
//	accept   also consumes them if they do
//	expect   consumes them, or fails
type parser struct {
	file   *File
	tokens []token
	at     int // the index of the next token
	limit  int // the offset in the file of what follows the last token

	errs *Errors
	// lexical holds the lexer's errors that the parser has not yet reached. Each
	// is moved to errs when it is passed, so that it counts against the right assignment.
	lexical Errors

	depth   int
	tooDeep bool   // the current assignment has passed MaxDepth, so no list in it tries to recover
	uses    []Name // for [Assignment.Uses]

	// instructions names the rules that an encoding prefix is for by default in
	// this module. It is XER after XER INSTRUCTIONS, and otherwise empty.
	instructions string
}

// bailout is the panic value that unwinds the parser from a syntax error to the
// nearest [parser.try]. The error itself is already in the list.
type bailout struct{}

// try runs parse and reports whether it ended without a syntax error.
func (p *parser) try(parse func()) (ok bool) {
	depth := p.depth
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (bailout{}) {
			panic(r)
		}
		p.depth = depth
	}()
	parse()
	return true
}

// failf reports an error at the next token, and unwinds.
func (p *parser) failf(format string, args ...any) {
	p.failAt(p.pos(), format, args...)
}

// failAt reports an error at pos, and unwinds.
func (p *parser) failAt(pos Pos, format string, args ...any) {
	p.errs.Addf(pos, format, args...)
	panic(bailout{})
}

// expected reports that the next token is not what the grammar needs, and unwinds.
func (p *parser) expected(what string) {
	p.failf("expected %s, found %s", what, p.describeNext())
}

// describeNext quotes the next token for an error. At the end of a fragment, that
// is the brace or the comma that follows the fragment in the file.
func (p *parser) describeNext() string {
	t := p.peek(0)
	switch {
	case t.kind != endOfInput:
		return fmt.Sprintf("%.40q", p.file.Text[t.start:t.end])
	case p.limit < len(p.file.Text):
		return fmt.Sprintf("%.1q", p.file.Text[p.limit:])
	}
	return "the end of the file"
}

// enter counts one more level of nesting. The caller defers [parser.leave].
func (p *parser) enter() {
	p.depth++
	if p.depth > MaxDepth {
		p.failTooDeep()
	}
}

func (p *parser) leave() {
	p.depth--
}

func (p *parser) failTooDeep() {
	p.tooDeep = true
	p.failf("nesting passes the limit of %d levels; give an inner part a name of its own", MaxDepth)
}

// peek returns the token that lies ahead tokens after the next one. Past the end it
// returns a token of kind endOfInput, so no caller has to check for the end first.
func (p *parser) peek(ahead int) token {
	if i := p.at + ahead; i < len(p.tokens) {
		return p.tokens[i]
	}
	return token{kind: endOfInput, start: int32(p.limit), end: int32(p.limit)}
}

// skip consumes n tokens that the caller has already looked at.
func (p *parser) skip(n int) {
	p.at += n
}

func (p *parser) done() bool {
	return p.at >= len(p.tokens)
}

// pos returns the position of the next token.
func (p *parser) pos() Pos {
	return Pos{p.file, int(p.peek(0).start)}
}

// sourceSince returns the text from start to the end of the last token consumed.
func (p *parser) sourceSince(start Pos) string {
	if p.at == 0 {
		return ""
	}
	end := int(p.tokens[p.at-1].end)
	return p.file.Text[start.Offset:max(start.Offset, end)]
}

// sees reports whether the given keywords or punctuation come next, in this order.
func (p *parser) sees(texts ...string) bool {
	for i, text := range texts {
		if !p.peek(i).is(text) {
			return false
		}
	}
	return true
}

// seesOneOf reports whether the next token is one of the given keywords or punctuation.
func (p *parser) seesOneOf(texts ...string) bool {
	return slices.ContainsFunc(texts, p.peek(0).is)
}

// accept consumes the given tokens if they all come next, and reports whether it did.
func (p *parser) accept(texts ...string) bool {
	if !p.sees(texts...) {
		return false
	}
	p.skip(len(texts))
	return true
}

// expect consumes the given tokens, or fails.
func (p *parser) expect(texts ...string) {
	if !p.accept(texts...) {
		p.expected(strings.Join(texts, " "))
	}
}

// take consumes the next token, whatever it is.
func (p *parser) take() Name {
	name := Name{p.pos(), p.peek(0).text}
	p.skip(1)
	return name
}

// name consumes a name of the given kind, or fails with "expected " + what.
func (p *parser) name(kind tokenKind, what string) Name {
	if p.peek(0).kind != kind {
		p.expected(what)
	}
	return p.take()
}

// anyName consumes a name that begins in either case.
func (p *parser) anyName(what string) Name {
	if p.peek(0).kind == lowerName {
		return p.take()
	}
	return p.name(upperName, what)
}

// separated parses one or more items with a separator between them.
func (p *parser) separated(separator string, item func()) {
	item()
	for p.accept(separator) {
		item()
	}
}

// list parses { item, item, ... }, which may be empty. After an error in one item
// it goes on with the next, to report that one's errors too, and fails only at the end.
func (p *parser) list(item func()) {
	p.expect("{")
	if p.accept("}") {
		return
	}

	failed := false
	p.separated(",", func() {
		start := p.at
		ok := p.try(func() {
			item()
			if !p.seesOneOf(",", "}") {
				p.expected("a comma or }")
			}
		})
		if !ok {
			failed = true
			p.skipItem(start)
		}
	})

	p.expect("}")
	if failed {
		panic(bailout{})
	}
}

// skipItem moves to the end of the list item that began at token start. If the
// item has no end, it gives up the whole list.
func (p *parser) skipItem(start int) {
	p.at = start
	if p.tooDeep {
		panic(bailout{})
	}
	found := p.skipTo(",", "}")
	if !found {
		p.at = start
		panic(bailout{})
	}
}

// skipTo moves to the next of the marks that is outside braces and parentheses. It
// reports whether there is one. The search ends at "::=", so that a missing brace
// does not swallow the assignments that follow.
func (p *parser) skipTo(marks ...string) bool {
	depth := 0
	for ; !p.done() && !p.sees("::="); p.at++ {
		t := p.peek(0)
		if t.kind != punctuation {
			continue
		}
		if depth == 0 && slices.Contains(marks, t.text) {
			return true
		}

		switch t.text {
		case "{", "(":
			depth++
		case "}", ")":
			depth--
		}
		if depth < 0 {
			return false
		}
		if depth > MaxDepth {
			p.failTooDeep()
		}
	}
	return false
}

// skipPast consumes all tokens up to and including the next keyword, or up to the end.
func (p *parser) skipPast(keyword string) {
	for !p.done() && !p.sees(keyword) {
		p.skip(1)
	}
	p.accept(keyword)
}

// fragment sets aside the tokens up to the next of the marks. They follow the brace
// at the position open.
func (p *parser) fragment(open Pos, marks ...string) *Fragment {
	start := p.at
	found := p.skipTo(marks...)
	if !found {
		p.at = start
		p.failAt(open, "this { has no matching }")
	}
	return &Fragment{Pos: open, tokens: p.tokens[start:p.at], limit: p.pos().Offset, instructions: p.instructions}
}

// braces consumes { ... }, and sets aside what is between them.
func (p *parser) braces() *Fragment {
	open := p.pos()
	p.expect("{")
	f := p.fragment(open, "}")
	p.expect("}")
	return f
}
