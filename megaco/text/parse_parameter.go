package text

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// parameter parses a parmValue, which is a relation and one or more values, and stores it in param with the name.
//
//	nt/jit = 40
//	nt/jit > 40
//	nt/jit = [20:40]
//	nt/jit = [20, 40]
//	nt/jit = {20, 40}
func (p *parser) parameter(param *megaco.Parameter, name string) {
	param.Name = name
	param.Relation = p.relation()
	switch {
	case param.Relation != megaco.Equal:
		param.Values = p.oneValue()
	case p.accept('{'):
		param.Relation = megaco.OneOf
		param.Values = p.valueList(p.value(), '}')
	case p.accept('['):
		first := p.value()
		if p.accept(':') {
			param.Relation = megaco.Range
			param.Values = p.memory.Values(2)
			param.Values[0] = first
			param.Values[1] = p.value()
			p.expect(']')
		} else {
			param.Relation = megaco.AllOf
			param.Values = p.valueList(first, ']')
		}
	default:
		param.Values = p.oneValue()
	}
}

// relationIsNext reports whether the next character begins a parmValue.
func (p *parser) relationIsNext() bool {
	c := p.peek()
	return c == '=' || c == '>' || c == '<' || c == '#'
}

// relation parses an EQUAL or an INEQUAL.
func (p *parser) relation() megaco.Relation {
	switch {
	case p.accept('='):
	case p.accept('>'):
		return megaco.Greater
	case p.accept('<'):
		return megaco.Less
	case p.accept('#'):
		return megaco.NotEqual
	default:
		p.expected(p.pos, `"=", ">", "<" or "#"`)
	}
	return megaco.Equal
}

// value parses a VALUE: a word, or a quoted string.
func (p *parser) value() megaco.Value {
	if p.peek() == '"' {
		return p.quoted()
	}
	return megaco.Value(p.name("a value"))
}

// oneValue parses a VALUE, and returns it as a list.
func (p *parser) oneValue() []megaco.Value {
	list := p.memory.Values(1)
	list[0] = p.value()
	return list
}

// valueList parses the rest of a list of values, after the first, up to and including closer.
func (p *parser) valueList(first megaco.Value, closer byte) []megaco.Value {
	list := kit.Make[megaco.Value](&p.memory, 4)[:1]
	list[0] = first
	for p.accept(',') {
		kit.Append(&p.memory, &list, 2, p.value())
	}
	if !p.accept(closer) {
		p.expected(p.pos, `"," or "`+string(closer)+`"`)
	}
	return list
}
