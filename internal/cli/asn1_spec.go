package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/rules"
	"github.com/busyhour/busyhour/internal/size"
)

// specFlags are those by which decode, encode and random are told a type.
type specFlags struct {
	specs    []string
	prefer   []string
	typeName string
	rule     ruleFlag
	limits   asn1.Option
	opens    opensFlag
	nested   bool
}

func (f *specFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.specs, "spec", nil, "a `SPEC`: a file or folder of ASN.1, a .docx, .zip, text export or RFC (repeatable)")
	cmd.Flags().StringVar(&f.typeName, "type", "", "the type `T` of the messages, as Name, Module.Name or Name{arguments}")
	addPreferFlag(cmd, &f.prefer)
	cmd.DisableFlagsInUseLine = true
	require(cmd, "spec")
}

const maxMemoryUsage = "the most memory that one message may take, as a `SIZE` (default 16MiB, plus 64 bytes for each of its octets)"

func (f *specFlags) addCodingTo(cmd *cobra.Command) {
	f.addTo(cmd)
	f.limits = asn1.Option{MaxSize: asn1.DefaultMaxSize}
	cmd.Flags().Var(&f.rule, "rule", "the encoding `RULE`: "+rules.Choices(nil))
	cmd.Flags().Var((*sizeFlag)(&f.limits.MaxSize), "max-size", "the largest message, as a `SIZE` such as 200MiB")
	cmd.Flags().Var((*sizeFlag)(&f.limits.MaxMemory), "max-memory", maxMemoryUsage)
	cmd.Flags().IntVar(&f.limits.MaxDepth, "max-depth", asn1.DefaultMaxDepth, "the deepest nesting, in `N` levels")
}

func addPreferFlag(cmd *cobra.Command, prefer *[]string) {
	cmd.Flags().StringArrayVar(prefer, "prefer", nil, "where copies of a module differ, use the one in this `FILE` or folder (repeatable)")
}

// compile compiles the SPECs together. If they clash, as LTE and NR do, it compiles each alone.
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
			return together, nil
		}
		each = append(each, alone)
	}
	return schema.Merge(each...), nil
}

// load compiles the SPECs, and returns the type that --type names, if it is given. It prints their warnings.
func (f *specFlags) load() (*schema.Schema, *schema.Type, error) {
	const mostLeftOut = 20
	s, err := f.compile()
	if err != nil {
		return nil, nil, err
	}
	if f.typeName == "" {
		printWarnings(s.WarningsWithLeftOut(mostLeftOut))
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

// loadType is load for a command that cannot do without --type.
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
	asn1.APER: "S1AP, NGAP and their kin",
}))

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

type opensFlag []payload.Open

func (o *opensFlag) Set(text string) error {
	open, err := payload.ParseOpen(text)
	*o = append(*o, open)
	return err
}

func (*opensFlag) String() string { return "" }
func (*opensFlag) Type() string   { return "open" }

// A sizeFlag is a number of octets, with a binary unit or none.
type sizeFlag int

func (s *sizeFlag) Set(text string) error {
	n, err := size.Binary.Bytes(text)
	if err != nil || n <= 0 || n > math.MaxInt {
		return errors.New("expected a size such as 1000000 or 200MiB")
	}
	*s = sizeFlag(n)
	return nil
}

func (s *sizeFlag) String() string {
	if *s > 0 && *s%(1<<20) == 0 {
		return strconv.Itoa(int(*s>>20)) + "MiB"
	}
	return strconv.Itoa(int(*s))
}

func (*sizeFlag) Type() string { return "size" }

// eachFile calls read for each of the files, or for standard input if there
// are none or for "-". One that cannot be opened goes to report, and the rest go on.
func eachFile(names []string, report func(error), read func(r io.Reader, name string) error) error {
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		file, label, err := os.Stdin, "stdin", error(nil)
		if name != "-" {
			label = name
			file, err = os.Open(name)
		}
		if err != nil {
			report(err)
			continue
		}
		err = read(file, label)
		if name != "-" {
			file.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
