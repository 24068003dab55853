package measure

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	lineA = `{"format":1,"bench":"a","impl":"go","params":{"n":"010","v":1.10},"status":"ok","metrics":{"ops":1}}`
	lineB = `{"format":1,"bench":"b","impl":"go","status":"ok","histograms":{"latency_ns":[[5,2]]},"extra":true}`
	clean = lineA + "\n" + lineB + "\n"
)

func utf16(t *testing.T, order unicode.Endianness, bom unicode.BOMPolicy) string {
	text, err := unicode.UTF16(order, bom).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestReadAsPeopleSave(t *testing.T) {
	for name, c := range map[string]struct {
		text     string
		warnings int
	}{
		"clean":            {clean, 0},
		"BOM":              {"\ufeff" + clean, 0},
		"CRLF":             {strings.ReplaceAll(clean, "\n", "\r\n"), 0},
		"CR":               {strings.ReplaceAll(clean, "\n", "\r"), 0},
		"blank lines":      {"\n" + lineA + "\n \n\n" + lineB, 0},
		"UTF-16":           {utf16(t, unicode.LittleEndian, unicode.UseBOM), 0},
		"UTF-16, no BOM":   {utf16(t, unicode.BigEndian, unicode.IgnoreBOM), 0},
		"title":            {"Tuesday's results\n" + clean, 1},
		"torn last line":   {clean + lineA[:30], 1},
		"zeros of a crash": {clean + "\x00\x00\x00", 0},
	} {
		got, err := read("f", strings.NewReader(c.text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if string(joinLines(got.Lines)) != clean || len(got.Warnings) != c.warnings {
			t.Errorf("%s: got %q, with warnings %q", name, got.Lines, got.Warnings)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		lineA[:30] + "\n" + clean:                   "f:1:30: the record is cut short",
		clean + `{"format":2,"metrics":[]}`:         "f:3:1: the record has format 2",
		`{"name":"something else"}`:                 "f:1:1: not a result record",
		`{"format":1,"bench":7}`:                    `"bench" cannot be a JSON number`,
		`{"format":1,"metrics":{"ops":"many"}}`:     `the metric "ops" is "many"`,
		`{"format":1,"params":{"n":[1]}}`:           `the parameter "n" should have one value`,
		`{"format":1,"bench":"a","status":"fine"}`:  `the status is "fine"`,
		`{"format":1,"histograms":{"h":[[-1,1]]}}`:  "a histogram holds [-1 1]",
		`{"format":1,"histograms":{"h":"not hdr"}}`: "not HdrHistogram's V2 encoding",
		"[" + lineA + "]":                           "found a JSON array",
	} {
		if _, err := read("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestNullIsNotZero(t *testing.T) {
	r, err := Parse([]byte(`{"metrics":{"ops":3,"seconds":null}}`))
	if diff := cmp.Diff(Metrics{Ops: 3}, r.Metrics); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAddAfterTornLine(t *testing.T) {
	dir := t.TempDir()
	path, torn := filepath.Join(dir, ResultsFile), clean+lineA[:30]
	if err := os.WriteFile(path, []byte(torn), 0o666); err != nil {
		t.Fatal(err)
	}
	folder, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	if err := folder.Add(Record{Format: Format, Bench: "c", Status: OK}); err != nil {
		t.Fatal(err)
	}
	got, err := Load(dir)
	if err != nil || len(got.Records) != 3 || len(got.Warnings) != 0 || string(got.Lines[1]) != lineB {
		t.Errorf("got %+v, %v", got, err)
	}
	if old, _ := os.ReadFile(path + ".old"); string(old) != torn {
		t.Errorf("the file as it was is not kept: %q", old)
	}
}

// FuzzRead checks that whatever is read can be written, and then reads the same.
func FuzzRead(f *testing.F) {
	h := NewHistogram()
	h.Add(12345)
	encoded, _ := json.Marshal(Record{Format: 1, Bench: "a", Status: OK, Histograms: map[string]*Histogram{"h": h}})
	f.Add(encoded)
	f.Add([]byte(clean + lineA[:40]))
	f.Fuzz(func(t *testing.T, text []byte) {
		results, err := read("f", bytes.NewReader(text))
		if err != nil {
			return
		}
		for _, r := range results.Records {
			r.Complete("run", nil)
			line, err := json.Marshal(r)
			if err != nil {
				t.Fatal(err)
			}
			again, err := parseStored(line)
			if err != nil || !cmp.Equal(r.Params, again.Params) || len(r.Metrics) != len(again.Metrics) {
				t.Fatalf("%s reads back as %+v, %v", line, again, err)
			}
		}
	})
}
