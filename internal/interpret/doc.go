// Package interpret is the dynamic ASN.1 engine. It decodes and encodes by a
// schema, with no generated code. It calls the same primitives of package wire as
// generated code does, so the two engines accept the same input and give the same errors.
//
// Package dynamic is the public API on top of it. The command line also uses the
// parts that dynamic leaves out: explanations, streaming, opened strings and random values.
//
// # Values
//
// A message is a tree of [schema.Value]. The kind of its type says how a value uses its parts:
//
//	SEQUENCE, SET        Items has one value for each field. An absent member has no Type.
//	CHOICE               N is the index of the field, and Items has its value.
//	                     N is -1 for an unknown alternative.
//	SEQUENCE OF, SET OF  Items has the elements.
//	open type            Items has the value. If its type is not known, Data has
//	                     the encoding and N has the rule.
//	anything else        N and Data have the value.
//
// In this package a "record" is a SEQUENCE or a SET, and the "packed rules" are UPER, APER and OER.
//
// # Nodes
//
// The codecs do not walk the schema itself. Each type is compiled into nodes, once
// for each encoding rule and once for JSON. A node holds what a codec would otherwise
// work out for every value, such as the width of a number. A type is compiled when
// a value first needs it, and its nodes are cached on the type.
//
//	node.go, node_body.go  nodes, and the lists of members within them
//	node_packed.go         the fast forms of numbers, lengths and short strings
//	table.go               how a key selects the type of an open type
//
// # Codecs
//
//	interpret.go           Decode and Append, which choose the codec for a rule
//	decoder.go             what all decoders share: allocation within a limit
//	packed_*.go, ber_*.go  the binary decoders and encoders
//	predefined.go          a special case of PER
//	json_*.go              JER (X.697), with our members for opened strings
//	lenient.go             the paths of the problems that a lenient decoding went past
//	value.go               Clone, Equal and CheckIEs
//
// # Showing messages
//
//	budget.go              Settings, and one memory limit for a message and its strings
//	nested.go, payload.go  opening the strings that hold another encoding
//	stream.go              messages that are too large to hold in memory whole
//	trace.go, explain.go   the position of each field, as lines
//	describe.go, digits.go the text that those lines give for a value
//	random*.go             valid random values
//
// # Invariants
//
//   - A node never changes once it is compiled, so all goroutines share it.
//   - Decode copies what it keeps. Only a Streamed refers to its input.
//   - A decoder asks its wire.Memory before any allocation whose size depends on the input.
//   - The fast paths report no errors. They fall back on a general routine of
//     package wire, which reads the same position again and describes the error.
package interpret
