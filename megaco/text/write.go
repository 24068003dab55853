package text

import (
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A writer holds the state of one call of Append.
//
// The grammar leaves white space free. The pretty layout is that of Erlang/OTP in every style, so that
// logs can be compared. OTP's indentation is irregular in places: any code that changes depth outside
// open and close is there to copy it.
type writer struct {
	b       []byte
	pretty  bool // long keywords, and indentation
	otp     bool // the style has OTP
	version int  // of the message

	depth    int  // of indentation
	first    bool // nothing has been written in the innermost list
	embedded int  // how many events enclose this place
}

func (w *writer) char(c byte) { w.b = append(w.b, c) }

// styled writes the first text in the pretty style, and the second in the compact style.
func (w *writer) styled(pretty, compact string) {
	if w.pretty {
		w.b = append(w.b, pretty...)
	} else {
		w.b = append(w.b, compact...)
	}
}

// keyword writes the long or the short form of k.
func (w *writer) keyword(k keyword) {
	switch s := &spellings[k]; {
	case w.pretty:
		w.b = append(w.b, s.long...)
	case len(s.short) == 1: // appending one or two bytes avoids a call of memmove
		w.b = append(w.b, s.short[0])
	case len(s.short) == 2:
		w.b = append(w.b, s.short[0], s.short[1])
	default:
		w.b = append(w.b, s.short...)
	}
}

// equals writes "=", with a space on each side in the pretty style.
func (w *writer) equals() {
	if w.pretty {
		w.b = append(w.b, ' ', '=', ' ')
	} else {
		w.b = append(w.b, '=')
	}
}

// number writes n in decimal, four digits at a time.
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

// smallNumber writes n, which must be below 1000, in decimal.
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

// newline starts an indented line in the pretty style. Indentation stops growing at 32 tabs.
func (w *writer) newline() {
	const indent = "\n\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t"
	if w.pretty {
		w.b = append(w.b, indent[:min(1+w.depth, len(indent))]...)
	}
}

// open begins a list in braces. The caller calls next before each item, and close at the end.
func (w *writer) open() { w.openWith('{') }

// openWith is like open, with any bracket.
func (w *writer) openWith(bracket byte) {
	if w.pretty {
		w.char(' ')
	}
	w.char(bracket)
	w.depth++
	w.newline()
	w.first = true
}

// next begins an item of a list. It writes a comma, unless the item is the first.
func (w *writer) next() {
	if w.first {
		w.first = false
		return
	}
	w.char(',')
	w.newline()
}

// close ends the list that open began.
func (w *writer) close() { w.closeWith('}') }

// closeWith is like close, with any bracket.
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

// flag writes k as the next item, if set is true.
func (w *writer) flag(k keyword, set bool) {
	if set {
		w.item(k)
	}
}

// uint16 writes k=n as the next item, if n is present.
func (w *writer) uint16(k keyword, n megaco.Opt[uint16]) {
	if n.OK {
		w.assign(k)
		w.number(uint32(n.V))
	}
}

// onOff writes k=ON or k=OFF as the next item, if on is present.
func (w *writer) onOff(k keyword, on megaco.Opt[bool]) {
	if on.OK {
		w.assign(k)
		w.keyword(keywordIf(on.V, kwOn, kwOff))
	}
}

// keywordIf returns yes if the condition holds, and no otherwise.
func keywordIf(condition bool, yes, no keyword) keyword {
	if condition {
		return yes
	}
	return no
}

// enum writes the keyword for v, which must be a value of the enumeration all.
func enum[T ~string](w *writer, all []T, v T) {
	kit.Index(all, v) // aborts if v is not in all
	if w.pretty {
		w.b = append(w.b, v...)
	} else {
		w.keyword(keywordOf(string(v)))
	}
}

// enumItem writes k=v as the next item, unless v is absent.
func enumItem[T ~string](w *writer, k keyword, all []T, v T) {
	if v != "" {
		w.assign(k)
		enum(w, all, v)
	}
}

// enumOrExtension writes a value of the enumeration all, or an extension such as X-Foo.
func enumOrExtension[T ~string](w *writer, all []T, v T) {
	if kit.IsExtension(string(v)) {
		w.word(string(v), "extension")
	} else {
		enum(w, all, v)
	}
}

// word writes an identifier, in lower case for OTP. It aborts if s would not be read back as one word.
// what names the identifier in that error.
func (w *writer) word(s, what string) {
	switch {
	case !kit.NeedsQuotes(s), !w.otp && kit.IsWord(s):
		// It is in lower case already, or its case is to be kept.
		w.b = append(w.b, s...)
	case kit.IsWord(s):
		w.b = kit.AppendLower(w.b, s)
	default:
		kit.Abortf("the %s %q cannot be written in text, being empty or holding a space or a delimiter", what, s)
	}
}

// itemName writes a pkgdName, which has the form package/item.
func (w *writer) itemName(s string) {
	if !isItemName(s) {
		kit.Abortf("the name %q is not of the form package/item", s)
	}
	w.word(s, "name")
}

// quoted writes s in quotes.
func (w *writer) quoted(s string) {
	if strings.IndexByte(s, '"') >= 0 {
		kit.Abortf("the string %q cannot be written in text, which has no way to quote a quote", s)
	}
	b := w.b
	b = append(b, '"')
	b = append(b, s...)
	b = append(b, '"')
	w.b = b
}

// value writes a VALUE. It adds quotes if the value is not a word. In the style OTP, it also drops
// quotes that are not needed.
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

// values writes values with commas between them.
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
		w.itemName(list[i].Name)
		w.parameterValues(&list[i])
	}
}

// parameters writes the parameters of an event, a signal or a ServiceChange, whose names have no package.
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

// parameterValues writes the parmValue of p: its relation and its values.
func (w *writer) parameterValues(p *megaco.Parameter) {
	switch n := len(p.Values); {
	case n == 0 && p.Relation == megaco.Equal:
		w.b = append(w.b, "=$"...) // in binary, an empty list of values means CHOOSE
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

// spacedIf writes wide if spaced is true, and narrow otherwise.
func (w *writer) spacedIf(spaced bool, wide, narrow string) {
	if spaced {
		narrow = wide
	}
	w.b = append(w.b, narrow...)
}

// valueList writes "=" and the values in a pair of brackets, which is "[]" or "{}". The pretty layout
// depends on the version, as it does in OTP.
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
		w.styled("= { ", "={")
		w.values(list)
		w.styled(" } ", "}")
	}
}

// relationChar returns the sign of Equal or of a comparison. It aborts for any other relation.
func relationChar(r megaco.Relation) byte {
	if r == megaco.Equal {
		return '='
	}
	return "><#"[kit.Index(kit.Comparisons, r)]
}

// abortNoTextForm aborts because the message has something that the grammar cannot express.
func abortNoTextForm(what string) {
	kit.Abortf("%s has no text form; write the message as BER, PER or JSON", what)
}
