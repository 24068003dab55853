package interpret

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A Streamed is a message whose long lists are still in the input. It takes little
// memory, however long those lists are.
//
// Decoding keeps only the first elements of a long list, which are its "head". The other
// elements are its "tail". They are decoded one at a time, to find any error, and
// then dropped. Writing the message decodes them again.
type Streamed struct {
	value  *schema.Value
	stream *stream
	budget budget
	warn   func(error)
}

// A stream is the state that all the decoders of one Streamed share.
type stream struct {
	input    []byte
	longList int // a list is long once its values and its input together exceed this many bytes

	// tails holds the tails of the lists. A list whose N is not 0 has its tail at the index N-1.
	// When an element of a tail is dropped, the tails within it are removed.
	tails []listTail

	// ends records where each tail ends. Without it, a tail would be decoded once
	// more for each tail around it.
	ends map[tailPlace]int

	checking     int  // how many of the values around the current one have checks, and so need whole lists
	hasAbsentKey bool // whether an open type came before its key, or had none
}

// A tailPlace identifies a tail by the type of its list and its offset in the input.
type tailPlace struct {
	list   *schema.Type
	offset int
}

// longList is large enough that no ordinary signalling message is decoded twice.
const longList = 2 << 20

// unlimitedMemory returns the memory for decoding again what is known to be within the
// limits. It needs the input, because a reader derives other bounds from its size.
func unlimitedMemory(input []byte) wire.Memory {
	var fresh wire.BERReader
	fresh.Start(asn1.BER, input, []asn1.Option{{MaxMemory: math.MaxInt}}, &slabs)
	return fresh.Memory
}

// DecodeStreamed decodes a large message that is to be shown. It uses no arena, and b must
// not change while the result is in use. If it returns no error, WriteJSON can fail only
// because its writer does.
//
// It calls warn for each problem of a lenient decoding, and for each string that it should open but cannot.
func DecodeStreamed(t *schema.Type, rule asn1.Rule, b []byte, settings Settings, warn func(error)) (*Streamed, error) {
	return decodeStreamed(t, rule, &stream{input: b, longList: longList}, settings, warn)
}

func decodeStreamed(t *schema.Type, rule asn1.Rule, s *stream, settings Settings, warn func(error)) (*Streamed, error) {
	s.ends = map[tailPlace]int{}
	m := &Streamed{stream: s, budget: newBudget(settings, rule, len(s.input)), warn: warn}
	var problems []error
	var err error
	m.value, problems, err = m.budget.decode(t, s.input, Extra{stream: s})
	if s.hasAbsentKey && len(s.ends) > 0 {
		// When a tail is read again, the key may be present, and the open type would then
		// decode differently. So decode this message whole instead.
		m.budget = newBudget(settings, rule, len(s.input))
		m.value, problems, err = m.budget.decode(t, s.input, Extra{})
	}
	for _, problem := range problems {
		warn(problem)
	}
	if err == nil && settings.opensStrings() {
		err = m.budget.open(m.value, s, warn)
	}
	if err == nil && !settings.NoJSON {
		// Find any error before the caller writes anything. A few values have no JSON,
		// and a string in a tail may exceed the memory limit when it is opened.
		err = m.WriteJSON(io.Discard)
		m.warn = func(error) {} // that gave all the warnings
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Value returns the message. Each list in it whose N is not 0 has only its head there.
func (m *Streamed) Value() *schema.Value {
	return m.value
}

// WriteJSON writes the JER of the message, a part at a time.
func (m *Streamed) WriteJSON(out io.Writer) error {
	return m.WritePart(out, make([]byte, 0, 2*jsonPart), m.value)
}

// WritePart is WriteJSON for a value within the message. It gathers the text in buffer.
func (m *Streamed) WritePart(out io.Writer, buffer []byte, v *schema.Value) error {
	writing := *m // a copy, so that each call starts with the budget that decoding left
	w := jsonWriter{out: out, streamed: &writing}
	buffer = w.message(buffer[:0], v)
	w.flush(buffer)
	return w.err
}

// EachInTail decodes the elements in the tail of a list, and calls visit with each.
// It stops at the first error. An element is valid only until visit returns.
func (m *Streamed) EachInTail(list *schema.Value, visit func(Position) error) (err error) {
	tail := m.stream.tails[list.N()-1]
	tail.reader = tail.reader.fork() // so that it can be read again
	o := opener{budget: &m.budget, warn: m.warn, stream: m.stream, trail: slices.Clip(tail.trail)}
	index := len(list.Items())
	end := tail.each(func(v *schema.Value) bool {
		if m.budget.opensStrings() {
			err = o.visitOpened(Position{v, index}, visit)
		} else {
			err = visit(Position{v, index})
		}
		index++
		return err == nil
	})
	if end < 0 {
		return errors.New("a long list that was read once cannot be read again; this is a bug in busyhour")
	}
	return err
}

// visitOpened visits an element of a tail with its strings open.
func (o *opener) visitOpened(element Position, visit func(Position) error) error {
	before := o.remaining
	o.octets = 0
	if err := o.openAll(element, o.rule, 0); err != nil {
		return err
	}
	taken := before - o.remaining
	err := visit(element)

	// The opened strings are dropped with the element, so their memory is given back.
	// The refund is limited by their size, which keeps the total work linear in the input.
	const refundPerOctet = 4 << 10
	o.remaining += int(min(int64(taken), refundPerOctet*int64(o.octets+1)))
	return err
}

// enter notes that a decoder begins a value of t. It does nothing if s is nil.
func (s *stream) enter(t *schema.Type) {
	if s != nil && hasChecks(t) {
		s.checking++
	}
}

// leave undoes enter.
func (s *stream) leave(t *schema.Type) {
	if s != nil && hasChecks(t) {
		s.checking--
	}
}

// noteRaw notes that no row was found for the open type t.
func (s *stream) noteRaw(t *schema.Type, around owners) {
	for _, key := range t.Table.Keys {
		if around.key(key) == nil {
			s.hasAbsentKey = true
		}
	}
}

// A listStart is how far a decoder had come when a list began.
type listStart struct {
	values, octet int
}

// isLong reports whether the rest of a list, from an octet on, should stay in the input.
// The answer depends only on the message, so it is the same each time that the list is read.
func (d *decoder) isLong(start listStart, octet int) bool {
	size := (d.valueCount()-start.values)*int(valueSize) + octet - start.octet
	return size > d.stream.longList && d.stream.checking == 0
}

// A listReader is a decoder of any rule, between the elements of a list.
type listReader interface {
	Items(l *wire.Listing, p int) int
	At(i, p int) int
	OutOfMemory(p int) int
	value(n *node, v *schema.Value, p int) int
	fork() listReader
	common() *decoder
}

func (d *decoder) common() *decoder { return d }

// forked returns the common part of a fork of d.
func (d *decoder) forked(memory *wire.Memory) decoder {
	return decoder{owners: slices.Clone(d.owners), memory: memory, stream: d.stream}
}

// A listTail holds what is needed to decode the tail of a list.
type listTail struct {
	reader  listReader
	elem    *node
	listing wire.Listing
	index   int   // of the first element of the tail
	p       int   // the position of that element
	trail   Trail // leads to the list; set only if strings are opened
}

// leaveTail leaves the tail of the list v in the input, where it begins at offset.
// It checks the tail, unless that has been done before, and returns the position at which the list ends.
func (d *decoder) leaveTail(v *schema.Value, tail listTail, offset int) int {
	const tailSize = 1 << 10 // at most, for a fork and its entries in the stream
	d.memory.Charge(tailSize + uintptr(8*len(d.owners)))

	s := d.stream
	kept := tail
	kept.reader = tail.reader.fork()
	s.tails = append(s.tails, kept)
	*v = schema.ItemsValue(v.Type, v.Items(), int64(len(s.tails)))

	place := tailPlace{v.Type, offset}
	end, isKnown := s.ends[place]
	if !isKnown {
		end = tail.each(func(*schema.Value) bool { return true })
	}
	if end >= 0 {
		s.ends[place] = end
	}
	return end
}

// each decodes the elements in turn, until visit reports false. An element is valid only
// until visit returns. It returns the position after them, or a negative one after an error.
func (t *listTail) each(visit func(*schema.Value) bool) int {
	d := t.reader.common()
	// The elements get a block of their own. Sharing one with values that are kept would keep them all alive.
	outerBlock := d.valueBlock
	scratch := make([]schema.Value, largeBlock)
	d.valueBlock = valueBlock{block: scratch}
	defer func() { d.valueBlock = outerBlock }()

	tails := len(d.stream.tails)
	remaining := d.memory.Remaining()
	if remaining < 0 {
		return t.reader.OutOfMemory(t.p)
	}

	l := t.listing
	p := t.p
	i := t.index
	for p >= 0 && (i < l.To || !l.Done) {
		if i == l.To { // the batch is used up
			p = t.reader.Items(&l, p)
			continue
		}
		v := d.message()
		p = t.reader.value(t.elem, v, p)
		if p < 0 {
			return t.reader.At(i, p)
		}
		if !visit(v) {
			break
		}

		// Drop the element, and all that was allocated for it.
		clear(scratch[:min(d.valueCount(), len(scratch))])
		d.valueBlock = valueBlock{block: scratch}
		d.stream.tails = slices.Delete(d.stream.tails, tails, len(d.stream.tails))
		d.memory.Refund(remaining)
		i++
	}
	return p
}
