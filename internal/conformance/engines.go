package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// Interpreted is the [Engine] of the interpreter, which package dynamic uses.
func Interpreted(tb testing.TB, spec *Spec, typeName string) Message {
	return &interpreted{t: spec.lookup(tb, typeName)}
}

// lookup returns one of the specification's types, or fails the test.
func (s *Spec) lookup(tb testing.TB, typeName string) *schema.Type {
	loaded, err := s.Load()
	if err != nil {
		tb.Fatal(err)
	}
	t, err := loaded.Lookup(typeName)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

// interpreted is a Message of the interpreter.
type interpreted struct {
	t *schema.Type
	v *schema.Value
}

func (m *interpreted) Decode(rule asn1.Rule, b []byte, options ...asn1.Option) (err error) {
	m.v, err = interpret.Decode(m.t, rule, b, nil, options...)
	return err
}

func (m *interpreted) Append(rule asn1.Rule, b []byte) ([]byte, error) {
	return interpret.Append(m.t, rule, b, m.v)
}

func (m *interpreted) MarshalJSON() ([]byte, error) { return interpret.MarshalJSON(m.v) }

func (m *interpreted) UnmarshalJSON(text []byte) error { return m.parse(text) }

func (m *interpreted) parse(text []byte, options ...asn1.Option) (err error) {
	m.v, err = interpret.ParseJSON(m.t, text, nil, options...)
	return err
}

func (*interpreted) keepsProblems() bool { return true }

// Generated returns the [Engine] for generated packages. The map has each package's function New,
// by the name of its Spec.
func Generated(packages map[string]func(string) asn1.Message) Engine {
	return func(tb testing.TB, spec *Spec, typeName string) Message {
		m := packages[spec.Name](typeName)
		if m == nil {
			tb.Fatalf("package %s has no entry point %s", spec.Name, typeName)
		}
		return generated{m}
	}
}

// generated is a Message of generated code.
type generated struct{ asn1.Message }

func (m generated) Decode(rule asn1.Rule, b []byte, options ...asn1.Option) error {
	return asn1.Unmarshal(rule, b, m.Message, options...)
}

func (m generated) Append(rule asn1.Rule, b []byte) ([]byte, error) {
	return asn1.Append(rule, b, m.Message)
}

func (m generated) keepsProblems() bool {
	v := reflect.ValueOf(m.Message).Elem()
	return v.Kind() == reflect.Struct && v.FieldByName("Unknown_").IsValid()
}

// Compare checks that an engine agrees with the interpreter. For each specification it uses the
// given number of seeded random values, in every rule.
func Compare(t *testing.T, engine Engine, specs []*Spec, values int) {
	for _, spec := range specs {
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			sources := map[string]*interpret.Random{}
			for i := range values {
				// A prime stride spreads over all the cases, so each type comes as often as they have it.
				const stride = 7919
				c := spec.Cases[i*stride%len(spec.Cases)]
				if c.Expect == expectRejectModule {
					return
				}
				if sources[c.Type] == nil {
					sources[c.Type] = interpret.NewRandom(spec.lookup(t, c.Type), 1)
					sources[c.Type].Beyond = true
				}

				v, err := sources[c.Type].Next()
				if err != nil {
					t.Fatal(err)
				}
				if err := compareValue(engine(t, spec, c.Type), &interpreted{t: v.Type, v: v}, spec.Rules(), i); err != nil {
					t.Fatalf("%s, value %d: %.3000v", c.Type, i, err)
				}
			}
		})
	}
}

// compareValue checks that m encodes and decodes the reference's value as the interpreter does.
// It does the same with a damaged encoding, in which the salt chooses the bit to flip.
func compareValue(m Message, reference *interpreted, rules []asn1.Rule, salt int) error {
	text, err := reference.MarshalJSON()
	if err != nil {
		return err
	}
	for _, rule := range rules {
		encoded, err := compareEncoders(m, reference, rule, text)
		if err != nil {
			return fmt.Errorf("%v of %s: %w", rule, text, err)
		}

		other := &interpreted{t: reference.t}
		for _, engine := range []Message{m, other} {
			if err := checkInArena(engine, rule, encoded, text); err != nil {
				return fmt.Errorf("%T, %v %x: %w", engine, rule, encoded, err)
			}
		}
		// Decode on the heap too, where other code allocates.
		if err := CheckSameResult(m, other, rule, encoded); err != nil {
			return err
		}

		if len(encoded) > 0 {
			encoded[salt*31%len(encoded)] ^= 1 << (salt % 8)
		}
		if err := checkBothEngines(m, other, rule, encoded); err != nil {
			return err
		}
	}
	return nil
}

// compareEncoders reads text, the reference's JSON, into m. It checks that both give the same encoding, and returns that.
func compareEncoders(m Message, reference *interpreted, rule asn1.Rule, text []byte) ([]byte, error) {
	want, err := reference.Append(rule, nil)
	if err != nil {
		return nil, err
	}
	if err := m.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	if err := checkEncoding(m, rule, want); err != nil {
		return nil, err
	}
	return want, checkCloneAndEqual(m, rule, want)
}

// checkBothEngines checks any input in both engines, and compares their results.
func checkBothEngines(m, reference Message, rule asn1.Rule, input []byte) error {
	return errors.Join(
		CheckSameResult(m, reference, rule, input),
		CheckAnyInput(m, rule, input),
		CheckAnyInput(reference, rule, input),
	)
}

// checkCloneAndEqual checks that a clone of a generated value has the given encoding, and equals
// the result of decoding that.
func checkCloneAndEqual(m Message, rule asn1.Rule, encoded []byte) error {
	g, isGenerated := m.(generated)
	if !isGenerated {
		return nil
	}
	built := asn1.Clone(g.Message)
	if err := g.Decode(rule, encoded); err != nil {
		return err
	}
	if !asn1.Equal(built, g.Message) {
		return fmt.Errorf("%s came back as %s", asn1.Format(built), asn1.Format(g.Message))
	}
	return checkEncoding(generated{built}, rule, encoded)
}

func isOutOfMemory(err error) bool {
	return errors.Is(err, asn1.ErrLimit) && strings.Contains(err.Error(), "MaxMemory")
}

// mayDiffer reports whether one of the errors is of a kind that only one engine may give.
// The first is that of generated code, and the second that of the interpreter.
func mayDiffer(got, want error) bool {
	// Generated code holds an extensible INTEGER in an int64, and the interpreter holds any number.
	isPastInt64 := got != nil && strings.Contains(got.Error(), "9223372036854775807")
	// The engines lay values out differently, so they reach the memory limit at different points.
	return isPastInt64 || isOutOfMemory(got) || isOutOfMemory(want)
}

// CheckSameResult checks that generated code and the interpreter both refuse an input, or both
// decode it to the same value.
func CheckSameResult(m, reference Message, rule asn1.Rule, input []byte) error {
	got := m.Decode(rule, input)
	want := reference.Decode(rule, input)
	switch {
	case mayDiffer(got, want):
		return nil
	case got != nil && want != nil:
		return checkSameProblems(m, reference, rule, input)
	case got != nil || want != nil:
		//nolint:errorlint // one is nil
		return fmt.Errorf("%v %x: generated code says %v, and the interpreter %v", rule, input, got, want)
	}
	gotText, _ := m.MarshalJSON()
	wantText, _ := reference.MarshalJSON()
	if !bytes.Equal(gotText, wantText) {
		return fmt.Errorf("%v %x\n got %s\nwant %s", rule, input, gotText, wantText)
	}
	return nil
}
