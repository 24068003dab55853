package conformance

import (
	"bytes"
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

// hasSlowTag is set if the tests were built with the tag slow.
var hasSlowTag bool

// isQuickRun reports whether to try fewer damaged inputs. That is so under -short, unless the tag slow is given too.
func isQuickRun() bool {
	return testing.Short() && !hasSlowTag
}

// An Engine returns a new message of a specification's type.
type Engine func(tb testing.TB, spec *Spec, typeName string) Message

// A Message is a value in one of the engines.
type Message interface {
	Decode(rule asn1.Rule, b []byte, options ...asn1.Option) error
	Append(rule asn1.Rule, b []byte) ([]byte, error)
	asn1.Message

	// keepsProblems reports whether the value has a place to note that it was decoded leniently.
	keepsProblems() bool
}

// Run checks an engine against every case of the specifications.
func Run(t *testing.T, engine Engine, specs []*Spec) {
	for _, spec := range specs {
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range spec.Cases {
				if c.Expect == expectRejectModule || c.Rule == 0 { // A case without a rule only names a type for Compare.
					continue
				}
				fresh := func() Message { return engine(t, spec, c.Type) }
				err := errors.Join(c.check(fresh), c.checkDamaged(fresh()))
				if err != nil {
					t.Errorf("%s: %.2000v", c.ID, err)
				}
			}
		})
	}
}

// check checks one case. The function fresh returns a new message of the case's type.
func (c *Case) check(fresh func() Message) error {
	m := fresh()
	switch c.Expect {
	case expectLenient:
		return c.checkLenient(m)
	case expectRejectEncode:
		err := m.UnmarshalJSON(c.Value)
		if err == nil {
			_, err = m.Append(c.Rule, nil)
		}
		return c.checkRefusal("encoding", err)
	case expectRejectDecode:
		return c.checkRefusal("decoding", m.Decode(c.Rule, c.Hex))
	}
	return c.checkRoundTrip(fresh)
}

// checkRoundTrip decodes a valid case, compares its value, and encodes it again.
func (c *Case) checkRoundTrip(fresh func() Message) error {
	m := fresh()
	if err := m.Decode(c.Rule, c.Hex); err != nil {
		return err
	}
	decodedJSON, err := m.MarshalJSON()
	if err != nil {
		return err
	}

	isDecodeOnly := c.Expect == expectDecode && c.Canonical == nil
	if c.Value != nil {
		if diff := jsonDiff(c.Value, decodedJSON, isDecodeOnly); diff != "" {
			return fmt.Errorf("decoded value (-want +got):\n%s", diff)
		}
	}
	if isDecodeOnly {
		return nil
	}

	want := c.Hex
	if c.Canonical != nil {
		want = c.Canonical
	}
	if err := checkEncoding(m, c.Rule, want); err != nil {
		return fmt.Errorf("after decoding: %w", err)
	}

	for _, text := range [][]byte{c.Value, decodedJSON} {
		if text == nil {
			continue
		}
		fromJSON := fresh()
		if err := fromJSON.UnmarshalJSON(text); err != nil {
			return err
		}
		if err := checkEncoding(fromJSON, c.Rule, want); err != nil {
			return fmt.Errorf("from JSON: %w", err)
		}
	}
	return checkInArena(fresh(), c.Rule, c.Hex, decodedJSON)
}

// checkRefusal checks that err is the error that the case expects.
func (c *Case) checkRefusal(doing string, err error) error {
	if !errors.As(err, new(*asn1.Error)) || !strings.Contains(err.Error(), c.Error) {
		return fmt.Errorf("%s gave %v, want an *asn1.Error with %q", doing, err, c.Error) //nolint:errorlint // it may be nil
	}
	return nil
}

// checkEncoding checks that m encodes to want, in buffers whose spare capacity is none, too
// little, just enough and plenty. The spare capacity is filled with ones, to catch stale bits.
func checkEncoding(m Message, rule asn1.Rule, want []byte) error {
	const prefix = "abc"
	for _, spare := range []int{0, len(want) / 2, len(want), len(want) + 40} {
		b := bytes.Repeat([]byte{0xff}, len(prefix)+spare)
		copy(b, prefix)
		got, err := m.Append(rule, b[:len(prefix)])
		if err != nil {
			return err
		}
		if string(got) != prefix+string(want) {
			return fmt.Errorf("with spare capacity for %d octets\n got %x\nwant %x", spare, got[len(prefix):], want)
		}
	}
	return nil
}

// usedArenas holds arenas that still contain what messages of other types left in them.
var usedArenas = sync.Pool{New: func() any { return new(asn1.Arena) }}

// checkInArena checks that decoding gives the JSON want in a new arena, in that arena after a
// reset, and in one that other types have used. It also checks that the value keeps no reference to
// the input.
func checkInArena(m Message, rule asn1.Rule, encoded, want []byte) error {
	fresh := new(asn1.Arena)
	used := usedArenas.Get().(*asn1.Arena)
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

// checkDamaged calls CheckAnyInput on truncated copies of the encoding, and on copies with one bit flipped.
func (c *Case) checkDamaged(m Message) error {
	const longCase = 2000 // octets
	places := 24
	if len(c.Hex) > longCase || isQuickRun() {
		places = 3
	}

	octetStep := 1 + len(c.Hex)/places
	for i := 0; i < len(c.Hex); i += octetStep {
		if err := CheckAnyInput(m, c.Rule, c.Hex[:i]); err != nil {
			return err
		}
	}

	bitStep := 1 + 8*len(c.Hex)/places
	for i := 0; i < 8*len(c.Hex); i += bitStep {
		flipped := bytes.Clone(c.Hex)
		flipped[i/8] ^= 0x80 >> (i % 8)
		if err := CheckAnyInput(m, c.Rule, flipped); err != nil {
			return err
		}
	}
	return nil
}

// CheckAnyInput checks what must hold for every input. Either it is refused with an *asn1.Error, or
// it decodes to a value whose encoding decodes again. If it is refused, a lenient decoding is
// checked in the same way.
func CheckAnyInput(m Message, rule asn1.Rule, input []byte) error {
	err := m.Decode(rule, input)
	if err != nil {
		_, _ = m.MarshalJSON() // The partly decoded value must be safe to read.
		var failure *asn1.Error
		if !errors.As(err, &failure) {
			return fmt.Errorf("decoding %x: %w is no *asn1.Error", input, err)
		}
		if err := checkAnyInputLeniently(m, rule, input, failure); err != nil {
			return fmt.Errorf("%T, %v %x, leniently: %w", m, rule, input, err)
		}
		return nil
	}

	again, err := m.Append(rule, nil)
	if err != nil {
		return nil //nolint:nilerr // Only an encoder checks WITH COMPONENTS.
	}
	if err := m.Decode(rule, again); err != nil {
		return fmt.Errorf("%x was encoded again as %x: %w", input, again, err)
	}
	return nil
}

// jsonDiff compares two texts as JSON values. If knownOnly is set, it ignores the members that hold
// unknown content.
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

// normalize gives each number in v one spelling. If knownOnly is set, it also deletes unknown content.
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
