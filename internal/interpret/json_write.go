package interpret

import (
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// ContainingMember is the JSON member that holds the value of an opened string (X.697 25.4).
const ContainingMember = "containing"

// These members may stand beside ContainingMember. A CONTAINING string has only the first.
const (
	sentMember    = "_sent"    // the sender's octets, if encoding the value gives different ones
	typeMember    = "_type"    // the name of a payload's type
	ruleMember    = "_rule"    // its encoding rule
	headerMember  = "_header"  // the octets before its encoding
	trailerMember = "_trailer" // the octets after its encoding
)

// valueMember is for a message that was followed by more octets, but is not a JSON object.
// The message is wrapped in an object under this name, and the octets are another member.
const valueMember = "_value"

// hasUnknownInJSON reports whether a value of t is an object with a place for unknown content.
func hasUnknownInJSON(t *schema.Type) bool {
	return t.Kind.IsRecord() || t.Kind == schema.Choice
}

// MarshalJSON returns the JER of v. A part that an error left undecoded is written as null.
func MarshalJSON(v *schema.Value) ([]byte, error) {
	const usualSize = 64
	text, err := AppendJSON(make([]byte, 0, usualSize), v)
	if err != nil {
		return nil, err
	}
	return text, nil
}

// AppendJSON appends the JER of v to b. After an error it returns b unchanged.
func AppendJSON(b []byte, v *schema.Value) ([]byte, error) {
	w := jsonWriters.Get().(*jsonWriter)
	text := w.message(b, v)
	err := w.err
	w.err = nil
	w.leaves.Reset(nil)
	jsonWriters.Put(w)
	if err != nil {
		return b, err
	}
	return text, nil
}

var jsonWriters = sync.Pool{New: func() any { return new(jsonWriter) }}

// A jsonWriter writes JER. For speed it writes objects and arrays itself, with the quoted
// keys that the nodes hold, and leaves only the simple values to package wire.
//
// Its methods append to b and return the result. Once err is set, that result has no meaning.
type jsonWriter struct {
	leaves wire.JERWriter // writes the values that hold no other
	err    error
	path   []string // the path of err, innermost step first

	// These are set only for a Streamed.
	streamed *Streamed
	out      io.Writer
}

// jsonPart is how much text a Streamed gathers before it writes.
const jsonPart = 32 << 10

var jsonVariant = variant{rule: jsonRule}

// message writes a whole message, and completes the path of any error.
func (w *jsonWriter) message(b []byte, v *schema.Value) []byte {
	b = w.withTrailing(b, v)
	if w.err != nil {
		w.setPath(nameOf(v.Type))
	}
	return b
}

// withTrailing writes a message, with any octets that followed it.
func (w *jsonWriter) withTrailing(b []byte, v *schema.Value) []byte {
	if !v.Unknown().HasTrailing() || hasUnknownInJSON(v.Type) {
		return w.anyValue(b, v)
	}
	b = append(b, `{"`+valueMember+`":`...)
	b = w.anyValue(b, v)
	if w.err != nil {
		return b
	}
	return w.endWithUnknown(b, ',', v.Unknown())
}

// setPath stores in the error the path that was collected while it returned.
// The path begins with name, which is that of the message's type.
func (w *jsonWriter) setPath(name string) {
	steps := w.path[max(0, len(w.path)-asn1.DefaultMaxDepth):]
	w.path = nil

	// An error with an offset comes from decoding a contained message, and already has its path.
	err, ok := errors.AsType[*asn1.Error](w.err)
	if !ok || err.Offset >= 0 {
		return
	}
	steps = slices.Insert(steps, 0, err.Path)
	path := []byte(name)
	for _, step := range slices.Backward(steps) {
		if len(path) > 0 && step != "" && step[0] != '[' {
			path = append(path, '.')
		}
		path = append(path, step...)
	}
	err.Path = string(path)
}

// anyValue writes a value whose node the caller does not have.
func (w *jsonWriter) anyValue(b []byte, v *schema.Value) []byte {
	if v.Type == nil {
		return append(b, "null"...)
	}
	return w.value(b, nodeOf(v.Type, jsonVariant), v)
}

// value writes v. It uses the node n if that is for v's type, as it nearly always is.
func (w *jsonWriter) value(b []byte, n *node, v *schema.Value) []byte {
	if v.Type != n.t {
		return w.anyValue(b, v)
	}
	switch n.t.Kind {
	case schema.Sequence, schema.Set:
		return w.record(b, n, v)
	case schema.Choice:
		return w.choice(b, n, v)
	case schema.SequenceOf, schema.SetOf:
		return w.list(b, n, v)
	case schema.Integer:
		if number, ok := v.SmallInt(); ok {
			return appendNumber(b, number)
		}
	case schema.Enumerated:
		names := n.body.compiled().names
		if number := v.N(); uint64(number) < uint64(len(names)) {
			return append(b, names[number]...)
		}
	case schema.Open:
		if items := v.Items(); len(items) == 1 && n.t.Contains == nil {
			return w.anyValue(b, &items[0])
		}
	}
	if v.Items() != nil {
		return w.containing(b, v)
	}
	return w.primitive(b, v)
}

// appendNumber appends a number in decimal. It saves a call for the commonest ones.
func appendNumber(b []byte, number int64) []byte {
	switch {
	case uint64(number) < 10:
		return append(b, '0'+byte(number))
	case uint64(number) < 100:
		return append(b, '0'+byte(number)/10, '0'+byte(number)%10)
	}
	return strconv.AppendInt(b, number, 10)
}

func (w *jsonWriter) record(b []byte, n *node, v *schema.Value) []byte {
	fields := n.body.compiled().fields
	items := v.Items()
	separator := byte('{')
	for i := range items {
		if items[i].Type == nil {
			continue
		}
		m := &fields[i]
		b = append(b, separator)
		b = append(b, m.key...)
		b = w.value(b, m, &items[i])
		if w.err != nil {
			w.path = append(w.path, m.field.Name)
			return b
		}
		separator = ','
	}
	if unknown := v.Unknown(); unknown != nil {
		return w.endWithUnknown(b, separator, unknown)
	}
	if separator == '{' {
		b = append(b, '{')
	}
	return append(b, '}')
}

// endWithUnknown ends an object with the member for unknown content. The separator is '{'
// if the object has not been begun, and ',' if it has. Package wire writes the member
// as an object of its own, which is then joined to what came before.
func (w *jsonWriter) endWithUnknown(b []byte, separator byte, unknown *wire.Unknown) []byte {
	start := len(b)
	w.leaves.Reset(b)
	w.leaves.Open('{')
	w.leaves.Unknown(unknown)
	w.leaves.Close('}')
	b, w.err = w.leaves.Finish("")
	switch {
	case w.err != nil, separator == '{':
	case len(b) == start+len("{}"): // there was nothing to write
		b = append(b[:start], '}')
	default:
		b[start] = separator
	}
	return b
}

func (w *jsonWriter) choice(b []byte, n *node, v *schema.Value) []byte {
	index := v.N()
	switch {
	case index < 0 && v.Unknown().HasAdditions():
		return w.endWithUnknown(b, '{', v.Unknown())
	case index < 0:
		return append(b, "null"...)
	}
	m := &n.body.compiled().fields[index]
	b = append(b, '{')
	b = append(b, m.key...)
	b = w.value(b, m, &v.Items()[0])
	if w.err != nil {
		w.path = append(w.path, m.field.Name)
	} else if v.Unknown().HasTrailing() {
		return w.endWithUnknown(b, ',', v.Unknown())
	}
	return append(b, '}')
}

func (w *jsonWriter) list(b []byte, n *node, v *schema.Value) []byte {
	elem := &n.body.compiled().elem
	items := v.Items()
	b = append(b, '[')
	for i := range items {
		b = w.element(b, elem, i, &items[i])
		if w.err != nil {
			return b
		}
	}
	if w.streamed != nil && v.N() > 0 {
		b = w.tail(b, elem, v)
	}
	return append(b, ']')
}

// tail writes the elements of a long list that are still in the input.
func (w *jsonWriter) tail(b []byte, elem *node, list *schema.Value) []byte {
	err := w.streamed.EachInTail(list, func(element Position) error {
		b = w.element(b, elem, element.Index, element.Value)
		return w.err
	})
	if w.err == nil {
		w.err = err
	}
	return b
}

// element writes the element with the index i. A Streamed writes its text out between elements.
func (w *jsonWriter) element(b []byte, elem *node, i int, v *schema.Value) []byte {
	if i > 0 {
		b = append(b, ',')
	}
	b = w.value(b, elem, v)
	if w.err != nil {
		w.path = append(w.path, "["+strconv.Itoa(i)+"]")
	} else if w.out != nil && len(b) >= jsonPart {
		b = w.flush(b)
	}
	return b
}

// flush writes b out, and returns it empty.
func (w *jsonWriter) flush(b []byte) []byte {
	if w.err == nil {
		_, w.err = w.out.Write(b)
	}
	return b[:0]
}

// containing writes a string that has been opened.
func (w *jsonWriter) containing(b []byte, v *schema.Value) []byte {
	b = append(b, `{"`+ContainingMember+`":`...)
	b = w.withTrailing(b, &v.Items()[0])
	if w.err != nil {
		w.path = append(w.path, ContainingMember)
		return b
	}
	needsSent := v.Data() != ""
	if isOpenedPayload(v) {
		b = appendFraming(b, v.Items())
		needsSent = v.Items()[sentItem].N() != 0
	}
	if needsSent {
		b = append(b, `,"`+sentMember+`":`...)
		b = w.primitive(b, v)
	}
	return append(b, '}')
}

// appendFraming appends the members that say how to encode a payload again. Each
// member after the type closes the quotation of the one before it.
func appendFraming(b []byte, items []schema.Value) []byte {
	b = append(b, `,"`+typeMember+`":`...)
	b = strconv.AppendQuote(b, items[nameItem].Data())
	b = append(b, `,"`+ruleMember+`":"`...)
	b = append(b, strings.ToLower(asn1.Rule(items[nameItem].N()).String())...)
	if header := items[headerItem].Data(); header != "" {
		b = append(b, `","`+headerMember+`":"`...)
		b = hex.AppendEncode(b, asBytes(header))
	}
	if trailer := items[trailerItem].Data(); trailer != "" {
		b = append(b, `","`+trailerMember+`":"`...)
		b = hex.AppendEncode(b, asBytes(trailer))
	}
	return append(b, '"')
}

// primitive writes any value that holds no other.
func (w *jsonWriter) primitive(b []byte, v *schema.Value) []byte {
	t, leaves := v.Type, &w.leaves
	leaves.Reset(b)
	switch {
	case t.Kind == schema.BitString:
		leaves.Bits(bitsOf(v), t.BitsInJSON())
	case t.IsSelected():
		leaves.Raw(rawOf(v))
	case t.IsHexInJSON():
		leaves.Octets(asBytes(v.Data()))
	case t.Kind == schema.Boolean:
		leaves.Bool(v.N() != 0)
	case t.Kind == schema.Null:
		leaves.Null()
	case t.Kind == schema.Integer:
		leaves.Integer(v.Int())
	case t.Kind == schema.Enumerated:
		leaves.Enum(v.N(), t.Enum)
	case t.Kind == schema.Real:
		leaves.Real(v.Float())
	default:
		leaves.Text(v.Data())
	}
	b, w.err = leaves.Finish("")
	return b
}
