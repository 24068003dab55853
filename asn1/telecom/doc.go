// Package telecom converts the values that 3GPP packs into octet strings and bit strings. ASN.1
// does not describe their contents, so generated code leaves them as bytes.
//
//   - [PLMN] is the identity of a mobile network.
//   - [DecodeTBCD] reads digits that are packed two to an octet, as in an IMSI or an IMEI.
//     [DecodeBCD] reads the other order, which TAP uses.
//   - [Address] is a telephone number with its nature and numbering plan.
//   - [DecodeTransportAddress] reads the IP addresses of a tunnel's endpoint.
//
// As in package encoding/hex, Encode converts to octets, and Decode converts from them. The Append
// forms allocate nothing if the buffer has enough capacity.
package telecom
