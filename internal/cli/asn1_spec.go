package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/rules"
)

// specFlags say which specifications to compile, and which type and rule the messages have.
type specFlags struct {
	specs    []string
	prefer   []string
	typeName string
	rule     ruleFlag
	limits   asn1.Option
	opens    opensFlag
	nested   bool
}

// addTo declares the flags that choose a type.
func (f *specFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.specs, "spec", nil,
		"a `SPEC`: a file or folder of ASN.1, a .docx, .zip, text export or RFC (repeatable)")
	cmd.Flags().StringVar(&f.typeName, "type", "", "the type `T` of the messages, as Name, Module.Name or Name{arguments}")
	addPreferFlag(cmd, &f.prefer)
	cmd.DisableFlagsInUseLine = true
	markRequired(cmd, "spec")
	setGroup(cmd, specGroup, "spec", "type", "prefer")
}

const maxMemoryUsage = "allow one message at most this `SIZE` of memory (default 16MiB, plus 64 bytes per octet of the message)"

// addCodingTo is addTo for a command that encodes or decodes. It adds the rule and the limits.
func (f *specFlags) addCodingTo(cmd *cobra.Command) {
	f.addTo(cmd)
	f.limits = asn1.Option{MaxSize: asn1.DefaultMaxSize}
	cmd.Flags().Var(&f.rule, "rule", "the encoding `RULE`: "+rules.Choices(nil))
	cmd.Flags().Var((*sizeFlag)(&f.limits.MaxSize), "max-size", "allow messages up to this `SIZE`, such as 200MiB")
	cmd.Flags().Var((*sizeFlag)(&f.limits.MaxMemory), "max-memory", maxMemoryUsage)
	cmd.Flags().IntVar(&f.limits.MaxDepth, "max-depth", asn1.DefaultMaxDepth, "allow at most `N` levels of nesting")
	setGroup(cmd, specGroup, "rule")
	setGroup(cmd, limitGroup, "max-size", "max-memory", "max-depth")
}

func addPreferFlag(cmd *cobra.Command, prefer *[]string) {
	cmd.Flags().StringArrayVar(prefer, "prefer", nil,
		"where copies of a module differ, use the one in this `FILE` or folder (repeatable)")
}

// compile compiles the specifications together. If that fails because their names clash,
// as those of LTE and NR do, it compiles each alone and merges the results.
func (f *specFlags) compile() (*schema.Schema, error) {
	options := compiler.Options{Prefer: f.prefer, Types: []string{f.typeName}}
	for _, open := range f.opens {
		options.Types = append(options.Types, open.Type)
	}
	together, err := options.Load(f.specs...)
	if err != nil || together.Errors == nil || !together.NamesClash {
		return together, err
	}
	var each []*schema.Schema
	options.Prefer = nil
	for _, spec := range f.specs {
		alone, err := options.Load(spec)
		if err != nil || alone.LacksModules || alone.NamesClash && alone.Errors != nil {
			return together, nil // compiling them apart does not help
		}
		each = append(each, alone)
	}
	return schema.Merge(each...), nil
}

// load compiles the specifications and prints their warnings. It also returns the type
// that --type names, or nil without that flag.
func (f *specFlags) load() (*schema.Schema, *schema.Type, error) {
	const maxLeftOutListed = 20
	s, err := f.compile()
	if err != nil {
		return nil, nil, err
	}
	if f.typeName == "" {
		printWarnings(s.WarningsWithLeftOut(maxLeftOutListed))
		return s, nil, nil
	}

	t, err := s.Lookup(f.typeName)
	_, isFaulty := errors.AsType[*schema.LeftOutError](err)
	if isFaulty {
		return nil, nil, err
	}
	printWarnings(s.Warnings)
	if err != nil {
		return nil, nil, fmt.Errorf("--type: %w", err)
	}
	return s, t, s.Supports(t)
}

func printWarnings(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(stderr, line)
	}
}

// loadType is like load, for a command that needs --type.
func (f *specFlags) loadType() (*schema.Schema, *schema.Type, error) {
	s, t, err := f.load()
	if err == nil && t == nil {
		return nil, nil, errNoType(s)
	}
	return s, t, err
}

func errNoType(s *schema.Schema) error {
	return usagef("give --type; likely ones are %s", s.LikelyMessages())
}

var errNoRule = usagef("give --rule: %s", rules.Choices(map[asn1.Rule]string{
	asn1.UPER: "as RRC and LPP use",
	asn1.APER: "as S1AP and NGAP use",
}))

// A ruleFlag is the value of --rule. It is 0 if the flag was not given.
type ruleFlag struct{ asn1.Rule }

func (r *ruleFlag) Set(name string) (err error) {
	r.Rule, err = asn1.ParseRule(name)
	return err
}

func (r *ruleFlag) String() string {
	if r.Rule == 0 {
		return ""
	}
	return r.Rule.String()
}

func (*ruleFlag) Type() string { return "rule" }

// An opensFlag collects the values of --open.
type opensFlag []payload.Open

func (o *opensFlag) Set(text string) error {
	open, err := payload.ParseOpen(text)
	*o = append(*o, open)
	return err
}

func (*opensFlag) String() string { return "" }
func (*opensFlag) Type() string   { return "open" }
