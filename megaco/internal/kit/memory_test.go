package kit

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/megaco"
)

func TestLaterTextLeavesEarlierStringsAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for chunk := range 100 {
		var m Memory
		m.SetLimit(0, 0)
		m.ExpectText(chunk)
		var got, want []string
		for i := range 50 {
			s := strings.Repeat(string(rune('A'+i%26)), rng.IntN(40))
			got = append(got, m.CopyString(s), m.Join(s, "/", s), m.Lower(s), string(m.Quote([]byte(s))))
			want = append(want, s, s+"/"+s, strings.ToLower(s), `"`+s+`"`)

			begun := append(m.BeginText(1), '<')
			got = append(got, m.EndText(append(m.MoveText(begun, len(s)), s...)))
			want = append(want, "<"+s)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("with chunks of %d bytes:\n got %q\nwant %q", chunk, got, want)
		}
	}
}

func TestParametersShareNoValues(t *testing.T) {
	var m Memory
	m.SetLimit(0, 0)
	var all []megaco.Parameter
	for _, n := range []int{1, 0, 2, 5, 1, 1, 3, 2} {
		for _, p := range m.Parameters(n) {
			p.Name = strconv.Itoa(len(all))
			p.Values = append(m.Values(len(all)%3), "appended")
			for i := range p.Values {
				p.Values[i] = megaco.Value(p.Name)
			}
			all = append(all, p)
		}
	}
	for _, p := range all {
		if slices.ContainsFunc(p.Values, func(v megaco.Value) bool { return string(v) != p.Name }) {
			t.Errorf("parameter %s has the values %s", p.Name, p.Values)
		}
	}
}
