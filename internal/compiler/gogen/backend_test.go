package gogen_test

import (
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/rules"
)

func TestEveryRuleHasOneBackend(t *testing.T) {
	for _, rule := range rules.All() {
		got := source(t, "A ::= NULL", gogen.Options{Rules: []asn1.Rule{rule}})
		method := "func (v *A) Append" + strings.ToUpper(rule.String()) + "("
		if n := strings.Count(got, method); n != 1 {
			t.Errorf("%v: the package has %q %d times", rule, method, n)
		}
	}
}

func TestUnknownRuleIsAnError(t *testing.T) {
	next := asn1.Rule(len(rules.All()) + 1)
	for _, rule := range []asn1.Rule{0, next} {
		files, err := generate(t, "A ::= NULL", gogen.Options{Rules: []asn1.Rule{asn1.UPER, rule}})
		if files != nil || err == nil || !strings.Contains(err.Error(), rule.String()) {
			t.Errorf("%v: got %d files and the error %v", rule, len(files), err)
		}
	}
}
