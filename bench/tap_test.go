package main

import (
	"bytes"
	"testing"
)

func TestEveryConstructedLengthBecomesIndefinite(t *testing.T) {
	definite := []byte{0x61, 9, 0x7f, 0x81, 0x19, 0, 0x63, 3, 0x50, 1, 0xaa}
	want := []byte{0x61, 0x80, 0x7f, 0x81, 0x19, 0x80, 0, 0, 0x63, 0x80, 0x50, 1, 0xaa, 0, 0, 0, 0}
	got, err := appendIndefinite(nil, definite)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("got % x, %v\nwant % x", got, err, want)
	}
}
