package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// checkLenient checks a case that only a lenient decoding can read, on the heap and in an arena.
func (c *Case) checkLenient(m Message) error {
	var failure *asn1.Error
	if err := m.Decode(c.Rule, c.Hex); !errors.As(err, &failure) || !failure.Tolerable {
		return fmt.Errorf("strict decoding gave %v, want an error that points to Lenient", err) //nolint:errorlint // it may be nil
	}

	for _, arena := range []*asn1.Arena{nil, new(asn1.Arena)} {
		var problems []error
		if err := m.Decode(c.Rule, c.Hex, asn1.Lenient(&problems), asn1.In(arena)); err != nil {
			return err
		}
		if err := c.checkProblems(problems); err != nil {
			return err
		}

		text, err := m.MarshalJSON()
		if err != nil {
			return err
		}
		if diff := jsonDiff(c.Value, text, false); c.Value != nil && diff != "" {
			return fmt.Errorf("decoded value (-want +got):\n%s", diff)
		}

		// Only the packed rules promise to write such a message again in the same octets.
		if !isPacked(c.Rule) {
			continue
		}
		if err := checkEncoding(m, c.Rule, c.Hex); err != nil {
			return fmt.Errorf("after decoding: %w", err)
		}
	}
	return nil
}

// checkProblems checks that each problem begins as the case says.
func (c *Case) checkProblems(problems []error) error {
	isSame := len(problems) == len(c.Problems)
	for i := 0; isSame && i < len(problems); i++ {
		isSame = strings.HasPrefix(problems[i].Error(), c.Problems[i])
	}
	if !isSame {
		return fmt.Errorf("the problems are %q, want %q", problems, c.Problems)
	}
	return nil
}

func isPacked(rule asn1.Rule) bool {
	return rule != asn1.BER && rule != asn1.DER
}

// checkAnyInputLeniently checks a lenient decoding of an input that a strict one refused with
// failure. If it succeeds, it must list a problem, and the value must survive being relayed.
func checkAnyInputLeniently(m Message, rule asn1.Rule, input []byte, failure *asn1.Error) error {
	var problems []error
	err := m.Decode(rule, input, asn1.Lenient(&problems))
	text, textErr := m.MarshalJSON()
	switch {
	case err != nil && !errors.As(err, new(*asn1.Error)):
		return fmt.Errorf("%w is no *asn1.Error", err)
	case err != nil:
		return nil
	case !failure.Tolerable:
		return fmt.Errorf("it is read, though the strict error does not say so: %w", failure)
	case len(problems) == 0:
		return fmt.Errorf("there is no problem, though strictly there is %w", failure)
	case !m.keepsProblems(), textErr != nil && strings.Contains(textErr.Error(), "expected UTF-8"): // JSON can hold no other text.
		return nil
	case textErr != nil:
		return fmt.Errorf("with %v it has no JSON: %w", problems, textErr)
	case !isPacked(rule):
		return nil
	}

	again, err := m.Append(rule, nil)
	if err != nil {
		return fmt.Errorf("with %v it cannot be encoded again: %w", problems, err)
	}
	if err := m.Decode(rule, again, asn1.Lenient(nil)); err != nil {
		return fmt.Errorf("it was encoded again as %x: %w", again, err)
	}
	if err := checkEncoding(m, rule, again); err != nil {
		return fmt.Errorf("a second relay changes it: %w", err)
	}
	if reference, ok := m.(*interpreted); ok {
		return reference.checkRelayThroughJSON(rule, text, again)
	}
	return nil
}

// checkRelayThroughJSON checks that the JSON of a lenient decoding encodes to want. The command
// line does this for "decode --lenient | encode --lenient".
func (m *interpreted) checkRelayThroughJSON(rule asn1.Rule, text, want []byte) error {
	if err := m.parse(text, asn1.Lenient(nil)); err != nil {
		return fmt.Errorf("%s: %w", text, err)
	}
	if got, err := m.Append(rule, nil); !bytes.Equal(got, want) {
		return fmt.Errorf("%s gives %x and %v, want %x", text, got, err, want) //nolint:errorlint // it may be nil
	}
	return nil
}

// checkSameProblems checks that generated code and the interpreter find problems at the same bits
// when they are lenient. In BER they need not, because generated code does not recover inside the
// header of an IE.
func checkSameProblems(m, reference Message, rule asn1.Rule, input []byte) error {
	if !isPacked(rule) {
		return nil
	}
	var gotProblems, wantProblems []error
	got := m.Decode(rule, input, asn1.Lenient(&gotProblems))
	want := reference.Decode(rule, input, asn1.Lenient(&wantProblems))
	switch {
	case got != nil && want != nil, mayDiffer(errors.Join(append(gotProblems, got)...), want):
		return nil
	case got != nil || want != nil || !slices.Equal(offsets(gotProblems), offsets(wantProblems)):
		return fmt.Errorf("%v %x, leniently: generated code says %s after %q, and the interpreter %s after %q",
			rule, input, fmt.Sprint(got), gotProblems, fmt.Sprint(want), wantProblems)
	}
	return nil
}

// offsets returns the distinct bit offsets of the problems. A value may violate two constraints,
// and an engine may report one or both.
func offsets(problems []error) (bits []int) {
	for _, problem := range problems {
		var failure *asn1.Error
		if errors.As(problem, &failure) {
			bits = append(bits, failure.Offset)
		}
	}
	return slices.Compact(bits)
}
