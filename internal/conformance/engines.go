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

// Interpreted is the engine behind package dynamic.
func Interpreted(tb testing.TB, spec *Spec, typeName string) Message {
	return &interpreted{t: spec.lookup(tb, typeName)}
}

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

// Generated returns the engine of generated packages, given each one's New by the name of its Spec.
func Generated(packages map[string]func(string) asn1.Message) Engine {
	return func(tb testing.TB, spec *Spec, typeName string) Message {
		m := packages[spec.Name](typeName)
		if m == nil {
			tb.Fatalf("package %s has no entry point %s", spec.Name, typeName)
		}
		return generated{m}
	}
}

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

// Compare puts about so many seeded random values of each specification through an engine and the interpreter, in every rule.
func Compare(t *testing.T, engine Engine, specs []*Spec, values int) {
	for _, spec := range specs {
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			sources := map[string]*interpret.Random{}
			for i := range values {
				c := spec.Cases[i*7919%len(spec.Cases)] // so that types come as often as the cases have them
				if c.Expect == "reject-module" {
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
				if err := agree(engine(t, spec, c.Type), &interpreted{t: v.Type, v: v}, spec.Rules(), i); err != nil {
					t.Fatalf("%s, value %d: %.3000v", c.Type, i, err)
				}
			}
		})
	}
}

// agree checks that m does with the value of reference just what that does, and with a damaged encoding of it too.
func agree(m Message, reference *interpreted, rules []asn1.Rule, salt int) error {
	text, err := reference.MarshalJSON()
	if err != nil {
		return err
	}
	for _, rule := range rules {
		want, err := reference.Append(rule, nil)
		if err != nil {
			return fmt.Errorf("%v of %s: %w", rule, text, err)
		}
		if err := m.UnmarshalJSON(text); err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
		if err := encodes(m, rule, want); err != nil {
			return fmt.Errorf("%v of %s: %w", rule, text, err)
		}
		if err := equalsItsDecodedSelf(m, rule, want); err != nil {
			return fmt.Errorf("%v of %s: %w", rule, text, err)
		}
		other := &interpreted{t: reference.t}
		for _, engine := range []Message{m, other} {
			if err := inArena(engine, rule, want, text); err != nil {
				return fmt.Errorf("%T, %v %x: %w", engine, rule, want, err)
			}
		}
		if err := SameVerdict(m, other, rule, want); err != nil { // on the heap, where memory is got another way
			return err
		}
		if len(want) > 0 {
			want[salt*31%len(want)] ^= 1 << (salt % 8)
		}
		if err := errors.Join(SameVerdict(m, other, rule, want), Survives(m, rule, want), Survives(other, rule, want)); err != nil {
			return err
		}
	}
	return nil
}

// equalsItsDecodedSelf checks asn1.Equal and asn1.Clone on a generated value, which must encode as given.
func equalsItsDecodedSelf(m Message, rule asn1.Rule, encoded []byte) error {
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
	return encodes(generated{built}, rule, encoded)
}

func isOutOfMemory(err error) bool {
	return errors.Is(err, asn1.ErrLimit) && strings.Contains(err.Error(), "MaxMemory")
}

// mayDiffer reports whether the error of generated code, or that of the interpreter, is one that the other need not have.
func mayDiffer(got, want error) bool {
	isPastInt64 := got != nil && strings.Contains(got.Error(), "9223372036854775807") // only the interpreter holds such extensions
	return isPastInt64 || isOutOfMemory(got) || isOutOfMemory(want)                   // the engines lay a value out differently
}

// SameVerdict checks that generated code and the interpreter both refuse an input, or both read the same value in it.
func SameVerdict(m, reference Message, rule asn1.Rule, input []byte) error {
	got, want := m.Decode(rule, input), reference.Decode(rule, input)
	switch {
	case mayDiffer(got, want):
		return nil
	case got != nil && want != nil:
		return sameProblems(m, reference, rule, input)
	case got != nil || want != nil:
		return fmt.Errorf("%v %x: generated code says %v, and the interpreter %v", rule, input, got, want) //nolint:errorlint // one is nil
	}
	gotText, _ := m.MarshalJSON()
	wantText, _ := reference.MarshalJSON()
	if !bytes.Equal(gotText, wantText) {
		return fmt.Errorf("%v %x\n got %s\nwant %s", rule, input, gotText, wantText)
	}
	return nil
}
