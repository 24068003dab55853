package erldist

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	kzlib "github.com/klauspost/compress/zlib"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// zlibHeader is the size of what comes before the zlib stream in a compressed term: the version
// byte, tagCompressed, and the size of the inflated term in four bytes.
const zlibHeader = 6

// zlib holds a compressor and a decompressor for reuse, because they are expensive to make.
type zlib struct {
	writer *kzlib.Writer
	out    appender
	reader io.ReadCloser
	in     bytes.Reader
}

// An appender is an io.Writer that appends to a slice.
type appender []byte

func (a *appender) Write(b []byte) (int, error) {
	*a = append(*a, b...)
	return len(b), nil
}

// deflate appends term to b as a compressed term, or unchanged if compressing does not make it
// shorter. term begins with its version byte.
func (z *zlib) deflate(b, term []byte) []byte {
	z.out = b
	z.out = append(z.out, tagVersion, tagCompressed)
	z.out = binary.BigEndian.AppendUint32(z.out, uint32(len(term)-1))

	if z.writer == nil {
		z.writer = kzlib.NewWriter(&z.out)
	}
	z.writer.Reset(&z.out)
	_, err := z.writer.Write(term[1:])
	err = errors.Join(err, z.writer.Close())
	if err != nil {
		kit.Abort(err)
	}

	out := z.out
	z.out = nil // the pool must not keep the caller's buffer
	if len(out)-len(b) >= len(term) {
		return append(out[:len(b)], term...)
	}
	return out
}

// inflate inflates a compressed term into the storage of term, and returns it with a version byte in front.
func (z *zlib) inflate(term, compressed []byte, limits megaco.Limits) []byte {
	if len(compressed) < zlibHeader {
		kit.Abortf("the compressed term ends within its header")
	}
	declared := uint64(binary.BigEndian.Uint32(compressed[2:]))
	checkInflatedSize(declared+1, limits)

	z.in.Reset(compressed[zlibHeader:])
	var err error
	if z.reader == nil {
		z.reader, err = kzlib.NewReader(&z.in)
	} else {
		err = z.reader.(kzlib.Resetter).Reset(&z.in, nil)
	}

	// The buffer grows as data arrives, so a false size in the header cannot reserve memory.
	const leastRead = 1024
	term = append(term[:0], tagVersion)
	for err == nil && uint64(len(term)-1) <= declared {
		term = slices.Grow(term, leastRead)
		var n int
		n, err = z.reader.Read(term[len(term):cap(term)])
		term = term[:len(term)+n]
	}

	switch {
	case err != nil && !errors.Is(err, io.EOF):
		kit.Abortf("the compressed term is damaged: %w", err)
	case uint64(len(term)-1) != declared:
		kit.Abortf("the compressed term does not have the %d bytes that its header declares", declared)
	case z.in.Len() > 0:
		kit.Abortf("%d bytes follow the compressed term", z.in.Len())
	}
	return term
}

// bufferCost is about how many bytes a buffer that grows by append allocates in total, for each byte
// of its final size.
const bufferCost = 6

// checkInflatedSize aborts if a term of this size would exceed the limits, before any of it is inflated.
func checkInflatedSize(size uint64, l megaco.Limits) {
	switch {
	case size > uint64(l.MaxSize):
		kit.Abort(kit.TooLarge(l.MaxSize))
	case l.MaxMemory != 0 && size > uint64(l.MaxMemory/bufferCost):
		kit.Abort(kit.TooMuchMemory(l.MaxMemory))
	}
}
