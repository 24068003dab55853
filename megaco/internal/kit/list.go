package kit

import "github.com/busyhour/busyhour/megaco"

// Next lengthens *list by a zero element, to be filled in place. The first one
// makes room for as many as such a list usually has.
func Next[L ~[]T, T any](list *L, usual int) *T {
	if *list == nil {
		*list = make(L, 1, usual)
	} else {
		var zero T
		*list = append(*list, zero)
	}
	return &(*list)[len(*list)-1]
}

// A Block hands out the short lists of one message from a few allocations.
type Block[T any] []T

// Take returns n zero elements, or nil for none, with no room to append into a neighbour.
func (b *Block[T]) Take(n int) []T {
	if n == 0 {
		return nil
	}
	if len(*b) < n {
		*b = make([]T, max(n, 2))
	}
	list := (*b)[:n:n]
	*b = (*b)[n:]
	return list
}

// Room returns an empty list with room for n elements, or nil for none.
func (b *Block[T]) Room(n int) []T { return b.Take(n)[:0] }

// With returns a descriptor, and n zero elements for its list. With just one,
// as is usual, the two are one allocation.
func With[D, T any](n int) (*D, []T) {
	switch n {
	case 0:
		return new(D), nil
	case 1:
		both := new(struct {
			descriptor D
			list       [1]T
		})
		return &both.descriptor, both.list[:]
	}
	return new(D), make([]T, n)
}

// Memory is where a decoder gets the parts that nearly every message has.
// Allocation is most of what decoding costs, and the first of each part comes
// from one. Nothing is shared between messages, so keeping one keeps no other.
type Memory struct {
	Transactions Block[megaco.Transaction]
	Actions      Block[megaco.Action]
	Commands     Block[megaco.Command]
	Descriptors  Block[megaco.Descriptor]
	Terminations Block[megaco.TerminationID]
	Values       Block[megaco.Value]

	begun bool
}

// Begin returns a new Request or Reply. The first brings the blocks with it.
func Begin[T megaco.Request | megaco.Reply](m *Memory) *T {
	if m.begun {
		return new(T)
	}
	all := new(struct {
		transaction  T
		transactions [1]megaco.Transaction
		actions      [1]megaco.Action
		commands     [2]megaco.Command
		descriptors  [2]megaco.Descriptor
		terminations [2]megaco.TerminationID
	})
	m.Transactions, m.Actions, m.Commands = all.transactions[:], all.actions[:], all.commands[:]
	m.Descriptors, m.Terminations, m.begun = all.descriptors[:], all.terminations[:], true
	return &all.transaction
}

// Add appends t to the transactions of a message.
func (m *Memory) Add(list *megaco.Transactions, t megaco.Transaction) {
	if *list == nil {
		*list = m.Transactions.Room(1)
	}
	*list = append(*list, t)
}

// One returns a list of the descriptor d alone.
func (m *Memory) One(d megaco.Descriptor) megaco.Descriptors {
	return append(m.Descriptors.Room(1), d)
}
