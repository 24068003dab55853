// Package asn1 has the types and functions that a program uses together with the code that
// "busyhour asn1 gen" generates, and with package dynamic.
//
// # Decoding and encoding
//
// A generated entry point is a type that can be a whole message. It has a pair of methods for each
// [Rule] that it was generated with:
//
//	var pdu ngap.NGAPPDU
//	err := pdu.UnmarshalAPER(b)        // keeps no reference to b
//	buf, err = pdu.AppendAPER(buf[:0]) // checks every constraint
//	js, err := json.Marshal(&pdu)      // JER (X.697)
//
// They fail with an [*Error], which says where in the message the failure is. Use errors.Is with
// [ErrTruncated], [ErrInvalid] or [ErrLimit] to learn its kind. If the rule or the type is known
// only at run time, use [Unmarshal] and [Append].
//
// # Options
//
// The Unmarshal methods take any number of [Option] values:
//
//   - [In] decodes into an [Arena], which avoids allocation.
//   - [Rest] allows more input after the message.
//   - [Lenient] goes on after errors that a sender has made, and lists them.
//   - [RequireIEs] refuses a message that lacks a mandatory information element.
//   - The Max fields of Option change the limits on size, depth and memory. Every limit has a
//     default, so untrusted input needs no option.
//
// # Values
//
// Generated structs use Go's own types where they can. This package has the rest:
//
//	BIT STRING                       BitString, or a number if it has a small fixed size
//	INTEGER, unbounded or too large  Int
//	OBJECT IDENTIFIER                OID
//	NULL                             Null
//	an OPTIONAL or DEFAULT scalar    Opt
//	a value of an unknown type       Raw
//
// Any generated value, not only an entry point, can be copied with [Clone], compared with [Equal]
// and printed with [Format]. [MarshalJER] and [UnmarshalJER] convert it to JSON and back.
//
// # Files of records
//
// [ScanRecords] and [RecordFile] split a stream of charging records for a [bufio.Scanner].
package asn1
