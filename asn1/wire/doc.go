// Package wire implements the ASN.1 encoding rules. It has the primitives that generated code and
// package dynamic both call: read a length, write an INTEGER, enter an open type. It knows no
// specification. The caller walks through a type, and calls a primitive for each part of it.
//
// Programs do not need to import this package. Its names are exported only because generated code
// lives in other modules. Code that an older release generated must still build, so no exported
// name ever changes.
//
// # Readers and writers
//
//	Rules       Standard  Reader        Writer        Position   Files
//	UPER, APER  X.691     PackedReader  PackedWriter  in bits    packed_*.go
//	OER         X.696     PackedReader  PackedWriter  in bits    packed_*.go
//	BER, DER    X.690     BERReader     BERWriter     in octets  ber_*.go
//	JER         X.697     JSON          JERWriter     none       json_*.go
//
// OER shares the code of PER because it has the same structure: no tags, a bitmap for optional
// members, and open types for extensions. The comments call these three the packed rules.
//
// What does not depend on the rule is described by small values: a [Range], a [Size], an
// [Enumeration], a [Text] and an [IESet]. They are built once and shared.
//
// Many operations come in two forms. The fast path handles the common encoding, is small enough to
// be inlined, and reports no error. When it declines, the caller uses the general method, which
// handles every encoding and every error. [PackedReader.OpenShort] and [PackedReader.Open] are such
// a pair. Several fast paths only just fit the compiler's inlining budget, which is why they are
// written so tightly. After you edit one, check it with go build -gcflags=-m.
//
// # Positions and errors
//
// A binary reader does not store its position. Each method takes a position and returns the next,
// so that the position stays in a register:
//
//	name, p := d.Text(p, nameType)
//	if p < 0 {
//		return d.In("name", p)
//	}
//
// A negative position means that decoding has failed. The error itself is stored in the reader, and
// the first one wins. [Failed] is so far below zero that adding the width of a few more fields
// leaves it negative, so a caller may test once after several fields. A [PackedWriter] does the
// same with a [Cursor]. A [BERWriter] appends to a slice, and its methods return false after an
// error.
//
// No binary reader or writer keeps track of where it is in the value. The path of an error, such as
// "PDU.items[2].name", is built while the failed calls return: each caller adds its own step with
// In or At. So a valid message pays nothing for good error messages.
//
// # The tail word
//
// The packed rules load and store eight octets at a time, whatever the width of the field. That is
// not safe in the last eight octets of a buffer, which we call the tail.
//
//	| octets that are loaded from memory   | tail: 8 octets |
//	^ base                                 ^ tailStart
//
// A reader copies the tail into a uint64 when it starts, and Peek shifts that word instead of
// loading. So Peek cannot read outside the input at any position, even a negative one. A decoder
// reads a run of fields without tests, and compares its position with End once afterwards.
//
// A writer does not store into the tail at all. It drops those bits and goes on counting. At the
// end the size of the message is known, and the caller encodes it again into a buffer that is large
// enough.
//
// # Open types
//
// An open type is a value that is wrapped in a length in octets, so that a receiver that does not
// know its type can skip it. The packed rules use it for extension additions, and for members whose
// type a key selects.
//
// A reader does not copy an open type. Open moves End to the end of the value, and returns the old
// End, which Close restores. Only a PER value of 16K octets or more is copied, because it comes in
// fragments. A writer leaves one octet for the length and writes the value in place. It moves the
// value only if the length turns out to need more.
//
// # Information elements and unknown content
//
// S1AP, NGAP and similar protocols send a message as a list of information elements (IEs). Each has
// an id, a criticality and an open type. Generated code flattens such a list into a struct with one
// field for each IE. An IE's index in its [IESet] is called its slot. ie.go has the general code
// for all rules. packed_read_ie.go and packed_write_ie.go have the fast path for APER. The files
// scan*.go find one IE without decoding the rest of the message.
//
// Whatever the struct has no field for is kept in an [Unknown]: additions from a later release,
// unknown or repeated IEs, and an unusual order. An encoder writes it again, so a relay loses
// nothing.
//
// # Limits
//
// Input is not trusted. A reader limits the size of a message, the depth of recursion, the number
// of list elements that take no bits, and the memory that it allocates. [asn1.Option] sets these
// limits, and decoding.go applies them. A count from the input is checked before anything is
// allocated for it: see [Memory.Affords] and [PackedReader.Claim].
//
// # Lenient decoding
//
// With [asn1.Lenient], a reader goes on after some errors. It keeps a value that violates its
// constraint, and it keeps the raw octets of an open type that it cannot decode. The code for valid
// input is the same in both modes. lenient.go explains how the paths of the problems are found.
//
// # Memory
//
// Each reader embeds a [Memory], which allocates from the heap or from an [asn1.Arena]. Values
// without pointers are cut from a chunk of bytes. Values with pointers are always allocated with a
// Go type, so that the garbage collector sees those pointers. An arena has one slab for each memory
// layout, and uses it again after a reset. memory.go lists what this assumes of the runtime.
//
// # JSON tables
//
// JSON is not generated as code, which would be slow to build. A generated package has a
// [JSONTable] instead: a short text that describes each type. This package parses the text on first
// use. It reads JSON by reflection (json_table_read.go), and writes it through field offsets that
// it has looked up once (json_table_write.go). The same table serves [asn1.Format], [asn1.Equal]
// and [asn1.MarshalJER] (value*.go).
package wire

// Version1 marks the first version of this package's interface. Generated code refers to it, and
// so fails to build against a package that is too old.
const Version1 = true
