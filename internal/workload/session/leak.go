package session

import (
	"sync"
	"unsafe"
)

// A leak loses memory at an exact rate, for the leak check to find. The allocator would round up the few bytes of
// one request. So a leak adds them up, and loses whole blocks that fill a size class.
type leak struct {
	mu   sync.Mutex
	owed int    // bytes that have not yet filled a block
	lost *block // a list that is never read
}

const blockSize = 256

type block struct {
	next *block
	_    [blockSize - unsafe.Sizeof(uintptr(0))]byte
}

// lose leaks the given number of bytes.
func (l *leak) lose(bytes int) {
	if bytes == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owed += bytes
	for l.owed >= blockSize {
		l.lost = &block{next: l.lost}
		l.owed -= blockSize
	}
}
