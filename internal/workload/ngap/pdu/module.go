// Package pdu holds the NGAP messages that the load and the stand-in AMF exchange: their
// ASN.1 module, the codec that our compiler generates from it, and a few helpers.
package pdu

//go:generate go run ../../../cmd/asn1gen NGAP.asn --rule aper --package pdu --out .
