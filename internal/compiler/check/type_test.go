package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

func TestTags(t *testing.T) {
	const choice = "CHOICE { x NULL }"
	tests := []struct{ mode, members, want string }{
		{"EXPLICIT", "a NULL, b [1] NULL, c [2] IMPLICIT NULL", "a[[UNIVERSAL 5]] b[[1] [UNIVERSAL 5]] c[[2]]"},
		{"IMPLICIT", "a [1] NULL, b [PRIVATE 2] EXPLICIT NULL", "a[[1]] b[[PRIVATE 2] [UNIVERSAL 5]]"},
		{"IMPLICIT", "a [1] [2] EXPLICIT NULL", "a[[1] [UNIVERSAL 5]]"},
		{"IMPLICIT", "a [1] " + choice + ", b " + choice, "a[[1]] b[]"},
		{"IMPLICIT", "a [1] Parameter", "a[[1] [UNIVERSAL 5]]"},

		{"AUTOMATIC", "a NULL, ..., b NULL, ..., c NULL", "a[[0]] b[[2]] c[[1]]"},
		{"AUTOMATIC", "a NULL, b [7] NULL", "a[[UNIVERSAL 5]] b[[7]]"},
		{"AUTOMATIC", "a Parameter", "a[[0] [UNIVERSAL 5]]"},
		{"AUTOMATIC", "a NULL, COMPONENTS OF SEQUENCE { b [7] NULL, ..., c [8] NULL }", "a[[0]] b[[1]]"},
	}
	for _, test := range tests {
		const frame = "M DEFINITIONS %s TAGS ::= BEGIN A ::= P { NULL } P { Parameter } ::= SEQUENCE { %s } END"
		var tags []string
		for _, f := range mustCheck(t, fmt.Sprintf(frame, test.mode, test.members)).Types[0].Fields {
			tags = append(tags, f.Name+fmt.Sprint(f.Type.Tags))
		}
		if got := strings.Join(tags, " "); got != test.want {
			t.Errorf("%s TAGS, %s:\ngot  %s\nwant %s", test.mode, test.members, got, test.want)
		}
	}
}

// names joins the names of fields, which have one letter each.
func names(fields []*schema.Field) (joined string) {
	for _, f := range fields {
		joined += f.Name
	}
	return joined
}

func TestMemberOrder(t *testing.T) {
	tests := []struct{ notation, root, additions, leading, trailing string }{
		{"SEQUENCE { a NULL, ..., b NULL, [[ 2: c NULL, d NULL ]], ..., e NULL }", "ae", "b cd", "abcd", "e"},
		{"SET { a [2] NULL, b [1] NULL, ..., c [0] NULL }", "ba", "c", "cba", ""},
		{"CHOICE { a NULL, ..., [[ b NULL, c NULL ]] }", "a", "b c", "abc", ""},
		{"SET { a [1] NULL, b CHOICE { x [2] NULL, y [0] NULL } }", "ba", "", "ba", ""},
	}
	for _, want := range tests {
		a := firstType(t, "A ::= "+want.notation)
		var additions []string
		for _, addition := range a.Additions {
			additions = append(additions, names(addition.Fields))
		}
		got := want
		got.root, got.additions = names(a.Root), strings.Join(additions, " ")
		got.leading, got.trailing = names(a.Leading), names(a.Trailing)
		if got != want {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
}

func TestEnumerationNumbers(t *testing.T) {
	tests := []struct {
		items, order string
		numbers      []int64 // nil if each is its index
	}{
		{"a, b, ..., c", "a b c", nil},
		{"a, b(0), c(-1)", "c b a", []int64{-1, 0, 1}},
		{"a(0), b(3), ..., c, d(7), e", "a b c d e", []int64{0, 3, 1, 7, 8}},
	}
	for _, test := range tests {
		enum := firstType(t, "A ::= ENUMERATED { "+test.items+" }").Enum
		if enum.Items != test.order || !slices.Equal(enum.Numbers, test.numbers) {
			t.Errorf("%s: got %s %v, want %s %v", test.items, enum.Items, enum.Numbers, test.order, test.numbers)
		}
	}
}

func TestRecursive(t *testing.T) {
	for body, want := range map[string]bool{
		"A ::= SEQUENCE OF A": true,
		"A ::= SEQUENCE { b B } B ::= CHOICE { a A, end NULL }": true,
		"A ::= SEQUENCE { b B } B ::= SEQUENCE OF B":            false,
		"A ::= OCTET STRING (CONTAINING A)":                     false,
		"A ::= " + keyed + class + "S C ::= { { A IS 1 } }":     true,
	} {
		if got := firstType(t, body).Recursive; got != want {
			t.Errorf("%s: Recursive is %t", body, got)
		}
	}
}
