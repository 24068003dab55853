// Package conformance tests the two ASN.1 engines, generated code and the interpreter, against
// known encodings and against each other.
//
// A [Spec] is a specification with its cases, and a [Case] is one encoding with the result that is
// expected. An [Engine] creates a [Message] of any type in a Spec. Each check takes an Engine, so
// the same check runs on both engines.
//
// # Specifications
//
//	Own        testdata/features: every feature of the notation
//	Small      testdata/small: small modules that need packages of their own
//	Corners    testdata/corners: unusual combinations of types
//	Composed   a random specification, from a seed
//	Scanning   testdata/scanning: messages for the IE scanner
//	Published  the corpus: real specifications, with their vectors
//	Edges      the corpus: small modules for edge cases
//
// # Checks
//
//   - [Run] checks each case: decoding, JSON, encoding into buffers of several sizes, decoding in
//     an arena, and damaged copies of the input (conformance.go, lenient.go).
//   - [Compare] gives random values to an engine and to the interpreter, and requires the same
//     encodings and the same errors (engines.go).
//   - [CheckMemoryLimit] measures what decoding really allocates (memory.go).
//   - [Scanner] compares a generated scanner with the full decoder (scanner.go).
//
// Both engines call package wire, so comparing them cannot find a bug in it. The cases with known
// octets, and wire's own tests, cover that.
//
// # Generated code
//
// The packages features and scanning are generated and checked in. For every other specification, a
// test generates the code and builds it in an overlay of this module (overlay_test.go). So nothing
// from the corpus is ever copied into the repository. Such a test builds a driver that imports this
// package, which is why the checks are exported and are not in test files.
//
// Building is slow, so -short skips those tests, and the ones that need no corpus also need the
// build tag slow.
package conformance
