package security

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
)

// vectors returns the rows of a file of hexadecimal columns.
func vectors(t *testing.T, name string) (rows [][][]byte) {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line[0] == '#' {
			continue
		}
		var row [][]byte
		for _, column := range strings.Fields(line) {
			row = append(row, nastest.Hex(t, column))
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		t.Fatalf("%s has no vectors", name)
	}
	return rows
}

func TestMilenageVectors(t *testing.T) {
	for _, row := range vectors(t, "milenage.txt") {
		m := Milenage{K: Key(row[0]), OPc: OPc(Key(row[0]), Key(row[4]))}
		c := m.begin([16]byte(row[1]))
		sqn := SQN(binary.BigEndian.Uint64(append([]byte{0, 0}, row[2]...)))
		macA, macS := c.f1(sqn, binary.BigEndian.Uint16(row[3]))
		res, ak := c.f2f5()
		ck, ik := c.f3(), c.f4()
		got := fmt.Sprintf("[%x %016x %016x %016x %x %x %012x %012x]", m.OPc[:], macA, macS, res, ck[:], ik[:], ak, c.f5Star())
		c.release()
		if want := fmt.Sprintf("%x", row[5:]); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func inputOf(row [][]byte) uint64 {
	return algorithmInput(binary.BigEndian.Uint32(row[1]), row[2][0], Direction(row[3][0]))
}

func TestNEA2Vectors(t *testing.T) {
	for _, row := range vectors(t, "nea2.txt") {
		nea2((*Key)(row[0]), inputOf(row), row[4])
		if !bytes.Equal(row[4], row[5]) {
			t.Errorf("\n got %x\nwant %x", row[4], row[5])
		}
	}
}

func TestNIA2Vectors(t *testing.T) {
	for _, row := range vectors(t, "nia2.txt") {
		if got := nia2((*Key)(row[0]), inputOf(row), row[4]); got != binary.BigEndian.Uint32(row[5]) {
			t.Errorf("got %08x, want %x", got, row[5])
		}
	}
}

func TestKeysThatShareACacheSlotStayApart(t *testing.T) {
	first, second := Key{15: 1}, Key{15: 2}
	before := nia2(&first, 0, nil)
	if nia2(&second, 0, nil) == before || nia2(&first, 0, nil) != before {
		t.Error("one key is taken for the other")
	}
}

func TestDeriveIsHMAC(t *testing.T) {
	key := Key256(sha256.Sum256(nil))
	for size := range 300 {
		parameter := bytes.Repeat([]byte{byte(size)}, size)
		mac := hmac.New(sha256.New, key[:])
		mac.Write([]byte{0x6A})
		mac.Write(parameter)
		mac.Write([]byte{byte(size >> 8), byte(size), 7, 0, 1})
		if derive(&key, 0x6A, parameter, []byte{7}) != Key256(mac.Sum(nil)) {
			t.Fatalf("it differs for a parameter of %d octets", size)
		}
	}
}

// The test data of TS 33.501 annex C.4.
var suciVectors = []struct {
	scheme                                            nas.Scheme
	homePrivate, homePublic, ephemeralPrivate, output string
}{
	{
		nas.ProfileA,
		"c53c22208b61860b06c62e5406a7b330c2b577aa5558981510d128247d38bd1d",
		"5a8d38864820197c3394b92613b20b91633cbd897119273bf8e4a6f4eec0a650",
		"c80949f13ebe61af4ebdbd293ea4f942696b9e815d7e8f0096bbf6ed7de62256",
		"b2e92f836055a255837debf850b528997ce0201cb82adfe4be1f587d07d8457d cb02352410 cddd9e730ef3fa87",
	},
	{
		nas.ProfileB,
		"f1ab1074477ebcc7f554ea1c5fc368b1616730155e0041ac447d6301975fecda",
		"0272da71976234ce833a6907425867b82e074d44ef907dfb4b3e21c1c2256ebcd1",
		"99798858a1dc6a2c68637149a4b1dbfd1fdff5addd62a2142f06699ed7602529",
		"039aab8376597021e855679a9778ea0b67396e68c66df32c0f41e9acca2da9b9d1 46a33fc271 6ac7dae96aa30a4d",
	},
}

func TestSUCIVectors(t *testing.T) {
	for _, vector := range suciVectors {
		output := nastest.Hex(t, vector.output)
		revealer := must(NewRevealer(vector.scheme, nastest.Hex(t, vector.homePrivate)))
		if got := fmt.Sprintf("%x", revealer.PublicKey()); got != vector.homePublic {
			t.Errorf("the public key is %s", got)
		}
		imsi, err := revealer.Reveal(nas.SUCI{Home: telecom.MustParsePLMN("274-012"), Scheme: vector.scheme, Output: output})
		if imsi.String() != "274012001002086" {
			t.Errorf("scheme %d reveals %v, %v", vector.scheme, imsi, err)
		}

		homeKey := must(parsePublicKey(vector.scheme, revealer.PublicKey()))
		ephemeral := must(homeKey.Curve().NewPrivateKey(nastest.Hex(t, vector.ephemeralPrivate)))
		if got, err := conceal(ephemeral, homeKey, nastest.Hex(t, "00012080f6")); !bytes.Equal(got, output) {
			t.Errorf("scheme %d conceals as %x, %v", vector.scheme, got, err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
