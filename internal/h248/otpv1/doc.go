// Package otpv1 is H.248.1 version 1 as Erlang/OTP compiles it, which is what
// defines that version's PER. Its BER is that of package h248.
package otpv1

//go:generate go run ../../cmd/asn1gen ../H248.asn Edition.asn --rule ber --rule aper --type Envelope --package otpv1 --out .
