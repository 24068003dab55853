// Package binary reads and writes the binary encodings of H.248.1: the BER of Annex A, and the
// aligned PER of Erlang/OTP.
//
// [Unmarshal] decodes a message into the model of package megaco, and [Append] encodes one.
//
// # Names and values
//
// The model has names and words, as text does. Binary has numbers and typed values instead. A
// [Dictionary] translates between the two. Whatever the dictionary does not know gets a numeric
// form in the model. Every encoding can carry those forms, and binary writes them back unchanged:
//
//	0x00a1/0x0003    an item of an unknown package
//	0x0009           a parameter, a package or a digit map
//	'020128'h        a value, as its octets
//	0x20000001       a termination ID
//	0x20000000/$5c   a termination ID with a wildcard field, here 5c
//
// There are two exceptions, which follow Erlang/OTP. An unknown termination ID of three octets is
// written as three levels of eight binary digits, such as 00000001/00000000/$. An unknown digit map
// whose two octets are each below 10 is named after them: 00 07 is dialplan07.
//
// # How it works
//
// A message passes through two steps in each direction:
//
//	bytes  <->  generated types (internal/h248)  <->  model
//
// The first step is code that the ASN.1 compiler generated. This package is the second step.
// decode*.go map the generated types to the model, and encode*.go map the model back. These files
// each hold both directions for one kind of data:
//
//   - name.go: the names of packages, items, parameters and digit maps;
//   - value.go: the values of parameters;
//   - termination.go: termination IDs;
//   - sdp.go: session descriptions;
//   - scalar.go: optional numbers, enumerations, relations and time stamps.
//
// dictionary.go builds a Dictionary, and packages.go has the built-in packages.
//
// In the generated types, a CHOICE is a struct with the interface field Alt. Each alternative is a
// named type of its own: h248.Command_Add and h248.Command_Move both have the fields of h248.Change.
// That is why the code converts pointers, as in (*h248.Change)(in). The conversion copies nothing,
// and lets one function serve both alternatives.
//
// The generated values live only during one call, in memory that a pool reuses: an arena for
// decoding, and slabs (slab.go) for encoding. So the decoder must copy all that it keeps.
//
// The mapping functions return no errors. The first error unwinds the stack with a panic, which
// Unmarshal and Append recover and return. So a function whose name begins with "abort" does not return.
package binary
