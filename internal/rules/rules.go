// Package rules lists the ASN.1 encoding rules.
//
// Package asn1 has the only table of the rules and their names, and does not
// export it. This package reads that table through [asn1.ParseRule]. Help texts,
// shell completion, the generator and the tests take their lists from here, so a
// rule that is added to the table appears in all of them.
package rules

import (
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// All returns every encoding rule, in the order of their numbers.
func All() []asn1.Rule {
	var all []asn1.Rule
	for rule := asn1.Rule(1); exists(rule); rule++ {
		all = append(all, rule)
	}
	return all
}

func exists(rule asn1.Rule) bool {
	_, err := asn1.ParseRule(rule.String())
	return err == nil
}

// Names returns the name of every rule, as the flag --rule takes it.
func Names() []string {
	var names []string
	for _, rule := range All() {
		names = append(names, rule.String())
	}
	return names
}

// Choices returns the names for use in a sentence, in the form "a, b or c".
// If notes has a text for a rule, that text follows the name in parentheses.
func Choices(notes map[asn1.Rule]string) string {
	names := Names()
	for i, rule := range All() {
		if note := notes[rule]; note != "" {
			names[i] += " (" + note + ")"
		}
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
