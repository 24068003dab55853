package kit

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/megaco"
)

// Memory is the allocator of a decoder, for one message. It counts each allocation before making it,
// and aborts if the total passes the limit. Call [Memory.SetLimit] first.
//
// Allocation is much of the cost of decoding. So the parts that nearly every message has share one
// allocation, and its strings share another. Messages share nothing with each other, so keeping one
// message does not keep another alive.
type Memory struct {
	limit int
	left  int64 // bytes still allowed; 64 bits wide, so that a count times a size cannot overflow

	// These hold elements that were allocated ahead, and have not been handed out yet.
	transactions []megaco.Transaction
	actions      []megaco.Action
	commands     []megaco.Command
	descriptors  []megaco.Descriptor
	terminations []megaco.TerminationID
	values       []megaco.Value
	begun        bool // whether the first request or reply has been allocated

	text      []byte // the used part of the chunk that strings are cut from
	textChunk int    // the least size of a new chunk
}

// SetLimit sets the limit to maxMemory or, if that is zero, to the default for a message of size octets.
func (m *Memory) SetLimit(maxMemory, size int) {
	if maxMemory == 0 {
		maxMemory = asn1.DefaultMaxMemory(size)
	}
	m.limit = maxMemory
	m.left = int64(maxMemory)
}

// Limit returns the limit in bytes.
func (m *Memory) Limit() int { return m.limit }

// Charge counts an allocation of size bytes that the caller is about to make.
func (m *Memory) Charge(size int) { m.charge(int64(size)) }

func (m *Memory) charge(size int64) {
	// Go rounds an allocation up to a size class, or to whole pages.
	const word, page = 8, 8 << 10
	m.left -= size + min(size>>2, page) + word
	if m.left < 0 {
		panic(outOfMemory(m.limit))
	}
}

// outOfMemory is the value of the panic when memory runs out. It holds the limit, from which [Catch]
// makes the error. A call of Abort would make charge too large to inline.
type outOfMemory int

// New returns a new zero T.
func New[T any](m *Memory) *T {
	var p *T
	m.charge(int64(unsafe.Sizeof(*p)))
	return new(T)
}

// NewCopy returns a pointer to a copy of v.
func NewCopy[T any](m *Memory, v T) *T {
	p := New[T](m)
	*p = v
	return p
}

// Make returns n zero elements, or nil for none.
func Make[T any](m *Memory, n int) []T {
	if n == 0 {
		return nil
	}
	return makeList[T](m, n)
}

// makeList is Make without the test for an empty list.
func makeList[T any](m *Memory, n int) []T {
	var p *T
	m.charge(int64(n) * int64(unsafe.Sizeof(*p)))
	return make([]T, n)
}

// Extend appends a zero element to *list, and returns a pointer for the caller to fill it in. The
// pointer is valid until the list grows again.
//
// usual is the capacity to allocate for an empty list: the number of elements that such a list usually
// has. Any spare capacity of *list must hold zero values.
func Extend[L ~[]T, T any](m *Memory, list *L, usual int) *T {
	n := len(*list)
	if n == cap(*list) {
		longer := makeList[T](m, max(2*n, usual))
		copy(longer, *list)
		*list = longer
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// Append appends v to *list, which grows as in [Extend].
func Append[L ~[]T, T any](m *Memory, list *L, usual int, v T) {
	*Extend(m, list, usual) = v
}

// NewWithList returns a new descriptor D, and n zero elements for its list. If n is 1 or 2, as it usually is,
// they share one allocation.
func NewWithList[D, T any](m *Memory, n int) (*D, []T) {
	switch n {
	case 1:
		both := New[struct {
			descriptor D
			list       [1]T
		}](m)
		return &both.descriptor, both.list[:]
	case 2:
		both := New[struct {
			descriptor D
			list       [2]T
		}](m)
		return &both.descriptor, both.list[:]
	}
	return New[D](m), Make[T](m, n)
}

// NewTransaction returns a new Request or Reply. The first call for a message also allocates, in the same
// piece, the lists of a typical message. [Memory.Actions] and the methods like it then hand those out.
func NewTransaction[T megaco.Request | megaco.Reply](m *Memory) *T {
	if m.begun {
		return New[T](m)
	}
	all := New[struct {
		transaction  T
		transactions [1]megaco.Transaction
		actions      [1]megaco.Action
		commands     [2]megaco.Command
		descriptors  [2]megaco.Descriptor
		terminations [2]megaco.TerminationID
	}](m)
	m.begun = true
	m.transactions = all.transactions[:]
	m.actions = all.actions[:]
	m.commands = all.commands[:]
	m.descriptors = all.descriptors[:]
	m.terminations = all.terminations[:]
	return &all.transaction
}

// takeFrom returns n zero elements, or nil if n is 0. It takes them from *block if that has enough. The
// result has no spare capacity, so appending to it cannot overwrite a neighbour.
func takeFrom[T any](m *Memory, block *[]T, n int) []T {
	if n == 0 {
		return nil
	}
	// Take from the end of the block. Then only its length changes, and no pointer is written.
	rest := len(*block) - n
	if rest < 0 {
		const least = 2
		if n >= least {
			return makeList[T](m, n)
		}
		*block = makeList[T](m, least)
		rest = least - n
	}
	list := (*block)[rest : rest+n : rest+n]
	*block = (*block)[:rest]
	return list
}

// Actions returns n zero actions, or nil if n is 0.
//
// This method and those like it must not be inlined. They call a generic function, and in another
// package the compiler would then assume that m escapes, and move the whole decoder to the heap.
//
//go:noinline
func (m *Memory) Actions(n int) []megaco.Action { return takeFrom(m, &m.actions, n) }

// Commands returns n zero commands, or nil if n is 0.
//
//go:noinline
func (m *Memory) Commands(n int) []megaco.Command { return takeFrom(m, &m.commands, n) }

// Descriptors returns a list of n nil descriptors, or nil if n is 0.
//
//go:noinline
func (m *Memory) Descriptors(n int) megaco.Descriptors { return takeFrom(m, &m.descriptors, n) }

// Terminations returns n empty termination IDs, or nil if n is 0.
//
//go:noinline
func (m *Memory) Terminations(n int) []megaco.TerminationID { return takeFrom(m, &m.terminations, n) }

// Values returns n empty values, or nil if n is 0.
//
//go:noinline
func (m *Memory) Values(n int) []megaco.Value { return takeFrom(m, &m.values, n) }

// Parameters returns n zero parameters, or nil if n is 0. It also allocates one value for each of them
// ahead, which [Memory.Values] then hands out.
//
//go:noinline
func (m *Memory) Parameters(n int) []megaco.Parameter {
	if n <= len(m.values) {
		return Make[megaco.Parameter](m, n)
	}
	switch n {
	case 1:
		list, values := NewWithList[[1]megaco.Parameter, megaco.Value](m, 1)
		m.values = values
		return list[:]
	case 2:
		list, values := NewWithList[[2]megaco.Parameter, megaco.Value](m, 2)
		m.values = values
		return list[:]
	}
	m.values = makeList[megaco.Value](m, n)
	return makeList[megaco.Parameter](m, n)
}

// AddTransaction appends t to the transactions of a message.
//
//go:noinline
func (m *Memory) AddTransaction(list *megaco.Transactions, t megaco.Transaction) {
	if *list == nil && m.begun {
		m.transactions[0] = t
		*list = m.transactions
		return
	}
	Append(m, list, 1, t)
}

// OneDescriptor returns a list that holds only d.
//
//go:noinline
func (m *Memory) OneDescriptor(d megaco.Descriptor) megaco.Descriptors {
	list := m.Descriptors(1)
	list[0] = d
	return list
}
