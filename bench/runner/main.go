//go:build generated

// Runner does the measuring for bench, which generates the code that it imports.
//
// Everything runs on one thread, the collector included. For each message the
// codecs take turns, several times over, and each one's median counts. A
// codec's result must encode to the right octets before it is timed.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/bench/internal/protocol"
)

var (
	only    = flag.String("only", "", "measure just these protocols, with commas between")
	skip    = flag.String("skip", "", "leave out these codecs, with commas between")
	each    = flag.Bool("each", false, "print every message's times too")
	rounds  = flag.Int("rounds", 5, "how many samples to take of each")
	sample  = flag.Duration("sample", 10*time.Millisecond, "the length of a sample")
	profile = flag.String("cpuprofile", "", "write a profile to this file")
)

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(1)
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func listed(list, name string) bool {
	return slices.Contains(strings.Split(list, ","), name)
}

func run() error {
	if *profile != "" {
		f, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	for _, p := range protocol.All {
		if *only != "" && !listed(*only, p.Name) {
			continue
		}
		for _, candidates := range comparisons(p) {
			if listed(*skip, candidates[0].name) {
				continue
			}
			if err := compare(p, candidates); err != nil {
				return fmt.Errorf("%s: %w", p.Name, err)
			}
		}
	}
	return nil
}

func compare(p protocol.Protocol, candidates []*codec) error {
	messages, err := p.Messages()
	if err != nil {
		return err
	}
	var codecs []*codec
	for _, c := range candidates {
		if listed(*skip, c.name) {
			continue
		}
		stop, err := c.start()
		switch {
		case err != nil && c.ours:
			return err
		case err != nil:
			fmt.Printf("%s: skipped %s: %v\n", p.Name, c.name, err)
		default:
			defer stop()
			codecs = append(codecs, c)
		}
	}
	runtime.GC()
	t := table{}
	for _, m := range messages {
		if err := t.measure(m, codecs); err != nil {
			return fmt.Errorf("%s: %w", m.ID, err)
		}
	}
	return t.print(p, messages, codecs)
}
