package csvtable

import "testing"

func TestAppendCell(t *testing.T) {
	for text, want := range map[string]string{
		"plain":    "plain",
		"-5":       "-5",
		"=1+1":     "'=1+1",
		`say "hi"`: `"say ""hi"""`,
		"a;=x":     `"a;'=x"`,
		"a\n @x":   "\"a\n '@x\"",
	} {
		if got := string(AppendCell(nil, []byte(text))); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
