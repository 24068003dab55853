package main

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed records.ber
var records []byte

func TestRecords(t *testing.T) {
	const (
		first  = "001010000000001 called +15555000123 for 62 s\n"
		second = "001010000000002 was online for 1800 s, with 73400320 octets down in group 10, with 20480 octets down in group 20\n"
		third  = "001010000000002 called 5555000999 for 5 s\n"
		fourth = "001010000000001 was online for 45 s, with 8192 octets down in group 10\n"
	)
	edit := func(old, replacement string) []byte {
		return bytes.Replace(records, []byte(old), []byte(replacement), 1)
	}
	for _, c := range []struct {
		file        []byte
		want, fault string
	}{
		{records, first + second + third + fourth, ""},
		{edit("internet", "intern\xe9t"), first + third + fourth, "record 2: Record.data.network: invalid"},
		{edit("\x91\x51\x55\x05\x00\x21\xf3", "\x11\x51\x55\x05\x00\x21\xf3"), second + third + fourth, "record 1: an address string begins with 11"},
		{append([]byte{0xa7, 0}, records...), first + second + third + fourth, "record 1: it is of a kind"},
		{records[:len(records)-1], first + second + third, "truncated"},
	} {
		var got strings.Builder
		err := run(&got, "Records.asn", bytes.NewReader(c.file))
		if got.String() != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("got\n%sand %v, want\n%sand %q", &got, err, c.want, c.fault)
		}
	}
}

func TestASpecificationThatLacksAPath(t *testing.T) {
	spec := filepath.Join(t.TempDir(), "Other.asn")
	const text = "Other DEFINITIONS ::= BEGIN Record ::= CHOICE { call SEQUENCE { imei OCTET STRING } } END"
	if err := os.WriteFile(spec, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	err := run(new(strings.Builder), spec, bytes.NewReader(records))
	if err == nil || !strings.Contains(err.Error(), "no place for imsi") {
		t.Errorf("got %v", err)
	}
}
