package interpret

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A trace records the position of each field of a message, for Explain.
type trace struct {
	pages [][]span // the spans, in the order in which they begin; pages keep pointers to spans valid
	count int      // of spans
	depth int      // how many spans are open
}

// A span is the position and the value of one field.
type span struct {
	node        *node
	depth       int
	start, end  int    // in bits; end is -1 if an error came before the end of the field
	lead, after uint64 // the bits of the input that begin at start, and those that begin at end
	value       schema.Value
}

// spansPerPage makes a page nearly fill one of Go's size classes.
const spansPerPage = 28

// begin opens a span. It returns nil if that would exceed the memory limit.
func (t *trace) begin(memory *wire.Memory, n *node, start int, lead uint64) *span {
	if t.count%spansPerPage == 0 {
		const pageSize = spansPerPage * unsafe.Sizeof(span{})
		if !memory.Affords(1, pageSize) {
			return nil
		}
		memory.Charge(pageSize)
		t.pages = append(t.pages, make([]span, spansPerPage))
	}
	s := t.span(t.count)
	*s = span{node: n, depth: t.depth, start: start, end: -1, lead: lead}
	t.count++
	t.depth++
	return s
}

// end closes the span s, whose value is v. The argument isWhole is false if the field had an error.
func (t *trace) end(s *span, v *schema.Value, isWhole bool, end int, after uint64) {
	s.value = *v
	if isWhole {
		s.end, s.after = end, after
	}
	t.depth--
}

func (t *trace) span(i int) *span {
	return &t.pages[i/spansPerPage][i%spansPerPage]
}
