package input

import "container/list"

// A waitList limits the memory of all reassembly: IP, SCTP, TCP and SCCP. Past the limit,
// it abandons whatever has waited longest for its next part.
type waitList struct {
	entries     list.List // of *waiter, with the longest wait first
	size, limit int       // in bytes
}

// A waiter is an entry in a waitList. Each type that collects fragments embeds one.
type waiter struct {
	element   *list.Element // nil if it is not on the list
	size      int
	onAbandon func() // drops the owner's state and reports the loss; called after removal from the list
}

// touch adds w to the end of the list, or moves it there. It now holds size bytes.
func (l *waitList) touch(w *waiter, size int) {
	const overhead = 512 // of an entry and its owner
	if w.element == nil {
		w.element = l.entries.PushBack(w)
	}
	l.entries.MoveToBack(w.element)
	l.size += size + overhead - w.size
	w.size = size + overhead
}

// remove takes w off the list, if it is on it.
func (l *waitList) remove(w *waiter) {
	if w.element != nil {
		l.entries.Remove(w.element)
		l.size -= w.size
		w.element, w.size = nil, 0
	}
}

// shrinkTo abandons the oldest entries until the rest take at most size bytes.
func (l *waitList) shrinkTo(size int) {
	for l.size > size {
		l.abandon(l.entries.Front().Value.(*waiter))
	}
}

// abandon removes w, and tells its owner that it will not be completed.
func (l *waitList) abandon(w *waiter) {
	l.remove(w)
	w.onAbandon()
}
