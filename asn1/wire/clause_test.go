package wire_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// Both engines call this package, so comparing them cannot find a bug in it.
// The octets in these tables are worked out from the clauses that they name.

// A sample is a value, with the calls that write and read it.
type sample struct {
	value  any
	encode func(asn1.Rule) ([]byte, error)
	decode func(asn1.Rule, []byte) (any, error)
}

// A clauseCase is a sample's octets in one rule.
type clauseCase struct {
	clause string
	rule   asn1.Rule
	sample sample
	hex    string
}

func octetsOf(t *testing.T, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// checkBothWays also checks that each case is refused without its last octet.
func checkBothWays(t *testing.T, cases []clauseCase) {
	t.Helper()
	checkReads(t, cases)
	for _, c := range cases {
		want := octetsOf(t, c.hex)
		got, err := c.sample.encode(c.rule)
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s, %v: wrote %.40x (%d octets), %v; want %.40x (%d)", c.clause, c.rule, got, len(got), err, want, len(want))
		}
		_, err = c.sample.decode(c.rule, want[:len(want)-1])
		if !errors.Is(err, asn1.ErrTruncated) {
			t.Errorf("%s, %v: cut short, %.40x gives %v", c.clause, c.rule, want, err)
		}
	}
}

func checkReads(t *testing.T, cases []clauseCase) {
	t.Helper()
	for _, c := range cases {
		got, err := c.sample.decode(c.rule, octetsOf(t, c.hex))
		if err != nil || fmt.Sprint(got) != fmt.Sprint(c.sample.value) {
			t.Errorf("%s, %v: read %.60s, %v; want %.60s", c.clause, c.rule, fmt.Sprint(got), err, fmt.Sprint(c.sample.value))
		}
	}
}

func checkRefusals(t *testing.T, cases []clauseCase) {
	t.Helper()
	for _, c := range cases {
		got, err := c.sample.decode(c.rule, octetsOf(t, c.hex))
		if !errors.Is(err, asn1.ErrInvalid) {
			t.Errorf("%s, %v: %s gives %v, %v", c.clause, c.rule, c.hex, got, err)
		}
	}
}

var anySize = wire.Size{Max: wire.Unbounded}

func between(least, most int64) wire.Range {
	return wire.Range{Min: asn1.NewInt(least), Max: asn1.NewInt(most), HasMin: true, HasMax: true}
}

// filler returns the hex of n octets, which are all zero.
func filler(n int) string {
	return strings.Repeat("00", n)
}
