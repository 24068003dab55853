package yamltree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadFile(t *testing.T) {
	tests := []struct{ name, saved, want, err string }{
		{name: "saved on Windows", saved: "\xff\xfea\x00\r\x00\n\x00", want: "a\n"},
		{name: "binary", saved: "PK\x03\x04\x00", err: "f.yaml:1:1: this is not a text file, so not a test"},
		{name: "too large", saved: strings.Repeat("a", maxBytes+1), err: "f.yaml:1:1: a test may have 1 MiB"},
	}
	for _, test := range tests {
		path := filepath.Join(t.TempDir(), "f.yaml")
		if err := os.WriteFile(path, []byte(test.saved), 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := ReadFile(path, "a test")
		if got != test.want || (err == nil) != (test.err == "") || err != nil && !strings.Contains(err.Error(), test.err) {
			t.Errorf("%s: got %.20q, %v", test.name, got, err)
		}
	}
}

func TestTidy(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":                "\na: 1\n\n",
		"\u00a0\u00a0-\u00a0a:\u00a0b\u00a0c": "  - a: b\u00a0c", // the one within the value stays
	} {
		if got := Tidy(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
