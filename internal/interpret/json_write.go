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

// ContainingMember holds the value of a string that has been opened (X.697 25.4).
const ContainingMember = "containing"

// The members beside it. A CONTAINING string has only the first.
const (
	sentMember    = "_sent"
	typeMember    = "_type"
	ruleMember    = "_rule"
	headerMember  = "_header"
	trailerMember = "_trailer"
)

// valueMember holds a message that is no object, when octets followed it. Those are then beside it.
const valueMember = "_value"

// hasUnknownInJSON reports whether a value of t is an object with a place for unknown content.
func hasUnknownInJSON(t *schema.Type) bool {
	return t.Kind.IsRecord() || t.Kind == schema.Choice
}

// MarshalJSON returns the JER of v. What a fault left undecoded is null.
func MarshalJSON(v *schema.Value) ([]byte, error) {
	const usualSize = 64
	text, err := AppendJSON(make([]byte, 0, usualSize), v)
	if err != nil {
		return nil, err
	}
	return text, nil
}

// AppendJSON is MarshalJSON to the end of b. After a fault it returns b as it was.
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

// A jsonWriter writes objects and arrays itself, with the keys that the nodes
// hold. Its methods append to b. After a fault what they return is of no use.
type jsonWriter struct {
	leaves wire.JERWriter // for the values that hold no other
	err    error
	path   []string // of the fault, innermost step first

	// For a Streamed:
	streamed *Streamed
	out      io.Writer
}

// jsonPart is how much text a Streamed gathers before it writes.
const jsonPart = 32 << 10

var jsonVariant = variant{rule: jsonRule}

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

// setPath puts into the error the steps that were noted on the way out.
func (w *jsonWriter) setPath(name string) {
	var fault *asn1.Error
	if errors.As(w.err, &fault) && fault.Offset < 0 { // and so not of a contained message, which has its own path
		path := []byte(name)
		for _, step := range slices.Backward(append([]string{fault.Path}, w.path[max(0, len(w.path)-asn1.DefaultMaxDepth):]...)) {
			if len(path) > 0 && step != "" && step[0] != '[' {
				path = append(path, '.')
			}
			path = append(path, step...)
		}
		fault.Path = string(path)
	}
	w.path = nil
}

// anyValue is value for one whose node is not at hand.
func (w *jsonWriter) anyValue(b []byte, v *schema.Value) []byte {
	if v.Type == nil {
		return append(b, "null"...)
	}
	return w.value(b, nodeOf(v.Type, jsonVariant), v)
}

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

// endWithUnknown writes an object's last member after a separator, and its closing bracket.
func (w *jsonWriter) endWithUnknown(b []byte, separator byte, unknown *wire.Unknown) []byte {
	start := len(b)
	w.leaves.Reset(b)
	w.leaves.Open('{')
	w.leaves.Unknown(unknown)
	w.leaves.Close('}')
	b, w.err = w.leaves.Finish("")
	switch {
	case w.err != nil, separator == '{':
	case len(b) == start+len("{}"):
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

// appendFraming appends the members that say how a payload is closed again.
func appendFraming(b []byte, items []schema.Value) []byte {
	b = append(b, `,"`+typeMember+`":`...)
	b = strconv.AppendQuote(b, items[nameItem].Data())
	b = append(b, `,"`+ruleMember+`":"`...)
	b = append(b, strings.ToLower(asn1.Rule(items[nameItem].N()).String())...)
	if header := items[headerItem].Data(); header != "" {
		b = append(b, `","`+headerMember+`":"`...)
		b = hex.AppendEncode(b, octets(header))
	}
	if trailer := items[trailerItem].Data(); trailer != "" {
		b = append(b, `","`+trailerMember+`":"`...)
		b = hex.AppendEncode(b, octets(trailer))
	}
	return append(b, '"')
}

func (w *jsonWriter) primitive(b []byte, v *schema.Value) []byte {
	t, leaves := v.Type, &w.leaves
	leaves.Reset(b)
	switch {
	case t.Kind == schema.BitString:
		leaves.Bits(bitsOf(v), t.BitsInJSON())
	case t.IsSelected():
		leaves.Raw(rawOf(v))
	case t.IsHexInJSON():
		leaves.Octets(octets(v.Data()))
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
