package network

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const key, opc = "000102030405060708090a0b0c0d0e0f", "f0e0d0c0b0a090807060504030201000"

func readText(t *testing.T, text string, defaults Credentials) (File, error) {
	path := filepath.Join(t.TempDir(), "s.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(path, defaults)
}

func TestReadFile(t *testing.T) {
	want, _ := Credentials{Key: key, OPc: opc}.Subscriber()
	want.IMSI, _ = ParseIMSI("001010000000007")
	for text, defaults := range map[string]Credentials{
		"imsi,key,opc\n001010000000007," + key + "," + opc:                                    {},
		"Name;OPc;Ki;IMSI\nx;0x" + opc + ";" + strings.ToUpper(key) + ";imsi-001010000000007": {},
		"imsi,k\n001010000000007," + key:                                                      {Key: opc, OPc: opc},
		"imsi,permanent key\n001010000000007," + key:                                          {Key: key, OPc: opc},
		"imsi\n001010000000007":                                                               {Key: key, OPc: opc},
	} {
		f, err := readText(t, text, defaults)
		if err != nil || f.Len() != 1 || f.At(0) != want || f.MayHaveKeys != strings.Contains(strings.ToLower(text), key) {
			t.Errorf("%q is read wrongly: %v", text, err)
		}
	}
}

// The keys are those of test set 1 in TS 35.207.
func TestOPBecomesOPc(t *testing.T) {
	byOP, err := Credentials{OP: "cdc202d5123e20f62b6d676ac72cb318"}.Subscriber()
	byOPc, _ := Credentials{OPc: "cd63cb71954a9f4e48a5994e37a02baf"}.Subscriber()
	if err != nil || byOP != byOPc {
		t.Errorf("they differ: %v", err)
	}
}

func TestFaultsQuoteNoKey(t *testing.T) {
	for text, want := range map[string]string{
		"imsi,key\n1010000000007," + key:                      ":2:1: an IMSI should be 15 digits",
		"imsi,key\n" + key + ",001010000000007":               ":2:1: an IMSI should be",
		"imsi,key\n001010000000007," + key + "0":              ":2:1: key should be 32",
		"imsi,key\n001010000000007,":                          ":2:1: the key is empty",
		"imsi\n001010000000007\n\n001010000000007":            ":4:1: the IMSI 001010000000007 is on line 2 too",
		"001010000000007," + key + "\n001010000000008," + key: ":1:1: there is no column imsi",
	} {
		_, err := readText(t, text, Credentials{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestSlices(t *testing.T) {
	for text, want := range map[string]string{
		"1": "1", "2:0x0A0B0C": "2-0a0b0c", "1-1": "1-000001", "1-ffffff": "1", "256": "", "1-": "", "1-1234567": "",
	} {
		if s, err := ParseSlice(text); (err != nil) != (want == "") || err == nil && s.String() != want {
			t.Errorf("%q gives %v, %v", text, s, err)
		}
	}
}
