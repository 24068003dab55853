package asn1_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance/features"
)

func TestEveryRuleByValue(t *testing.T) {
	sent := features.Point{X: 3, Y: asn1.Some[uint8](7)}
	for rule, want := range map[asn1.Rule]string{
		asn1.UPER: "9b80", asn1.APER: "9b80", asn1.BER: "3006800103810107", asn1.DER: "3006800103810107", asn1.OER: "800307",
	} {
		var got features.Point
		b, err := asn1.Append(rule, nil, &sent)
		err = errors.Join(err, asn1.Unmarshal(rule, b, &got))
		if err != nil || fmt.Sprintf("%x", b) != want || got != sent {
			t.Errorf("%v: got %x, %+v and %v, want %s", rule, b, got, err, want)
		}
	}
}

func TestRuleThatWasNotGenerated(t *testing.T) {
	for _, m := range []asn1.Message{new(json.RawMessage), features.New("Misspelt")} {
		_, err := asn1.Append(asn1.BER, nil, m)
		for _, err := range []error{err, asn1.Unmarshal(asn1.BER, nil, m)} {
			if !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("%T: got %v", m, err)
			}
		}
	}
}
