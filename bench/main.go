// Bench compares busyhour's ASN.1 codecs with their rivals, on the corpus's real messages:
//
//	go run -C bench . [-only ngap,lte-rrc] [-each]
//
// It generates code for the specifications, which may not be committed, and
// then builds and runs ./runner on that code. It is a module of its own so
// that the rivals are no dependency of busyhour's.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/busyhour/busyhour/bench/internal/protocol"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/corpus"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	dir := filepath.Join(corpus.Repository(), "bench")
	for _, p := range protocol.All {
		if err := generate(p, filepath.Join(dir, "internal", "generated")); err != nil {
			return err
		}
	}
	runner := exec.Command("go", append([]string{"run", "-tags", "generated", "./runner"}, args...)...)
	runner.Dir, runner.Stdout, runner.Stderr = dir, os.Stdout, os.Stderr
	return runner.Run()
}

func generate(p protocol.Protocol, dir string) error {
	messages, err := p.Messages()
	if err != nil {
		return err
	}
	options := gogen.Options{Package: strings.ReplaceAll(p.Name, "-", "")}
	options.Rules = append(options.Rules, p.Rule)
	for _, m := range messages {
		options.Types = append(options.Types, m.Type)
	}
	return compiler.Generate([]string{p.Folder()}, filepath.Join(dir, options.Package), options)
}
