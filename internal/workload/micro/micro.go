// Package micro holds the micro-benchmarks, which price what an eNodeB is made
// of. Each has a twin in peers/erlang that takes the same parameters.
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
	Op          string
	Params      []Param
	run         func(args) (measure.Record, error)
}

// A Param is a benchmark's setting: one of Choices, or a number from Min to Max.
// That of the one named duration is milliseconds, and is written as a time.
// One with no default may be left out.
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
var threadsParam = Param{threads, "run the processes on `N` threads (default one a core)", "", nil, 1, 1024}

// Benchmarks lists them all.
var Benchmarks = []Benchmark{
	{"signal", "Pass a signal round a ring of lightweight processes", "signal", []Param{
		{"procs", "`N` processes in the ring", "1000", nil, 1, maxProcs},
		{"signals", "`M` signals in all", "1000000", nil, 1, maxCount},
		threadsParam,
	}, signal},
	{"message", "Pass a message round a ring, sharing it or copying it", "message", []Param{
		{"mode", "the `mode`: share (a slice; in Erlang a binary) or copy (a copy; a list)", "share", []string{"share", "copy"}, 0, 0},
		{"size", "`bytes` in the message", "1024", nil, 32, 32 << 20},
		{"procs", "`N` processes in the ring", "100", nil, 1, maxProcs},
		{"messages", "`M` messages in all", "200000", nil, 1, maxCount},
		threadsParam,
	}, message},
	{"spawn", "Let each process spawn the next, until the last ends", "process", []Param{
		{"procs", "`N` processes in all", "1000000", nil, 1, maxCount},
		threadsParam,
	}, spawn},
	{"work", "Let two processes take turns at the eNodeB's synthetic computation", "turn", []Param{
		{"work", "`rounds` of it in a turn, as in rrc enb --work", "5000", nil, 0, maxCount},
		{"turns", "`M` turns in all", "10000", nil, 1, maxCount},
	}, work},
	{"memory", "Fit resident memory to the number of live processes", "process", []Param{
		{"procs", "`N` processes alive at the end", "100000", nil, 1000, maxProcs},
	}, memory},
	{"codec", "Encode and decode an RRC message of a given size", "round trip", []Param{
		{"cells", "`N` neighbour cells in the message", "32", nil, 1, 1024},
		{duration, "the `duration` to spend encoding and decoding", "80ms", nil, 1, 3_600_000},
	}, codec},
}

// Check returns the value in its plain form, or says what the parameter takes.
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
	rec.Bench, rec.Impl, rec.Params = b.Name, "go", params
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

type args measure.Params

func (a args) text(name string) string {
	value, _ := measure.Params(a).Get(name)
	return value
}

func (a args) number(name string) int {
	n, _ := strconv.Atoi(a.text(name)) // Check has seen it, or it was left out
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
