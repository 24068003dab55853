package interpret

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/rules"
)

var everyRule = rules.All()

// checkStreamed holds a streamed decoding, in which a list of longList bytes is long, to one that keeps all.
func checkStreamed(t *testing.T, typ *schema.Type, rule asn1.Rule, input []byte, settings Settings, longList int) {
	t.Helper()
	var wantWarnings, gotWarnings []string
	whole := newBudget(settings, rule, len(input))
	v, problems, wantErr := whole.decode(typ, input, Extra{})
	for _, problem := range problems {
		wantWarnings = append(wantWarnings, problem.Error())
	}
	var want []byte
	if wantErr == nil {
		want, wantErr = MarshalJSON(v)
	}

	warn := func(err error) { gotWarnings = append(gotWarnings, err.Error()) }
	streamed, err := decodeStreamed(typ, rule, &stream{input: input, longList: longList}, settings, warn)
	var got bytes.Buffer
	if err == nil {
		err = streamed.WriteJSON(&got)
	}
	switch {
	case err != nil && wantErr != nil:
	case err != nil || wantErr != nil || !bytes.Equal(got.Bytes(), want):
		t.Errorf("%s in %v, %.60x:\n got %.200s, %v\nwant %.200s, %v", typ.Name, rule, input, &got, err, want, wantErr)
	case !slices.Equal(gotWarnings, wantWarnings):
		t.Errorf("%s in %v, %.60x: warnings %q, want %q", typ.Name, rule, input, gotWarnings, wantWarnings)
	}
}

func TestStreamingChangesNothing(t *testing.T) {
	s, err := compiler.Load("../conformance/testdata/features")
	if err != nil {
		t.Fatal(err)
	}
	for _, typ := range s.TopLevel() {
		random := NewRandom(typ, 1)
		for i := range 40 {
			v, err := random.Next()
			if err != nil {
				t.Fatal(err)
			}
			rule := everyRule[i%len(everyRule)]
			input, err := Append(typ, rule, nil, v)
			if err != nil || len(input) == 0 {
				continue // not every value has a DER
			}
			checkStreamed(t, typ, rule, input, Settings{}, i)
			input[len(input)-1-i%len(input)] ^= 1 << (i % 7)
			checkStreamed(t, typ, rule, input, Settings{Lenient: true}, i)
		}
	}
}

func TestStreamingWithinFragmentedOpenTypes(t *testing.T) {
	s, err := compiler.Compile(extract.Source{Name: "m.asn", Text: `M DEFINITIONS AUTOMATIC TAGS ::= BEGIN
		Lists ::= SEQUENCE OF SEQUENCE { ..., numbers SEQUENCE OF INTEGER (0..65535) } END`})
	if err != nil {
		t.Fatal(err)
	}
	element := `{"numbers":[` + strings.Repeat("7,", 20_000) + `7]}`
	v, err := ParseJSON(s.Types[0], []byte("["+strings.Repeat(element+",", 4)+element+"]"), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range everyRule {
		input, err := Append(s.Types[0], rule, nil, v)
		if err != nil {
			t.Fatal(err)
		}
		checkStreamed(t, s.Types[0], rule, input, Settings{}, 1000)
	}
}
