// Package h248 is the ASN.1 of H.248.1, compiled. Package megaco/binary maps it
// to the message model, and the codec workload measures it without that mapping.
package h248

//go:generate go run ../cmd/asn1gen H248.asn Edition.asn --rule ber --rule aper --type Envelope --package h248 --out .
