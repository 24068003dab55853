package input

import "bytes"

// A blockBuffer collects a text whose size is not known, in blocks that it joins once.
// It allocates twice the text's size in all. A slice grown by append would allocate five times that size.
type blockBuffer struct {
	full [][]byte
	last []byte
	size int
}

const blockSize = 1 << 20

func (b *blockBuffer) write(part []byte) {
	if len(b.last)+len(part) > blockSize {
		b.full = append(b.full, b.last)
		b.last = make([]byte, 0, max(blockSize, len(part)))
	}
	b.last = append(b.last, part...)
	b.size += len(part)
}

func (b *blockBuffer) reset() {
	*b = blockBuffer{last: b.last[:0]}
}

// take empties the buffer and returns what it held, which is valid until the
// next write. The buffer does not keep a long text alive.
func (b *blockBuffer) take() []byte {
	text := b.last
	if len(b.full) > 0 {
		text = bytes.Join(append(b.full, b.last), nil)
	}
	b.reset()
	return text
}
