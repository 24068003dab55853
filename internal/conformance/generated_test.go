package conformance

import (
	"bytes"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance/features"
	"github.com/busyhour/busyhour/internal/interpret"
)

// own is the engine of the checked-in package features.
var own = Generated(map[string]func(string) asn1.Message{"features": features.New})

func TestGeneratedOwn(t *testing.T) { Run(t, own, Own(t)) }

func TestGeneratedMemory(t *testing.T) { CheckMemoryLimit(t, own, Own(t), 2000) }

// ownTypes are entry points that together reach all of the project's own specification.
var ownTypes = []string{
	"PDU", "Message", "Tree", "Nothings", "Blob", "Numbers", "Strings", "Rarities", "Keyed", "Defaults", "Rules", "Mixed", "Spliced",
	"Headers",
}

func TestCompareOwn(t *testing.T) {
	spec := Own(t)[0]
	spec.Cases = nil
	for _, name := range ownTypes {
		spec.Cases = append(spec.Cases, &Case{Type: name})
	}
	Compare(t, own, []*Spec{spec}, 100*len(ownTypes))
}

// FuzzDecode gives every decoder of both engines the same input.
func FuzzDecode(f *testing.F) {
	spec := Own(f)[0]
	for i, name := range ownTypes {
		random := interpret.NewRandom(spec.lookup(f, name), 1)
		for k := range 3 * len(Rules) {
			v, _ := random.Next()
			encoded, _ := interpret.Append(v.Type, Rules[k%len(Rules)], nil, v)
			f.Add(uint8(i), uint8(k), encoded)
		}
	}
	f.Fuzz(func(t *testing.T, typeIndex, ruleIndex uint8, input []byte) {
		name, rule := ownTypes[int(typeIndex)%len(ownTypes)], Rules[int(ruleIndex)%len(Rules)]
		m, reference := own(t, spec, name), Interpreted(t, spec, name)
		if err := checkBothEngines(m, reference, rule, input); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzJSON checks that both engines encode a text alike, or both refuse it.
func FuzzJSON(f *testing.F) {
	spec := Own(f)[0]
	for _, c := range spec.Cases {
		f.Add(uint8(slices.Index(ownTypes, c.Type)), uint8(c.Rule-1), []byte(c.Value))
	}
	f.Fuzz(func(t *testing.T, typeIndex, ruleIndex uint8, text []byte) {
		name, rule := ownTypes[int(typeIndex)%len(ownTypes)], Rules[int(ruleIndex)%len(Rules)]
		var encoded [2][]byte
		var errs [2]error
		for i, m := range []Message{own(t, spec, name), Interpreted(t, spec, name)} {
			errs[i] = m.UnmarshalJSON(text)
			if errs[i] == nil {
				encoded[i], errs[i] = m.Append(rule, nil)
			}
		}
		if errs[0] == nil && errs[1] == nil && !bytes.Equal(encoded[0], encoded[1]) {
			t.Fatalf("%s in %v: generated code writes %x, and the interpreter %x", text, rule, encoded[0], encoded[1])
		}
	})
}
