package syntax

import (
	"fmt"
	"strings"
)

type parser struct {
	file    *File
	tokens  []token
	at      int
	limit   int // the offset of what follows the tokens
	depth   int
	tooDeep bool // whether this assignment has passed MaxDepth, after which it is given up
	uses    []Name
	errs    *Errors
	lexical Errors // the lexer's errors that lie ahead

	instructions string // the module's default for encoding prefixes, such as XER
}

// bailout unwinds the parser from a syntax error to the nearest [parser.try].
type bailout struct{}

// try runs parse and reports whether it got through.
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

func (p *parser) failf(format string, args ...any) {
	p.errs.Addf(p.pos(), format, args...)
	panic(bailout{})
}

func (p *parser) expected(what string) {
	p.failf("expected %s, found %s", what, p.describe())
}

func (p *parser) describe() string {
	switch t := p.peek(0); {
	case t.kind != endOfInput:
		return fmt.Sprintf("%.40q", p.file.Text[t.start:t.end])
	case p.limit < len(p.file.Text):
		return fmt.Sprintf("%.1q", p.file.Text[p.limit:])
	}
	return "the end of the file"
}

// nest counts one more level until the returned function is called.
func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > MaxDepth {
		p.failTooDeep()
	}
	return func() { p.depth-- }
}

func (p *parser) failTooDeep() {
	p.tooDeep = true
	p.failf("nesting passes the limit of %d levels; give an inner part a name of its own", MaxDepth)
}

func (p *parser) peek(ahead int) token {
	if i := p.at + ahead; i < len(p.tokens) {
		return p.tokens[i]
	}
	return token{start: int32(p.limit), end: int32(p.limit)}
}

func (p *parser) done() bool {
	return p.at >= len(p.tokens)
}

func (p *parser) pos() Pos {
	return Pos{p.file, int(p.peek(0).start)}
}

// since returns the source from start through the last token taken.
func (p *parser) since(start Pos) string {
	if p.at == 0 {
		return ""
	}
	return p.file.Text[start.Offset:max(start.Offset, int(p.tokens[p.at-1].end))]
}

func (t token) is(text string) bool {
	return t.text == text && (t.kind == punctuation || t.kind == upperName)
}

// sees reports whether the given words or marks come next.
func (p *parser) sees(texts ...string) bool {
	for i, text := range texts {
		if !p.peek(i).is(text) {
			return false
		}
	}
	return true
}

func (p *parser) accept(texts ...string) bool {
	if !p.sees(texts...) {
		return false
	}
	p.at += len(texts)
	return true
}

func (p *parser) expect(texts ...string) {
	if !p.accept(texts...) {
		p.expected(strings.Join(texts, " "))
	}
}

func (p *parser) take() Name {
	name := Name{p.pos(), p.peek(0).text}
	p.at++
	return name
}

func (p *parser) name(kind tokenKind, what string) Name {
	if p.peek(0).kind != kind {
		p.expected(what)
	}
	return p.take()
}

// anyName takes a name of either case.
func (p *parser) anyName(what string) Name {
	if p.peek(0).kind == lowerName {
		return p.take()
	}
	return p.name(upperName, what)
}

// list parses { item, item }. After a fault in one item it goes on with the
// next, and fails only at the end.
func (p *parser) list(item func()) {
	p.expect("{")
	failed := false
	for more := !p.sees("}"); more; more = p.accept(",") {
		start := p.at
		ok := p.try(func() {
			item()
			if !p.sees(",") && !p.sees("}") {
				p.expected("a comma or }")
			}
		})
		if !ok {
			failed = true
			p.at = start
			if p.tooDeep || !p.skipTo(",", "}") {
				p.at = start
				panic(bailout{})
			}
		}
	}
	p.expect("}")
	if failed {
		panic(bailout{})
	}
}

// skipTo moves to the next of the marks that is outside brackets, and reports
// whether there is one before the next assignment.
func (p *parser) skipTo(marks ...string) bool {
	for depth := 0; !p.done() && !p.sees("::="); p.at++ {
		t := p.peek(0)
		if t.kind != punctuation {
			continue
		}
		for _, mark := range marks {
			if depth == 0 && t.text == mark {
				return true
			}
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

// fragment sets aside the tokens up to the next of the marks.
func (p *parser) fragment(open Pos, marks ...string) *Fragment {
	start := p.at
	if !p.skipTo(marks...) {
		p.at = start
		p.errs.Addf(open, "this { has no matching }")
		panic(bailout{})
	}
	return &Fragment{Pos: open, tokens: p.tokens[start:p.at], limit: p.pos().Offset, instructions: p.instructions}
}

// braces sets aside what is between { and }.
func (p *parser) braces() *Fragment {
	open := p.pos()
	p.expect("{")
	f := p.fragment(open, "}")
	p.at++
	return f
}
