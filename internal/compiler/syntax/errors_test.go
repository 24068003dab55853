package syntax

import (
	"strings"
	"testing"
)

func TestErrorShowsItsLine(t *testing.T) {
	long := strings.Repeat("x", maxExcerptSide)
	tests := []struct{ name, before, after, want string }{
		{"no indent", "first\n\tA ::= ", "b \nlast", "m.asn:2:8: bad\n    A ::= b\n          ^"},
		{"columns count characters", "éé ", "b", "m.asn:1:4: bad\n    éé b\n       ^"},
		{"no control characters", "a", "b\x1b[2J", "m.asn:1:2: bad\n    ab [2J\n     ^"},
		{"a long line is cut", "", long + "more", "m.asn:1:1: bad\n    " + long + "\n    ^"},
	}
	for _, test := range tests {
		file := &File{Name: "m.asn", Text: test.before + test.after}
		err := &Error{Pos: Pos{file, len(test.before)}, Message: "bad"}
		if err.Error() != test.want {
			t.Errorf("%s: got\n%v\nwant\n%s", test.name, err, test.want)
		}
	}
}

func TestErrKeepsTheWorstAtEachPlace(t *testing.T) {
	file := &File{Name: "m.asn", Text: "abc"}
	var errs Errors
	errs.Notef(Pos{file, 0}, "note")
	if err := errs.Err(); err != nil {
		t.Errorf("a note alone gives the error %v", err)
	}

	errs.Toleratef(Pos{file, 2}, "hidden")
	errs.Addf(Pos{file, 2}, "second")
	errs.Toleratef(Pos{file, 1}, "first")
	const want = "m.asn:1:2: first\n    abc\n     ^\nm.asn:1:3: second\n    abc\n      ^"
	if got := errs.Err().Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
