// Package wire holds the encoding rules: the primitives that generated code
// and package dynamic both call. Programs have no need to import it.
//
//	PackedReader, PackedWriter  UPER and APER (X.691), and OER (X.696), which has the same shape
//	BERReader, BERWriter        BER and DER (X.690)
//	JSON, JERWriter, JSONTable  JER (X.697); the table also serves to print and compare values
//
// A reader's methods take a position and return the next, so that it stays in
// a register. After a fault they return a negative one, and each caller on the
// way out adds its part to the error's path with In or At. Nothing is spent on
// errors until there is one.
package wire

// Version1 is named by generated code, which thus fails to build against a
// package that is too old for it.
const Version1 = true
