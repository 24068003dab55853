package text

import (
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A writer appends text. The grammar leaves white space free, and the pretty
// layout is that of Erlang/OTP in every dialect, so that logs can be compared.
// Its irregularities are the uses of depth outside open and close.
type writer struct {
	b           []byte
	pretty, otp bool
	version     int

	depth    int  // of indentation
	first    bool // nothing has been written in the innermost list
	embedded int  // how many events enclose this place
}

func (w *writer) char(c byte) { w.b = append(w.b, c) }

// either writes the spelling that suits the style.
func (w *writer) either(pretty, compact string) {
	if w.pretty {
		w.b = append(w.b, pretty...)
	} else {
		w.b = append(w.b, compact...)
	}
}

func (w *writer) keyword(k keyword) {
	switch s := &spellings[k]; {
	case w.pretty:
		w.b = append(w.b, s.long...)
	case len(s.short) == 1: // for most, a call to copy would cost more than the copying
		w.b = append(w.b, s.short[0])
	case len(s.short) == 2:
		w.b = append(w.b, s.short[0], s.short[1])
	default:
		w.b = append(w.b, s.short...)
	}
}

func (w *writer) equals() {
	if w.pretty {
		w.b = append(w.b, ' ', '=', ' ')
	} else {
		w.b = append(w.b, '=')
	}
}

func (w *writer) number(n uint32) {
	if n >= 10_000 {
		w.number(n / 10_000)
		n %= 10_000
	} else if n < 1000 {
		w.smallNumber(n)
		return
	}
	w.b = append(w.b, '0'+byte(n/1000), '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10))
}

func (w *writer) smallNumber(n uint32) {
	switch {
	case n < 10:
		w.b = append(w.b, '0'+byte(n))
	case n < 100:
		w.b = append(w.b, '0'+byte(n/10), '0'+byte(n%10))
	default:
		w.b = append(w.b, '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
	}
}

func (w *writer) newline() {
	const indent = "\n\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t"
	if w.pretty {
		w.b = append(w.b, indent[:min(1+w.depth, len(indent))]...)
	}
}

// open begins a list in braces. Each item follows next, and close ends it.
func (w *writer) open() { w.openWith('{') }

func (w *writer) openWith(bracket byte) {
	if w.pretty {
		w.char(' ')
	}
	w.char(bracket)
	w.depth++
	w.newline()
	w.first = true
}

func (w *writer) next() {
	if w.first {
		w.first = false
		return
	}
	w.char(',')
	w.newline()
}

func (w *writer) close() { w.closeWith('}') }

func (w *writer) closeWith(bracket byte) {
	w.depth--
	w.newline()
	w.char(bracket)
	w.first = false
}

// item begins the next item of a list with k.
func (w *writer) item(k keyword) {
	w.next()
	w.keyword(k)
}

// assign begins the next item with k and "=".
func (w *writer) assign(k keyword) {
	w.item(k)
	w.equals()
}

func (w *writer) flag(k keyword, set bool) {
	if set {
		w.item(k)
	}
}

func (w *writer) uint16(k keyword, n megaco.Opt[uint16]) {
	if n.OK {
		w.assign(k)
		w.number(uint32(n.V))
	}
}

func (w *writer) onOff(k keyword, on megaco.Opt[bool]) {
	if on.OK {
		w.assign(k)
		w.keyword(pick(on.V, kwOn, kwOff))
	}
}

func pick(condition bool, yes, no keyword) keyword {
	if condition {
		return yes
	}
	return no
}

// enum writes an item of an enumeration.
func enum[T ~string](w *writer, all []T, v T) {
	kit.Index(all, v)
	if w.pretty {
		w.b = append(w.b, v...)
	} else {
		w.keyword(keywordOf(string(v)))
	}
}

// setting writes k=v as the next item, unless v is absent.
func setting[T ~string](w *writer, k keyword, all []T, v T) {
	if v != "" {
		w.assign(k)
		enum(w, all, v)
	}
}

func enumOrExtension[T ~string](w *writer, all []T, v T) {
	if kit.IsExtension(string(v)) {
		w.word(string(v), "extension")
	} else {
		enum(w, all, v)
	}
}

// word refuses what would be read back as something else.
func (w *writer) word(s, what string) {
	switch {
	case !kit.NeedsQuotes(s), !w.otp && kit.IsWord(s):
		w.b = append(w.b, s...)
	case kit.IsWord(s):
		w.b = kit.AppendLower(w.b, s)
	default:
		kit.Abortf("the %s %q cannot be written in text, being empty or holding a space or a delimiter", what, s)
	}
}

// name writes package/item.
func (w *writer) name(s string) {
	if !isItemName(s) {
		kit.Abortf("the name %q is not of the form package/item", s)
	}
	w.word(s, "name")
}

func (w *writer) quoted(s string) {
	if strings.IndexByte(s, '"') >= 0 {
		kit.Abortf("the string %q cannot be written in text, which has no way to quote a quote", s)
	}
	w.b = append(append(append(w.b, '"'), s...), '"')
}

func (w *writer) value(v megaco.Value) {
	switch s := v.Text(); {
	case v.Quoted() && (!w.otp || kit.NeedsQuotes(s)), !kit.IsWord(s):
		w.quoted(s)
	case w.otp:
		w.b = kit.AppendLower(w.b, s)
	default:
		w.b = append(w.b, s...)
	}
}

func (w *writer) values(list []megaco.Value) {
	w.first = true
	for _, v := range list {
		w.next()
		w.value(v)
	}
}

// properties writes parameters whose names are package/item.
func (w *writer) properties(list []megaco.Parameter) {
	for i := range list {
		w.next()
		w.name(list[i].Name)
		w.parameterValues(&list[i])
	}
}

func (w *writer) parameters(list []megaco.Parameter) {
	for i := range list {
		p := &list[i]
		w.next()
		w.word(p.Name, "parameter")
		if p.Name == "ds" && p.Relation == megaco.Equal && len(p.Values) == 1 && p.Values[0] != "$" {
			w.char('=')
			w.quoted(p.Values[0].Text()) // a digit string is always quoted (H.248.1 E.6.2)
		} else {
			w.parameterValues(p)
		}
	}
}

func (w *writer) parameterValues(p *megaco.Parameter) {
	switch n := len(p.Values); {
	case n == 0 && p.Relation == megaco.Equal:
		w.b = append(w.b, "=$"...) // what binary means by no values
	case n == 1 && p.Relation != megaco.Range && p.Relation != megaco.AllOf && p.Relation != megaco.OneOf:
		w.char(relationChar(p.Relation))
		w.value(p.Values[0])
	case n == 2 && p.Relation == megaco.Range:
		spaced := w.pretty && w.version >= 3
		w.spacedIf(spaced, " =  [ ", "=[")
		w.value(p.Values[0])
		w.char(':')
		w.value(p.Values[1])
		w.spacedIf(spaced, " ] ", "]")
	case n > 0 && p.Relation == megaco.AllOf:
		w.valueList(p.Values, "[]")
	case n > 0 && (p.Relation == megaco.OneOf || p.Relation == megaco.Equal):
		w.valueList(p.Values, "{}")
	default:
		kit.Abortf("the parameter %s cannot have %d values with the relation %q", p.Name, n, p.Relation)
	}
}

func (w *writer) spacedIf(spaced bool, wide, narrow string) {
	if spaced {
		narrow = wide
	}
	w.b = append(w.b, narrow...)
}

func (w *writer) valueList(list []megaco.Value, brackets string) {
	switch {
	case w.version >= 3:
		w.equals()
		w.openWith(brackets[0])
		w.values(list)
		w.closeWith(brackets[1])
	case brackets == "[]":
		w.b = append(w.b, "=["...)
		w.values(list)
		w.char(']')
	default:
		w.either("= { ", "={")
		w.values(list)
		w.either(" } ", "}")
	}
}

func relationChar(r megaco.Relation) byte {
	if r == megaco.Equal {
		return '='
	}
	return "><#"[kit.Index(kit.Comparisons, r)]
}

func needs(has bool, otherwise string) {
	if !has {
		noText(otherwise)
	}
}

func noText(what string) {
	kit.Abortf("%s has no text form; write the message as BER, PER or JSON", what)
}
