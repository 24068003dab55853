package compiler_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/interpret"
)

// TestMutations replaces words of valid modules with other words. Most of these
// mutants get past the parser, unlike the fuzzer's changes of single bytes.
func TestMutations(t *testing.T) {
	for _, name := range []string{"features/Signalling.asn", "features/Notation.asn", "corners/Corners.asn"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile("../conformance/testdata/" + name)
			if err != nil {
				t.Fatal(err)
			}
			words := wordPattern.FindAllString(commentPattern.ReplaceAllString(string(text), ""), -1)
			rng := rand.New(rand.NewPCG(1, 1))
			for range mutations {
				exercise(t, mutate(words, rng))
			}
		})
	}
}

// mutate returns the text of the words, with one or two of them replaced.
func mutate(words []string, rng *rand.Rand) string {
	// The top bits of the first byte roughly tell capitals, small letters and punctuation apart.
	isAlike := func(a, b string) bool { return a[0]>>5 == b[0]>>5 }

	mutant := slices.Clone(words)
	for range 1 + rng.IntN(2) {
		i := rng.IntN(len(words))
		for range 20 {
			mutant[i] = words[rng.IntN(len(words))]
			if isAlike(mutant[i], words[i]) {
				break
			}
		}
	}
	return strings.Join(mutant, " ")
}

// mutations is the number of mutants of each module. The build tag slow raises it.
var mutations = 20

var (
	wordPattern    = regexp.MustCompile(`[&\w-]+|\.+|::=|"[^"]*"|'\w*'[BH]|\S`)
	commentPattern = regexp.MustCompile(`(?m)^--.*`)
)

// exercise checks that a module is either rejected, or gives code and values without a panic.
func exercise(t *testing.T, text string) {
	defer func() {
		if r := recover(); r != nil {
			t.Log(text)
			panic(r)
		}
	}()
	s, err := compiler.Options{}.Compile(extract.Source{Name: "m.asn", Text: text})
	if err != nil {
		return
	}
	_, err = gogen.Generate(s, gogen.Options{Package: "p", Rules: []asn1.Rule{asn1.APER, asn1.DER}})
	if err != nil && strings.Contains(err.Error(), "bug") {
		t.Fatalf("%v\n%s", err, text)
	}
	for _, top := range s.TopLevel() {
		if s.Supports(top) != nil {
			continue
		}
		if v, err := interpret.NewRandom(top, 1).Next(); err == nil {
			_, _ = interpret.Append(top, asn1.UPER, nil, v)
		}
	}
}
