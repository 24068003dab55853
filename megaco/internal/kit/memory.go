package kit

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/megaco"
)

// Memory is where a decoder gets all that it allocates for one message. It
// counts each allocation before making it, and aborts past the limit.
//
// Allocation is much of what decoding costs, so the parts that nearly every
// message has come from one allocation, and its strings from another. Nothing is
// shared between messages, so keeping one keeps no other.
type Memory struct {
	limit int
	left  int64 // so that no count of elements times their size overflows

	transactions []megaco.Transaction
	actions      []megaco.Action
	commands     []megaco.Command
	descriptors  []megaco.Descriptor
	terminations []megaco.TerminationID
	values       []megaco.Value
	begun        bool

	text      []byte // the chunk that strings are cut from, as far as it is used
	textChunk int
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
		panic(exhausted(m.limit))
	}
}

// exhausted is an abort for the limit that it holds. Unlike a call of Abort, it leaves charge small enough to inline.
type exhausted int

// New returns a new zero T.
func New[T any](m *Memory) *T {
	var p *T
	m.charge(int64(unsafe.Sizeof(*p)))
	return new(T)
}

// Put returns a pointer to a copy of v.
func Put[T any](m *Memory, v T) *T {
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

func makeList[T any](m *Memory, n int) []T {
	var p *T
	m.charge(int64(n) * int64(unsafe.Sizeof(*p)))
	return make([]T, n)
}

// Next lengthens *list by a zero element, to be filled in place. The first one
// makes room for as many as such a list usually has. All room in *list must be zero.
func Next[L ~[]T, T any](m *Memory, list *L, usual int) *T {
	n := len(*list)
	if n == cap(*list) {
		longer := makeList[T](m, max(2*n, usual))
		copy(longer, *list)
		*list = longer
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// Push appends v to *list, as [Next] does.
func Push[L ~[]T, T any](m *Memory, list *L, usual int, v T) {
	*Next(m, list, usual) = v
}

// With returns a descriptor, and n zero elements for its list. With one or two,
// as is usual, they are one allocation.
func With[D, T any](m *Memory, n int) (*D, []T) {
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

// Begin returns a new Request or Reply. The first brings room for the usual lists with it.
func Begin[T megaco.Request | megaco.Reply](m *Memory) *T {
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

// cut returns n zero elements of *block, or nil for none, with no room to append into a neighbour.
func cut[T any](m *Memory, block *[]T, n int) []T {
	if n == 0 {
		return nil
	}
	// The block is used from its end, which needs no new pointer.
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

// Actions returns n zero actions, or nil for none. So do the four that follow, for their types.
//
// A method that calls a generic function is not inlined. In another package the
// compiler would take m to escape there, and move the whole decoder to the heap.
//
//go:noinline
func (m *Memory) Actions(n int) []megaco.Action { return cut(m, &m.actions, n) }

// Commands is like Actions.
//
//go:noinline
func (m *Memory) Commands(n int) []megaco.Command { return cut(m, &m.commands, n) }

// Descriptors is like Actions.
//
//go:noinline
func (m *Memory) Descriptors(n int) megaco.Descriptors { return cut(m, &m.descriptors, n) }

// Terminations is like Actions.
//
//go:noinline
func (m *Memory) Terminations(n int) []megaco.TerminationID { return cut(m, &m.terminations, n) }

// Values is like Actions.
//
//go:noinline
func (m *Memory) Values(n int) []megaco.Value { return cut(m, &m.values, n) }

// Parameters returns n zero parameters, or nil for none. The same allocation holds a value for each,
// which [Memory.Values] then gives out.
//
//go:noinline
func (m *Memory) Parameters(n int) []megaco.Parameter {
	if n <= len(m.values) {
		return Make[megaco.Parameter](m, n)
	}
	switch n {
	case 1:
		list, values := With[[1]megaco.Parameter, megaco.Value](m, 1)
		m.values = values
		return list[:]
	case 2:
		list, values := With[[2]megaco.Parameter, megaco.Value](m, 2)
		m.values = values
		return list[:]
	}
	m.values = makeList[megaco.Value](m, n)
	return makeList[megaco.Parameter](m, n)
}

// Add appends t to the transactions of a message.
//
//go:noinline
func (m *Memory) Add(list *megaco.Transactions, t megaco.Transaction) {
	if *list == nil && m.begun {
		m.transactions[0] = t
		*list = m.transactions
		return
	}
	Push(m, list, 1, t)
}

// One returns a list of the descriptor d alone.
//
//go:noinline
func (m *Memory) One(d megaco.Descriptor) megaco.Descriptors {
	list := m.Descriptors(1)
	list[0] = d
	return list
}
