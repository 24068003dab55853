// Package pdu holds the RRC messages of an attach: their ASN.1 module, and the
// codec that our compiler generates from it.
package pdu

//go:generate go run ../../../cmd/asn1gen RRC.asn --rule uper --package pdu --out .

import _ "embed"

// Module is the ASN.1 source, which the Erlang peer compiles too.
//
//go:embed RRC.asn
var Module []byte
