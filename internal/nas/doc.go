// Package nas reads and writes the messages that a UE and a 5G core exchange through the
// radio network: the non-access stratum of 3GPP TS 24.501. A clause number that names no
// specification is one of that.
//
// NAS is not ASN.1, so this codec is written by hand. It serves two kinds of caller.
//
// # Taking part: the load and the stand-in AMF
//
// Each message that they use is a struct that implements [Message]. Append encodes it as a
// plain message, and Decode reads one. Neither allocates, and the slices of a decoded message
// point into its input. An optional IE is absent when its slice is nil, its [Optional] is not
// present, or it is a number whose comment says "zero if absent".
//
// A receiver calls [ParseHeader], has package security check and decipher a protected message,
// and then switches on [TypeOf]. A session management (5GSM) message travels as the payload of
// a [ULNASTransport] or a [DLNASTransport], which are mobility management (5GMM) messages.
//
// Decode follows clause 7. It skips an unknown IE. It ignores an optional IE that is repeated,
// out of sequence or malformed. It returns an [*Error] for a bad mandatory IE, and for an
// unknown IE that is marked "comprehension required".
//
// # Watching: the trace
//
// A [Summary] names any message of 5GS or of EPS (TS 24.301), and finds its cause, its
// identities and the messages inside it. It needs no keys.
//
// # The format
//
// A message has a header, then its mandatory IEs in a fixed order, and then its optional IEs.
// TS 24.007 names the format of an IE by its parts:
//
//	V       a value of fixed size              mandatory
//	LV      a length of one octet, a value     mandatory
//	LV-E    a length of two octets, a value    mandatory
//	TV      an IEI, then V                     optional
//	TLV     an IEI, then LV                    optional
//	TLV-E   an IEI, then LV-E                  optional
//
// The IEI (IE identifier) says which optional IE follows. An IE of "half an octet" has a value
// of four bits. If it is optional, its IEI is the other four.
//
// # Files
//
//   - nas.go has the headers and the message types, and cause.go the causes.
//   - mm_*.go and sm.go have the messages. ie*.go, identity.go, imsi.go and timer.go have their IEs.
//   - reader.go and writer.go handle the formats above.
//   - layout*.go are the tables by which Decode and Summary (summary.go) find the IEs.
package nas
