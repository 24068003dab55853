package wire

import (
	"encoding/json"
	"reflect"
	"testing"
)

// These are as the generator writes a TeletexString and a SEQUENCE OF TeletexString.
type (
	teletex   string
	teletexes []string
)

var teletexTable = JSONTable{Types: "hex\nlist 0", Names: "0 teletex\n1 teletexes"}

func (v teletex) MarshalJSON() ([]byte, error)    { return teletexTable.MarshalValue(v) }
func (v *teletex) UnmarshalJSON(b []byte) error   { return teletexTable.UnmarshalValue(b, v) }
func (v teletexes) MarshalJSON() ([]byte, error)  { return teletexTable.MarshalValue(v) }
func (v *teletexes) UnmarshalJSON(b []byte) error { return teletexTable.UnmarshalValue(b, v) }

func TestCodePageTextIsStoredAsV1StoredIt(t *testing.T) {
	type stored struct {
		One  teletex
		Many teletexes
	}
	for text, value := range map[string]stored{
		`{"One":"","Many":null}`:                          {},
		`{"One":"1234","Many":["cafe"]}`:                  {"1234", teletexes{"cafe"}},
		`{"One":"Zoë","Many":["a","b"]}`:                  {"Zoë", teletexes{"a", "b"}},
		`{"One":{"jer":"80"},"Many":{"jer":["61","80"]}}`: {"\x80", teletexes{"a", "\x80"}},
	} {
		var got stored
		if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, value) {
			t.Errorf("%s is read as %q, %v", text, got, err)
		}
		if written, err := json.Marshal(value); string(written) != text {
			t.Errorf("%q is written as %s, %v", value, written, err)
		}
	}
}
