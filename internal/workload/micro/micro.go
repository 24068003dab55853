// Package micro holds the micro-benchmarks, which measure the parts that an eNodeB is made of: passing a message
// (ring.go), starting a process (spawn.go), computing (work.go), memory (memory.go) and coding (codec.go).
//
// Each has a twin in peers/erlang that takes the same parameters. So "process" here has Erlang's meaning, and is a
// goroutine. [Benchmarks] lists them, and the command line makes its flags from that table. Every benchmark checks
// its result.
package micro

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Benchmark is one micro-benchmark.
type Benchmark struct {
	Name, About string
	Op          string // what it calls one operation
	Params      []Param
	run         func(args) (measure.Record, error)
}

// A Param is a benchmark's setting: one of Choices, or a number from Min to Max. The parameter named "duration" is
// written as a time, and its Min and Max are milliseconds. A parameter without a default may be left out.
type Param struct {
	Name, Usage, Default string
	Choices              []string
	Min, Max             int
}

const (
	duration = "duration"
	threads  = "threads"
	maxProcs = 10_000_000
	maxCount = 1<<31 - 1
)

// threadsParam is for the benchmarks of processes, whose cost depends on whether they cross threads.
var threadsParam = Param{Name: threads, Usage: "run the processes on `N` threads (default one a core)", Min: 1, Max: 1024}

// Benchmarks lists all the micro-benchmarks.
var Benchmarks = []Benchmark{
	{
		Name: "signal", About: "Pass a signal round a ring of lightweight processes", Op: "signal", run: signal,
		Params: []Param{
			{Name: "procs", Usage: "`N` processes in the ring", Default: "1000", Min: 1, Max: maxProcs},
			{Name: "signals", Usage: "`M` signals in all", Default: "1000000", Min: 1, Max: maxCount},
			threadsParam,
		},
	},
	{
		Name: "message", About: "Pass a message round a ring, sharing it or copying it", Op: "message", run: message,
		Params: []Param{
			{
				Name: "mode", Usage: "the `mode`: share (a slice; in Erlang a binary) or copy (a copy; a list)",
				Default: "share", Choices: []string{"share", "copy"},
			},
			{Name: "size", Usage: "`bytes` in the message", Default: "1024", Min: 32, Max: 32 << 20},
			{Name: "procs", Usage: "`N` processes in the ring", Default: "100", Min: 1, Max: maxProcs},
			{Name: "messages", Usage: "`M` messages in all", Default: "200000", Min: 1, Max: maxCount},
			threadsParam,
		},
	},
	{
		Name: "spawn", About: "Let each process spawn the next, until the last ends", Op: "process", run: spawn,
		Params: []Param{
			{Name: "procs", Usage: "`N` processes in all", Default: "1000000", Min: 1, Max: maxCount},
			threadsParam,
		},
	},
	{
		Name: "work", About: "Let two processes take turns at the eNodeB's synthetic computation", Op: "turn", run: work,
		Params: []Param{
			{Name: "work", Usage: "`rounds` of it in a turn, as in rrc enb --work", Default: "5000", Min: 0, Max: maxCount},
			{Name: "turns", Usage: "`M` turns in all", Default: "10000", Min: 1, Max: maxCount},
		},
	},
	{
		Name: "memory", About: "Fit resident memory to the number of live processes", Op: "process", run: memory,
		Params: []Param{
			{Name: "procs", Usage: "`N` processes alive at the end", Default: "100000", Min: 1000, Max: maxProcs},
		},
	},
	{
		Name: "codec", About: "Encode and decode an RRC message of a given size", Op: "round trip", run: codec,
		Params: []Param{
			{Name: "cells", Usage: "`N` neighbour cells in the message", Default: "32", Min: 1, Max: 1024},
			{Name: duration, Usage: "the `duration` to spend encoding and decoding", Default: "80ms", Min: 1, Max: 3_600_000},
		},
	},
}

// Check returns a value in its canonical form, or an error that says what the parameter takes.
func (p Param) Check(value string) (string, error) {
	if p.Choices != nil {
		if !slices.Contains(p.Choices, value) {
			return "", fmt.Errorf("--%s is %q, and should be %s", p.Name, value, strings.Join(p.Choices, " or "))
		}
		return value, nil
	}
	if p.Name == duration {
		least, most := time.Duration(p.Min)*time.Millisecond, time.Duration(p.Max)*time.Millisecond
		d, err := time.ParseDuration(value)
		if err != nil || d < least || d > most {
			return "", fmt.Errorf("--%s is %q, and should be from %v to %v", p.Name, value, least, most)
		}
		return fmt.Sprintf("%dms", d.Milliseconds()), nil
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < p.Min || n > p.Max {
		return "", fmt.Errorf("--%s is %q, and should be a whole number from %d to %d", p.Name, value, p.Min, p.Max)
	}
	return strconv.Itoa(n), nil
}

// Run runs the benchmark, with a checked value for each of its parameters.
func (b Benchmark) Run(params measure.Params) (measure.Record, error) {
	if n := args(params).number(threads); n > 0 {
		before := runtime.GOMAXPROCS(n)
		defer runtime.GOMAXPROCS(before)
	}
	rec, err := b.run(args(params))
	rec.Bench = b.Name
	rec.Impl = "go"
	rec.Params = params
	rec.View.Op = b.Op
	return rec, err
}

// Alive returns how many processes the benchmark has at once.
func (b Benchmark) Alive(params measure.Params) int {
	if b.Name == "spawn" {
		return 2
	}
	return args(params).number("procs")
}

// args are a benchmark's checked parameters.
type args measure.Params

func (a args) text(name string) string {
	value, _ := measure.Params(a).Get(name)
	return value
}

func (a args) number(name string) int {
	n, _ := strconv.Atoi(a.text(name)) // Check has accepted it, or it was left out and gives 0
	return n
}

// warmed measures n operations, after a tenth as many that do not count.
func warmed(n int, do func(n int) error) (measure.Record, error) {
	if err := do(n/10 + 1); err != nil {
		return measure.Record{}, err
	}
	meter := measure.Start(0)
	err := do(n)
	return meter.Stop(n), err
}
