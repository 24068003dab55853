// Package h248 is the ASN.1 of H.248.1, compiled to Go for BER and aligned PER.
//
// Package megaco/binary maps these types to the message model. The codec workload also measures
// them without that mapping.
//
// The *.gen.go files are generated from two modules. H248.asn has nearly all the types. Edition.asn
// has the few whose PER differs between version 1 and later versions. Package otpv1 is compiled from
// the same H248.asn, with an Edition.asn of its own. [Native] hides that split: it reads and writes
// a message of any version with the right package.
package h248

//go:generate go run ../cmd/asn1gen H248.asn Edition.asn --rule ber --rule aper --type Envelope --package h248 --out .
