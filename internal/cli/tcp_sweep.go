package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/workload/tcp"
)

type tcpSweepFlags struct {
	suite.Connections
	run runFlags
}

func tcpSweepCommand() *cobra.Command {
	var f tcpSweepFlags
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Time the mean round trip of each server design at 10,000 to 40,000 connections",
		Long: `Time the mean round trip of each server design at 10,000 to 40,000 connections.

It starts the servers and the load itself, as 'busyhour run' does, and saves a result
folder with a report. If this machine cannot hold a number of connections, that is skipped.`,
		Example: "  busyhour tcp sweep --conns 100,200 --repeat 1\n  busyhour tcp sweep --active 1% --print-suite",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(); err != nil {
				return err
			}
			if f.run.printSuite {
				return f.printSuite()
			}
			return f.sweep(cmd)
		},
	}
	flags := cmd.Flags()
	flags.IntSliceVar(&f.Conns, "conns", []int{10_000, 20_000, 30_000, 40_000}, "the `counts` of connections")
	flags.StringSliceVar(&f.Engines, "engine", tcp.Engines, "the server `designs` to compare")
	flags.StringVar(&f.Active, "active", "100%",
		"how many connections send requests while the rest are idle: a `count` or a percentage")
	flags.IntVar(&f.Size, "size", 1000, "`bytes` in a request")
	flags.IntVar(&f.Requests, "requests", 3, "the number of round trips on each active connection")
	flags.IntVar(&f.Repeat, "repeat", 6, "repeat each trial `N` times")
	flags.StringVar(&f.run.out, "out", "", "the result `folder` (default a new one under results/)")
	flags.BoolVar(&f.run.resume, "resume", false, "run only the trials that the folder in --out lacks")
	flags.BoolVar(&f.run.json, "json", false, "print result records, not tables")
	flags.BoolVar(&f.run.printSuite, "print-suite", false, "print the suite for 'busyhour run', and run nothing")
	return cmd
}

func (f *tcpSweepFlags) check() error {
	if len(f.Engines) == 0 {
		return usagef("--engine is empty, and takes any of %s", strings.Join(tcp.Engines, ", "))
	}
	for i, engine := range f.Engines {
		if !slices.Contains(tcp.Engines, engine) || slices.Contains(f.Engines[:i], engine) {
			return usagef("--engine has %q, and takes any of %s, each once", engine, strings.Join(tcp.Engines, ", "))
		}
	}
	for i, conns := range f.Conns {
		active, badActive := activeCount(f.Active, conns)
		if err := cmp.Or(checkRange("conns", conns, 1, maxConns), badActive); err != nil {
			return err
		}
		if active == 0 {
			return usagef("--active is %s, which leaves no round trip to time", f.Active)
		}
		if slices.Contains(f.Conns[:i], conns) {
			return usagef("--conns has %d twice", conns)
		}
	}
	if f.run.resume && f.run.out == "" {
		return usagef("--resume needs --out DIR, the folder to finish")
	}
	return cmp.Or(
		checkRange("size", f.Size, 1, maxRequestSize),
		checkRange("requests", f.Requests, 1, math.MaxInt32),
		checkRange("repeat", f.Repeat, 1, math.MaxInt32),
	)
}

func (f *tcpSweepFlags) printSuite() error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(stdout, text)
	return err
}

func (f *tcpSweepFlags) sweep(cmd *cobra.Command) error {
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	s, err := f.Load()
	if err != nil {
		return err
	}
	trials, err := f.run.choose(s)
	if err != nil {
		return err
	}
	results, err := f.run.openRecorder(trials)
	if err != nil {
		return err
	}
	defer results.Close()
	runErr := f.run.runTrials(ctx, s.Dir, trials, results)
	return f.run.conclude(results.Results(), runErr)
}
