// Package gogen writes a Go package of types and codecs from a [schema.Schema].
//
// [Generate] returns the files, and [Write] puts them in a folder. docs/go-mapping.md describes the
// result as its user sees it. This comment describes how it is made.
//
// The generator decides all that the schema allows it to decide: widths, alignment, bounds, tags and
// memory layouts. The output is left with constants, shifts and comparisons. It handles the usual
// case inline, and calls package wire for everything else. So each rule of the standards is still
// implemented once, in wire, which the dynamic engine uses too.
//
// # The model
//
// The first phase maps each type that the entry points reach to a Go type. It builds these:
//
//   - A node is one use of a type: its tags and constraints there, and its Go type (model.go).
//   - A decl is a type that the package declares (model.go).
//   - A composite is the contents of a list, a struct or a CHOICE, and a member is one of its
//     fields or alternatives (composite.go).
//   - A container is a list of information elements (IEs) that Go holds as fields (container.go).
//   - An openType is an open type whose key selects its type from a table (open.go).
//
// names.go chooses their names, and layout.go computes their sizes and pointer maps. The model is
// the same for every rule, and does not change after this phase.
//
// # The files
//
// The second phase writes these files, in this order:
//
//	types.gen.go    the types and their constants       types.go
//	getters.gen.go  a getter for each member            getters.go, message.go
//	json.gen.go     the table for JER and printing      json.go, values.go
//	uper.gen.go     the codecs of one rule; likewise    packed*.go, and scan*.go for APER
//	                aper.gen.go and oer.gen.go
//	ber.gen.go      the codecs of BER and DER           ber*.go
//	values.gen.go   constructors, constants, and the    values.go, message.go,
//	                methods for CONTAINING              constants.go, containing.go
//	support.gen.go  what the others share               support.go, allocate.go
//
// backend.go has the table that says which backend writes each rule.
//
// # Writing a codec
//
// A composite gets a decoding and an encoding function, called its routines (routine.go). A backend
// starts with the methods of the entry points (entry.go). Each call that it writes adds a routine to
// a work list, and it goes on until the list is done.
//
// One function is written by three layers, each of which embeds the one before:
//
//	function                  variables, and the path for errors   function.go
//	decoder, encoder          what all rules do alike              decoder.go, encoder.go, *_codec.go
//	packedDecoder, berDecoder,
//	packedEncoder, berEncoder what one family of rules does        packed_*.go, ber_*.go
//
// The lower layers call back into the top one through the interface coder. Its main method is
// value(n, place), which writes the code for a value of any type, and so recurses through members
// and elements.
//
// The generator works on text, and has no syntax tree. Its comments use a few words in a fixed
// sense. To "write" is to append statements to the output. An "expression" or a "condition" is Go
// source in a string. A "place" is an addressable expression such as "v.Name" (code.go).
//
// # What the output looks like
//
//	func decodeUPER_Cell(d *wire.PackedReader, v *Cell, p int) int
//	func encodeUPER_Cell(e *wire.PackedWriter, v *Cell, c wire.Cursor) wire.Cursor
//
// The position is an argument and a result, and not a field of the reader or writer. So it stays in
// a register, and moving on is an addition, with no load or store.
//
// A negative position means an error, whose details are in the reader or writer. No error value is
// passed around, and no path is kept on the way down. Each function adds its own part of the path
// while the failure returns through it.
//
// # Why the output is fast
//
// Each technique is explained, with an example, in the file that implements it.
//
//   - Runs: neighbouring fields of fixed width share one load and one test, or one store
//     (packed_decode_run.go, packed_encode_run.go).
//   - Merging: a type with one use is coded where it is used, so runs continue through it
//     (packed_merge.go).
//   - Numbers without a fixed width have their usual form inline (packed_number.go).
//   - IE chains: IEs in the usual order are recognized by one comparison each (packed_ie.go).
//   - Heads: BER tests a value's tag, form and length with one subtraction (ber_decode_head.go).
//   - Co-allocation: a value is allocated in one piece with what it points to (coalloc.go).
//   - Lenient decoding uses the same code, and differs only after an error (salvage.go).
//
// # Why the output builds in time
//
// NR RRC has 11,000 types, so any cost for each type matters.
//
//   - JER is a table, and not code (json.go). Few types have methods for it (values.go).
//   - Types with the same layout share their allocation functions (allocate.go).
//   - Only the functions nearest to the entry points inline their loads and stores (inliningBudget).
//   - The output is written already formatted, since gofmt would take several times longer than all
//     the rest. Only code whose spacing is hard to predict goes through it: BER decoders, scanners,
//     and functions that hold a value or a constraint from the specification.
//
// # Invariants
//
//   - The same input gives the same output, byte for byte.
//   - A name that users can see never changes, and a new name never displaces one (names.go).
//   - The output is exactly as gofmt would write it. Tests check that.
//   - The output imports only the standard library, asn1 and asn1/wire.
//   - One output serves both 32-bit and 64-bit platforms.
//   - Memory is cast only between types with equal layouts. See docs/unsafe.md.
//   - Nothing is special to one specification. Messages and IEs are recognized by their shape.
//
// The order of calls often matters. Claiming a name, interning a variable and adding a routine all
// have effects, and numbers such as the 12 in enum12_ follow from their order. After a change, run
// "go generate ./..." and read the difference in the generated files.
package gogen
