package kit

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
		*b = make([]T, max(n, 4))
	}
	list := (*b)[:n:n]
	*b = (*b)[n:]
	return list
}
