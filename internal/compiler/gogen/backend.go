package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// A backend writes the codecs for a family of encoding rules.
type backend struct {
	rules []asn1.Rule

	// files writes the codecs for those of the rules that the user asked for. There is at least one.
	files func(g *generator, pkg string, wanted []asn1.Rule) []File
}

// backends says which backend serves each rule. They run in this order, which
// decides how the variables and functions of support.gen.go are numbered.
var backends = []backend{
	{rules: []asn1.Rule{asn1.UPER, asn1.APER, asn1.OER}, files: (*generator).packedFiles},
	{rules: []asn1.Rule{asn1.BER, asn1.DER}, files: (*generator).berFiles},
}

// checkRules returns an error if one of the rules has no backend.
func checkRules(wanted []asn1.Rule) error {
	for _, rule := range wanted {
		serves := func(b backend) bool { return slices.Contains(b.rules, rule) }
		if !slices.ContainsFunc(backends, serves) {
			return fmt.Errorf("code cannot be generated for the encoding rule %v", rule)
		}
	}
	return nil
}

// codecFiles writes the decoders and encoders for the rules.
func (g *generator) codecFiles(pkg string, wanted []asn1.Rule) []File {
	var files []File
	for _, b := range backends {
		var served []asn1.Rule
		for _, rule := range b.rules {
			if slices.Contains(wanted, rule) {
				served = append(served, rule)
			}
		}
		if served != nil {
			files = append(files, b.files(g, pkg, served)...)
		}
	}
	return files
}

// ruleSuffix returns the rule as it is spelled in Go names, such as asn1.APER and UnmarshalAPER.
func ruleSuffix(rule asn1.Rule) string {
	return strings.ToUpper(rule.String())
}
