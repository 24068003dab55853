package gogen

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// ParseOptions builds Options from the values of the flags --package, --rule, --type and --name.
func ParseOptions(pkg string, rules, types, names []string) (Options, error) {
	o := Options{Package: pkg, Types: joinInstances(types), Names: map[string]string{}}
	if !isPackageName(pkg) {
		return o, fmt.Errorf("--package %q is not a Go package name; use letters and digits, such as ngap", pkg)
	}
	for _, name := range rules {
		if strings.EqualFold(name, "jer") { // every package has it
			continue
		}
		rule, err := asn1.ParseRule(name)
		if err != nil {
			return o, fmt.Errorf("--rule: %w", err)
		}
		o.Rules = append(o.Rules, rule)
	}
	for _, pair := range joinInstances(names) {
		from, to, ok := strings.Cut(pair, "=")
		if !ok {
			return o, fmt.Errorf("--name %q: write ASN1=Go, as in ECGI-List=ECGIs", pair)
		}
		o.Names[from] = to
	}
	return o, nil
}

func isPackageName(name string) bool {
	return token.IsIdentifier(name) && name != "_"
}

// joinInstances puts the names of instances together again. The flag parser splits a list at every
// comma, so Range{1, 9} arrives as two parts.
func joinInstances(parts []string) (names []string) {
	unclosed := 0
	for _, part := range parts {
		if unclosed > 0 {
			names[len(names)-1] += "," + part
		} else {
			names = append(names, part)
		}
		unclosed += strings.Count(part, "{") - strings.Count(part, "}")
	}
	return names
}
