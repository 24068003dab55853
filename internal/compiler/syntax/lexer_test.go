package syntax

import (
	"slices"
	"strings"
	"testing"
)

func TestTokenBoundaries(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"assignment", "A::=B", "A ::= B"},
		{"hyphen within a name", "cell-ID a -1", "cell-ID a - 1"},
		{"range, not a real number", "1..5", "1 .. 5"},
		{"exponent without digits", "1e 2e+", "1 e 2 e"},
		{"double brackets", "[[a]]", "[ [ a ] ]"},
		{"field", "C.&Type", "C . &Type"},
		{"comment to the end of the line", "a-- b\nc", "a c"},
		{"comment to a pair of hyphens", "a -- b -- c", "a c"},
		{"odd row of hyphens", "-----\na", "a"},
		{"nested comments", "a /* b /* c */ d */ e", "a e"},
		{"a word processor's characters", "a\u00a0…\u200b−1", "a ... - 1"},
	}
	for _, test := range tests {
		var texts []string
		for _, token := range lex(&File{Text: test.text}, new(Errors)) {
			texts = append(texts, token.text)
		}
		if !slices.Equal(texts, strings.Fields(test.want)) {
			t.Errorf("%s: got %q, want %s", test.name, texts, test.want)
		}
	}
}

func TestLiterals(t *testing.T) {
	tests := []struct {
		text string
		kind tokenKind
		want string
	}{
		{"42", number, "42"},
		{"4.", realNumber, "4."},
		{"4.2E-1", realNumber, "4.2E-1"},
		{`"say ""hi"" -- now"`, charString, `say "hi" -- now`},
		{"\"two \n  lines\"", charString, "twolines"},
		{"“curly”", charString, "curly"},
		{"'01 10'B", binaryString, "0110"},
		{"'0F\n a0'H", hexString, "0Fa0"},
		{"‘0F’H", hexString, "0F"},
	}
	for _, test := range tests {
		var errs Errors
		got := lex(&File{Text: test.text}, &errs)
		want := []token{{kind: test.kind, end: int32(len(test.text)), text: test.want}}
		if !slices.Equal(got, want) || errs != nil {
			t.Errorf("%q: got %v and errors %v, want %v", test.text, got, errs, want)
		}
	}
}
