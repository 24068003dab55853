package rules_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance/features"
	"github.com/busyhour/busyhour/internal/rules"
)

func TestAllHasEveryRuleWithAName(t *testing.T) {
	all := rules.All()
	for number := range math.MaxUint8 + 1 {
		rule := asn1.Rule(number)
		hasName := !strings.HasPrefix(rule.String(), "Rule(")
		if slices.Contains(all, rule) != hasName {
			t.Errorf("All() = %v, which is wrong about %v", all, rule)
		}
	}
}

func TestChoices(t *testing.T) {
	got := rules.Choices(map[asn1.Rule]string{asn1.APER: "NGAP"})
	if want := "uper, aper (NGAP), ber, der or oer"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err := asn1.ParseRule("unknown")
	if err == nil || !strings.HasSuffix(err.Error(), "use "+rules.Choices(nil)) {
		t.Errorf("the error for an unknown name does not list the rules: %v", err)
	}
}

// Unmarshal and Append name a method for each rule, so they cannot use the table.
func TestEveryRuleReachesItsGeneratedMethods(t *testing.T) {
	for _, rule := range rules.All() {
		encoded, err := asn1.Append(rule, nil, new(features.Point))
		if err != nil {
			t.Errorf("asn1.Append(%v): %v", rule, err)
			continue
		}
		if err := asn1.Unmarshal(rule, encoded, new(features.Point)); err != nil {
			t.Errorf("asn1.Unmarshal(%v): %v", rule, err)
		}
	}
}
