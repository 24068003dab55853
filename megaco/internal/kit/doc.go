// Package kit holds what the codecs in megaco/text, megaco/binary and megaco/erldist share.
//
//   - abort.go: errors. A codec stops at its first error with a panic, which its entry point
//     recovers with [Catch]. So the functions inside a codec return no errors.
//   - limits.go: the defaults of [megaco.Limits], and the errors for exceeding them.
//   - memory.go and memory_text.go: [Memory], through which a decoder makes every allocation.
//   - check.go: checks that the fields of a message fit together. All encoders call them,
//     so all refuse the same messages in the same words.
//   - order.go: the values of each enumeration, in the order of their numbers in ASN.1.
//   - chars.go: the character classes of the text grammar, and letter case.
//
// Any function here that "aborts" may be called only below a deferred Catch.
package kit
