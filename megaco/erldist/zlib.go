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

// A compressed term is the version byte, its tag, the length of the term in
// four bytes, and a zlib stream.
const zlibHeader = 6

// zlib keeps a compressor and a decompressor, which are dear to make.
type zlib struct {
	writer *kzlib.Writer
	out    appender
	reader io.ReadCloser
	in     bytes.Reader
}

type appender []byte

func (a *appender) Write(b []byte) (int, error) {
	*a = append(*a, b...)
	return len(b), nil
}

// deflate appends term, which has its version byte, in whichever form is shorter.
func (z *zlib) deflate(b, term []byte) []byte {
	z.out = binary.BigEndian.AppendUint32(append(b, tagVersion, tagCompressed), uint32(len(term)-1))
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
	z.out = nil
	if len(out)-len(b) >= len(term) {
		return append(out[:len(b)], term...)
	}
	return out
}

// inflate overwrites term with what is in compressed, and a version byte before it.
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
	// The buffer grows with what the stream gives, not with what the header claims.
	term = append(term[:0], tagVersion)
	for err == nil && uint64(len(term)-1) <= declared {
		term = slices.Grow(term, 1024)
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

// bufferCost is what a buffer that grows by append allocates in all, for each byte that it comes to hold.
const bufferCost = 6

func checkInflatedSize(size uint64, l megaco.Limits) {
	switch {
	case size > uint64(l.MaxSize):
		kit.Abort(kit.TooLarge(l.MaxSize))
	case l.MaxMemory != 0 && size > uint64(l.MaxMemory/bufferCost):
		kit.Abort(kit.TooCostly(l.MaxMemory))
	}
}
