// Package codec knows the encodings of H.248 by name, and measures them.
//
// An [Encoding] gives every codec the same two functions (encoding.go). A [Source] finds messages in files and
// captures, and tells each one's encoding from its bytes (source.go). Without files, the messages of [CallFlow]
// are used.
//
// [NewSets] puts the messages into every encoding (set.go). Each message of a [Set] decodes and encodes back to
// the same bytes, so a measurement checks its work with one comparison. [Set.Bench] times decoding and encoding
// for one set (bench.go). [Mstone] runs all sets at once for throughput, as OTP's tool of that name does
// (mstone.go).
package codec
