// Asn1gen does what "busyhour asn1 gen" does, for this module's go:generate lines.
//
// The busyhour command imports generated code, so it does not build while that code is
// out of date or broken. Asn1gen imports none, and so can always regenerate it.
package main

import (
	"fmt"
	"os"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/spf13/pflag"
)

func main() {
	rules := pflag.StringSlice("rule", nil, "an encoding rule")
	types := pflag.StringSlice("type", nil, "an entry point")
	names := pflag.StringSlice("name", nil, "ASN1=Go")
	pkg := pflag.String("package", "", "the package's name")
	out := pflag.String("out", ".", "the package's folder")
	pflag.Parse()

	options, err := gogen.ParseOptions(*pkg, *rules, *types, *names)
	if err == nil {
		err = compiler.Generate(pflag.Args(), nil, *out, options, os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
