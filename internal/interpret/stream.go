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

// A Streamed is a message whose long lists are still in the input, so that it
// takes little memory however long they are.
//
// Decoding keeps the head of such a list. The elements of its tail are decoded
// one at a time, to find any fault, and dropped. Writing decodes them again.
type Streamed struct {
	value  *schema.Value
	stream *stream
	budget budget
	warn   func(error)
}

// A stream is what the decoders of one Streamed share.
type stream struct {
	input    []byte
	longList int // the bytes of values and of input from which a list is long

	// A list whose N is not 0 has the tail at N-1 here. The tails within an element go when it does.
	tails []listTail

	// ends has where each tail was found to end. Without it, a tail would be
	// decoded once more for each tail that it lies within.
	ends map[tailPlace]int

	checking     int  // how many of the values around have checks, which need all the elements
	hasAbsentKey bool // whether an open type came without its key, which may yet follow it
}

type tailPlace struct {
	list   *schema.Type
	offset int
}

// longList is large enough that no ordinary signalling message is decoded twice.
const longList = 2 << 20

// unlimitedMemory is for decoding again what is known to be within the limits.
// It has the size of the input, from which a reader derives its other bounds.
func unlimitedMemory(input []byte) wire.Memory {
	var fresh wire.BERReader
	fresh.Start(asn1.BER, input, []asn1.Option{{MaxMemory: math.MaxInt}}, &slabs)
	return fresh.Memory
}

// DecodeStreamed is Decode for a large message that is to be shown. It
// takes no arena, and b must not change while the result is in use. If it returns
// no error, only the writer can make WriteJSON fail.
//
// It calls warn for each problem of a lenient decoding, and for each
// string that it is asked to open, and cannot.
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
		// The second reading of a tail could find the key there, and so another value.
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
		err = m.WriteJSON(io.Discard) // a few values have no JSON, and a contained one may take too much
		m.warn = func(error) {}       // all warnings have been given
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
	writing := *m // with the budget as decoding left it
	w := jsonWriter{out: out, streamed: &writing}
	w.flush(w.message(buffer[:0], v))
	return w.err
}

// EachInTail decodes the elements that follow a list's head for visit, until that
// fails. An element is valid only during its visit.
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
	// What was opened goes with the element. Only so much is given back, so that time stays linear in the input.
	const refundPerOctet = 4 << 10
	o.remaining += int(min(int64(taken), refundPerOctet*int64(o.octets+1)))
	return err
}

// enter notes that a decoder, which may have no stream, begins a value of t.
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

// A listTail is the elements of a list from an index on, which begin at p.
type listTail struct {
	reader  listReader
	elem    *node
	listing wire.Listing
	index   int
	p       int
	trail   Trail // to the list, once an opener has come by
}

// leaveTail ends the list v with its head, and leaves the tail in the input at an
// offset. It returns where the list ends.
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

// each decodes the elements in turn, until visit reports false. An element is
// valid only during its visit. It returns where they end, or a failed position.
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
	l, p := t.listing, t.p
	for i := t.index; p >= 0 && (i < l.To || !l.Done); {
		if i == l.To {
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
		clear(scratch[:min(d.valueCount(), len(scratch))])
		d.valueBlock = valueBlock{block: scratch}
		d.stream.tails = slices.Delete(d.stream.tails, tails, len(d.stream.tails))
		d.memory.Refund(remaining)
		i++
	}
	return p
}
