package kube

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func line(bench string) string {
	return fmt.Sprintf(`{"format":1,"bench":%q,"status":"ok"}`+"\n", bench)
}

func TestALogGivesEachRecordOnce(t *testing.T) {
	a, b, c, long := line("a"), line("b"), line("c"), strings.Repeat("x", 200_000)
	for name, test := range map[string]struct {
		reads   []string
		want    []string
		text    string
		damaged int
	}{
		"among other output": {
			[]string{"warning\n" + a + `{"level":"info"}` + "\n" + b}, []string{"a", "b"}, "warning\n{\"level\":\"info\"}", 0,
		},
		"quoted": {
			[]string{a + "failed:\n  " + b + "  " + c[:20]}, []string{"a"}, "failed:\n  " + b + "  " + c[:20], 0,
		},
		"read again":            {[]string{a, a + b, a + b}, []string{"a", "b"}, "", 0},
		"equal results":         {[]string{a, a + a}, []string{"a", "a"}, "", 0},
		"rotated":               {[]string{a + b, b + c}, []string{"a", "b", "c"}, "", 0},
		"connection cut":        {[]string{a + b[:20], a + b}, []string{"a", "b"}, "", 0},
		"killed as it wrote":    {[]string{a + b[:20], ""}, []string{"a"}, "", 1},
		"a line inside another": {[]string{a[:20] + "panic\n" + a[20:] + b}, []string{"b"}, strings.TrimSpace(a[20:]), 1},
		"long":                  {[]string{line(long)}, []string{long}, "", 0},
	} {
		var l podLog
		var got []string
		for _, text := range test.reads {
			if err := l.read(strings.NewReader(text), func(r measure.Record) { got = append(got, r.Bench) }); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, test.want) || l.text.String() != test.text || l.damaged != test.damaged {
			t.Errorf("%s: got %.10q, the text %q, and %d damaged", name, got, l.text, l.damaged)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add("warning\n" + line("a") + line("a") + line("b")[:20])
	f.Fuzz(func(t *testing.T, text string) {
		var l podLog
		_ = l.read(strings.NewReader(text), func(measure.Record) {})
		_ = l.read(strings.NewReader(text), func(r measure.Record) { t.Errorf("the second reading gives %v", r) })
	})
}
