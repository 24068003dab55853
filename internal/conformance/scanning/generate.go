// Package scanning is generated from the project's own specification for the tests of the IE scanner.
package scanning

//go:generate go run ../../cmd/asn1gen ../testdata/scanning --rule aper --package scanning --out . --type PDU,Numbered-PDU
