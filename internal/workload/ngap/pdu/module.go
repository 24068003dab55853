// Package pdu holds the NGAP messages that the load and the stand-in AMF exchange.
//
// NGAP.asn is our own small ASN.1 module. It has its own names and only the messages that we
// need, but in aligned PER it is the same as TS 38.413, bit for bit. The tests check that
// against the standard's module. The *.gen.go files are generated from NGAP.asn.
//
// codec.go is written by hand. Its [Codec] decodes and encodes without allocating, and its
// helpers make and name causes.
package pdu

//go:generate go run ../../../cmd/asn1gen NGAP.asn --rule aper --package pdu --out .
