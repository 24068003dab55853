package input

import (
	"encoding/binary"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

var records = Options{Records: true}

func TestRecords(t *testing.T) {
	check(t, unhex("0000 a003800101 ffffff bf4f80 3080 0400 0000 0000 00 308103020100 ff"), records,
		"f: record 1 at byte 2 = a003800101", "f: record 2 at byte 10 = bf4f803080040000000000", "f: record 3 at byte 22 = 308103020100")
	check(t, unhex("ff2002 0500 ffff ff2000"), records, "f: record 1 at byte 0 = ff20020500", "f: record 2 at byte 7 = ff2000")
	check(t, unhex("020101 020102"), Options{Format: Records}, "f: record 1 at byte 0 = 020101", "f: record 2 at byte 3 = 020102")
	check(t, unhex("a003800101 020102"), records, "f: record 1 at byte 0 = a003800101", "f: record 2 at byte 5 = 020102")
	check(t, "a003800101\n", records, "f:1 = a003800101")
	check(t, unhex("0000ffff"), records, "warning: f: no messages found")
}

func TestDamagedRecords(t *testing.T) {
	const good, first = "a003800101", "f: record 1 at byte 0 = a003800101"
	check(t, unhex(good+"a00580"), records, first, "error: f: record 2 at byte 5: the file is cut short: it ends at byte 8, 4 bytes before")
	check(t, unhex(good+"a0"), records, first, "error: f: record 2 at byte 5: the file is cut short: it ends at byte 6, within")
	check(t, unhex(good+"a0808000"), records, first, "error: f: record 2 at byte 5: the file is cut short")
	check(t, unhex(good+"a0ff12"+good), records, first,
		"error: f: record 2 at byte 5: not a BER record: its length starts with the reserved octet FF; going on at byte 8",
		"f: record 3 at byte 8 = "+good)
	check(t, unhex(good+"a002800101"+good), records, first,
		"error: f: record 2 at byte 5: not a BER record: its length does not fit", "f: record 3 at byte 10 = "+good)
	check(t, unhex(good+"a003800501"+good), records, first, "f: record 2 at byte 5 = a003800501", "f: record 3 at byte 10 = "+good)
	check(t, unhex("0480"), records, "error: f: record 1 at byte 0: not a BER record: a primitive")
	check(t, unhex("30847fffffff00"), records, "error: f: record 1 at byte 0: the message is larger than the limit of 64 MiB")
	check(t, unhex("a006800101810102 a080800101810102 0000"+good), Options{Records: true, MaxSize: 5},
		"error: f: record 1 at byte 0: the message is larger", "error: f: record 2 at byte 8: the message is larger",
		"f: record 3 at byte 18 = "+good)
}

// cdrFileOf returns a file of TS 32.297, with a routeing filter, a private
// extension and the extended release numbers: 57 bytes before cdrs.
func cdrFileOf(cdrs string) string {
	const filterLengthAt = 48
	header := append(make([]byte, filterLengthAt), 0, 2, 'r', 'f', 0, 1, 'p', 6, 6)
	binary.BigEndian.PutUint32(header, uint32(len(header)+len(cdrs)))
	binary.BigEndian.PutUint32(header[cdrHeaderLengthAt:], uint32(len(header)))
	return string(header) + cdrs
}

func TestCDRFile(t *testing.T) {
	const cdr = "a003800101"
	long := "a0820100" + "8081fd" + strings.Repeat("11", 253)
	file := cdrFileOf(unhex("0005 c527" + cdr + "0005 e52706" + cdr + "0005 e527" + cdr + "ff00 0104 c527" + long))
	check(t, file+"\x00\x00\x00", records, "f: record 1 at byte 57 = "+cdr, "f: record 2 at byte 66 = "+cdr,
		"f: record 3 at byte 76 = "+cdr, "f: record 4 at byte 87 = "+long)
	check(t, file[:70], records, "f: record 1 at byte 57 = "+cdr, "error: f: record 2 at byte 66: the file is cut short: it ends at byte 70")
	check(t, file[:66], records, "f: record 1 at byte 57 = "+cdr, "error: f: the file is cut short: it ends at byte 66, 285 bytes before")
	check(t, file[:30], records, "error: f: the file is cut short: it ends at byte 30, within its header")

	small := cdrFileOf(unhex("0005 c527" + cdr))
	check(t, small+small, records, "f: record 1 at byte 57 = "+cdr, "f: record 2 at byte 123 = "+cdr)
	check(t, cdrFileOf(unhex("0002 c547 1234")), Options{Format: Records}, "f: record 1 at byte 57 = 1234") // in PER
}

func TestRecordsStream(t *testing.T) {
	const count = 1 << 16
	record := unhex("a08203e4 808203e0") + strings.Repeat("x", 992)
	block := strings.Repeat(record, 1024)
	var blocks []io.Reader
	for range count / 1024 {
		blocks = append(blocks, strings.NewReader(block))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := 0
	for m, err := range Messages(io.MultiReader(blocks...), "f", records) {
		got++
		if err != nil || string(m.Bytes) != record {
			t.Fatalf("%v: wrong bytes, or the error %v", m.Place, err)
		}
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; got != count || allocated > 2<<20 {
		t.Errorf("read %d of %d records, and allocated %d bytes", got, count, allocated)
	}
}

func FuzzRecords(f *testing.F) {
	fuzz(f, Options{Format: Records}, unhex("a003800101 ff bf4f80 3080 0400 0000 0000 00 308103020100"),
		cdrFileOf(unhex("0005 e52706 a003800101 00 0005 c527 a003800101")))
}

func TestCDRFileIsKnownByContent(t *testing.T) {
	file := cdrFileOf(unhex("0002 c547 1234 0001 e56706 00"))
	check(t, file, Options{}, "f: record 1 at byte 57 = 1234", "f: record 2 at byte 63 = 00")
	check(t, gzipped(file), Options{}, "f: record 1 at byte 57 = 1234", "f: record 2 at byte 63 = 00")
	check(t, file[:len(file)-1], Options{}, "f: record 1 at byte 57 = 1234", "error: f: record 2 at byte 63: the file is cut short")
	check(t, cdrFileOf(""), Options{}, "warning: f: no messages found")

	var rules []asn1.Rule
	for m := range Messages(strings.NewReader(file), "f", Options{}) {
		rules = append(rules, m.Rule)
	}
	if !slices.Equal(rules, []asn1.Rule{asn1.UPER, asn1.APER}) {
		t.Errorf("the rules are %v, want uper and aper", rules)
	}

	// These are each one message: by the user's word, and for want of a record's header.
	check(t, file, Options{Format: Raw}, fmt.Sprintf("f = %x", file))
	lookalike := cdrFileOf(unhex("0002 c507 1234"))
	check(t, lookalike, Options{}, fmt.Sprintf("f = %x", lookalike))
}
