// Package text reads and writes the text encoding of H.248.1 (Annex B).
//
// [Unmarshal] parses a message into the model of package megaco, and [Append] writes one in a
// [Style]. [ParseSDP] reads session descriptions that come from elsewhere, such as SIP.
//
// The parser accepts the grammar of every version, whichever version the message names. It also
// accepts what real equipment sends:
//
//   - no space around the mId;
//   - termination IDs that begin with a digit;
//   - "#" and "*" in digit maps;
//   - empty braces;
//   - a byte order mark before the message, or NULs after it.
//
// # The parser
//
// The parser is recursive descent, with about one method for each production of the ABNF. The
// comments use the names that version 3 gives those productions. There is no separate lexer,
// because no keyword is reserved: "C" is the keyword Context in one place, and the name of a
// termination in another. The caller usually reads a keyword, and then calls the method for the
// rest of the production. The examples in the comments show the whole production, with that keyword.
//
// scan.go reads words, numbers and punctuation, and keyword.go recognises keywords.
// parse_message.go is the top of the grammar, and the other parse_*.go files go down from there.
//
// Unmarshal copies the input once. Most strings of the result are slices of that copy. Everything
// else is allocated through kit.Memory, which enforces the limit on memory. The small numbers in
// calls such as kit.Extend(&p.memory, &list, 2) are the usual lengths of those lists. They only
// set the first capacity, and are not limits.
//
// # The writer
//
// write.go has the layout: braces, commas and indentation. The other write_*.go files mirror the
// files of the parser. The writer refuses anything that would be read back as something else.
//
// # Errors
//
// No method of the parser or the writer returns an error. The first error unwinds the stack with a
// panic, which Unmarshal and Append recover and return. So in the code, a call of expected, fail or
// kit.Abortf does not return.
package text
