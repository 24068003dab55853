//go:build asn1c

// Cgo times asn1c's code as a Go program calls it, at the least that it can
// cost: the value stays in C's memory, and is not copied into Go's.
// CGO_LDFLAGS names the library that bench builds.
package main

/*
#cgo CFLAGS: -I${SRCDIR}/../asn1c
#cgo noescape codec_decode
#cgo noescape codec_encode
#cgo noescape codec_free
#cgo nocallback codec_decode
#cgo nocallback codec_encode
#cgo nocallback codec_free
#include <stdlib.h>
#include "codec.h"
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/bench/internal/peer"
)

var errRefused = errors.New("asn1c refuses it")

type message struct {
	typ   *C.codec_type
	value unsafe.Pointer
}

func (m *message) free() { C.codec_free(m.typ, m.value) }

// unmarshal calls C twice, since a program reads a value between decoding and freeing it.
func (m *message) unmarshal(b []byte, _ ...asn1.Option) error {
	m.free()
	m.value = C.codec_decode(m.typ, (*C.uchar)(unsafe.SliceData(b)), C.size_t(len(b)))
	if m.value == nil {
		return errRefused
	}
	return nil
}

func (m *message) append(b []byte) ([]byte, error) {
	free := b[len(b):cap(b)]
	n := int(C.codec_encode(m.typ, m.value, (*C.uchar)(unsafe.SliceData(free)), C.size_t(len(free))))
	if n < 0 {
		return b, errRefused
	}
	return b[:len(b)+n], nil
}

func main() {
	peer.Serve(func(typeName string) (peer.Value, error) {
		name := C.CString(typeName)
		defer C.free(unsafe.Pointer(name))
		m := &message{typ: C.codec_find(name)}
		if m.typ == nil {
			return peer.Value{}, errRefused
		}
		runtime.SetFinalizer(m, (*message).free)
		return peer.Value{Unmarshal: m.unmarshal, Append: m.append}, nil
	})
}
