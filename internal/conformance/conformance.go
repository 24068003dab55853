// Package conformance holds an ASN.1 engine to the corpus and to the project's
// own cases. Its tests put both engines through it, and compare them.
//
// Generated code is made and built when the tests run, in an overlay of this
// module, so that nothing from the corpus is ever copied into it.
package conformance

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/rules"
)

// Rules are all the binary rules.
var Rules = rules.All()

// An Engine returns a new message of a specification's type.
type Engine func(tb testing.TB, spec *Spec, typeName string) Message

// A Message is a value in an engine.
type Message interface {
	Decode(rule asn1.Rule, b []byte, options ...asn1.Option) error
	Append(rule asn1.Rule, b []byte) ([]byte, error)
	asn1.Message

	// keepsProblems reports whether the value has a place to note that it was decoded leniently.
	keepsProblems() bool
}

// Run holds an engine to every case of the specifications.
func Run(t *testing.T, engine Engine, specs []*Spec) {
	for _, spec := range specs {
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range spec.Cases {
				if c.Expect == "reject-module" || c.Rule == 0 { // the latter only names a type to compare
					continue
				}
				fresh := func() Message { return engine(t, spec, c.Type) }
				if err := errors.Join(c.check(fresh), c.damage(fresh())); err != nil {
					t.Errorf("%s: %.2000v", c.ID, err)
				}
			}
		})
	}
}

func (c *Case) check(fresh func() Message) error {
	if c.Expect == "lenient" {
		return c.checkLenient(fresh())
	}
	if c.Expect == "reject-encode" {
		m := fresh()
		err := m.UnmarshalJSON(c.Value)
		if err == nil {
			_, err = m.Append(c.Rule, nil)
		}
		return c.refused("encoding", err)
	}
	m := fresh()
	err := m.Decode(c.Rule, c.Hex)
	switch {
	case c.Expect == "reject-decode":
		return c.refused("decoding", err)
	case err != nil:
		return err
	}
	text, err := m.MarshalJSON()
	if err != nil {
		return err
	}
	if c.Value != nil {
		if diff := jsonDiff(c.Value, text, c.Expect == "decode" && c.Canonical == nil); diff != "" {
			return fmt.Errorf("decoded value (-want +got):\n%s", diff)
		}
	}
	want := c.Hex
	switch {
	case c.Canonical != nil:
		want = c.Canonical
	case c.Expect == "decode":
		return nil
	}
	if err := encodes(m, c.Rule, want); err != nil {
		return fmt.Errorf("after decoding: %w", err)
	}
	for _, text := range [][]byte{c.Value, text} {
		m := fresh()
		if text == nil {
			continue
		}
		if err := m.UnmarshalJSON(text); err != nil {
			return err
		}
		if err := encodes(m, c.Rule, want); err != nil {
			return fmt.Errorf("from JSON: %w", err)
		}
	}
	return inArena(fresh(), c.Rule, c.Hex, text)
}

func (c *Case) refused(doing string, err error) error {
	if !errors.As(err, new(*asn1.Error)) || !strings.Contains(err.Error(), c.Error) {
		return fmt.Errorf("%s gave %v, want an *asn1.Error with %q", doing, err, c.Error) //nolint:errorlint // it may be nil
	}
	return nil
}

// encodes checks the encoding into buffers with no room, too little, just enough, and plenty that is dirty.
func encodes(m Message, rule asn1.Rule, want []byte) error {
	const prefix = "abc"
	for _, room := range []int{0, len(want) / 2, len(want), len(want) + 40} {
		b := bytes.Repeat([]byte{0xff}, len(prefix)+room)
		got, err := m.Append(rule, b[:copy(b, prefix)])
		if err != nil {
			return err
		}
		if string(got) != prefix+string(want) {
			return fmt.Errorf("with room for %d octets\n got %x\nwant %x", room, got[len(prefix):], want)
		}
	}
	return nil
}

// usedArenas hold what messages of other types have left behind.
var usedArenas = sync.Pool{New: func() any { return new(asn1.Arena) }}

// inArena checks that an arena gives the same value, fresh and used, and that the input is not kept.
func inArena(m Message, rule asn1.Rule, encoded, want []byte) error {
	fresh, used := new(asn1.Arena), usedArenas.Get().(*asn1.Arena)
	defer usedArenas.Put(used)
	for _, arena := range []*asn1.Arena{fresh, fresh, used} {
		arena.Reset()
		input := bytes.Clone(encoded)
		if err := m.Decode(rule, input, asn1.In(arena)); err != nil {
			return err
		}
		clear(input)
		if got, _ := m.MarshalJSON(); !bytes.Equal(got, want) {
			return fmt.Errorf("in an arena\n got %s\nwant %s", got, want)
		}
	}
	return nil
}

// damage cuts the encoding and flips its bits, at up to a few dozen places each.
func (c *Case) damage(m Message) error {
	places := 24
	if len(c.Hex) > 2000 {
		places = 3
	}
	for i := 0; i < len(c.Hex); i += 1 + len(c.Hex)/places {
		if err := Survives(m, c.Rule, c.Hex[:i]); err != nil {
			return err
		}
	}
	for i := 0; i < 8*len(c.Hex); i += 1 + 8*len(c.Hex)/places {
		flipped := bytes.Clone(c.Hex)
		flipped[i/8] ^= 0x80 >> (i % 8)
		if err := Survives(m, c.Rule, flipped); err != nil {
			return err
		}
	}
	return nil
}

// Survives checks that any input is either refused with an *asn1.Error, or
// decoded to a value whose encoding decodes again. The same goes for a lenient decoding.
func Survives(m Message, rule asn1.Rule, input []byte) error {
	err := m.Decode(rule, input)
	if err != nil {
		_, _ = m.MarshalJSON() // what came before the fault must be safe to read
		var fault *asn1.Error
		if !errors.As(err, &fault) {
			return fmt.Errorf("decoding %x: %w is no *asn1.Error", input, err)
		}
		if err := survivesLeniently(m, rule, input, fault); err != nil {
			return fmt.Errorf("%T, %v %x, leniently: %w", m, rule, input, err)
		}
		return nil
	}
	again, err := m.Append(rule, nil)
	if err != nil {
		return nil //nolint:nilerr // WITH COMPONENTS binds only the sender
	}
	if err := m.Decode(rule, again); err != nil {
		return fmt.Errorf("%x was encoded again as %x: %w", input, again, err)
	}
	return nil
}

// jsonDiff compares two texts as values. With knownOnly it passes over the members that hold unknown content.
func jsonDiff(want, got []byte, knownOnly bool) string {
	parse := func(text []byte) (v any) {
		d := json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		if err := d.Decode(&v); err != nil {
			return err.Error()
		}
		return normalize(v, knownOnly)
	}
	return cmp.Diff(parse(want), parse(got))
}

func normalize(v any, knownOnly bool) any {
	switch v := v.(type) {
	case json.Number:
		if n, ok := new(big.Int).SetString(string(v), 10); ok {
			return json.Number(n.String())
		}
		f, _ := v.Float64()
		return json.Number(new(big.Float).SetFloat64(f).Text('f', -1))
	case []any:
		for i := range v {
			v[i] = normalize(v[i], knownOnly)
		}
	case map[string]any:
		for name := range v {
			v[name] = normalize(v[name], knownOnly)
			if knownOnly && name[0] == '_' {
				delete(v, name)
			}
		}
	}
	return v
}

// octets are written in JSON as hex.
type octets []byte

func (o *octets) UnmarshalText(text []byte) (err error) {
	*o, err = hex.AppendDecode([]byte{}, text)
	return err
}
