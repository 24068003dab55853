package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/bench/internal/outside"
	"github.com/busyhour/busyhour/bench/internal/peer"
	"github.com/busyhour/busyhour/internal/compiler"
)

// The usual sizes, which -scale multiplies.
const (
	usualRecords    = 100    // in a message: at ten times that, PER cuts it into fragments
	usualProcedures = 250    // in a specification, which is then as long as NGAP's
	usualMessages   = 20_000 // in a capture
)

var linearRules = []asn1.Rule{asn1.APER, asn1.UPER, asn1.BER}

// sizes returns the usual size and ten times that.
func sizes(usual int) [2]int {
	n := max(1, int(float64(usual)**scale))
	return [2]int{n, 10 * n}
}

// linearity measures time and memory at two sizes of each kind of input.
type linearity struct {
	spec                         string
	generated, dynamic, busyhour string // programs
}

func buildLinearity() (l *linearity, err error) {
	l = &linearity{spec: inBench("testdata", "Batches.asn")}
	s, err := compiler.Load(l.spec)
	if err != nil {
		return nil, err
	}
	l.generated, err = buildGenerated("batches", s, []message{{typeName: batchType}}, linearRules...)
	if err != nil {
		return nil, err
	}
	l.dynamic, err = buildDynamic()
	if err != nil {
		return nil, err
	}
	l.busyhour, err = buildCommand(inBench())
	return l, err
}

func (l *linearity) measure(r *report) error {
	t := &table{
		title: "At ten times the size",
		lead: "Each cell is the figure at the usual size, at ten times that, and their ratio. For a message, memory is what " +
			"one call allocates. For a command, time is CPU time and memory is the peak resident set.",
		header: []string{"Input", "Work", "Size", "Time", "Memory"},
	}
	r.tables = append(r.tables, t)
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, rule := range linearRules {
		if err := l.messages(t, rule); err != nil {
			return err
		}
	}
	if err := l.specifications(t, dir); err != nil {
		return err
	}
	return l.captures(t, dir)
}

// A cost is the figures for one size of input.
type cost struct{ octets, nanoseconds, memory float64 }

// growthRow returns a row that compares the costs at the two sizes.
func growthRow(input, work string, c [2]cost) []string {
	growth := func(format func(float64) string, usual, large float64) string {
		return fmt.Sprintf("%s, %s, **%.1f×**", format(usual), format(large), large/usual)
	}
	memory := "not measured on this system"
	if c[0].memory > 0 {
		memory = growth(size, c[0].memory, c[1].memory)
	}
	octets := growth(size, c[0].octets, c[1].octets)
	times := growth(duration, c[0].nanoseconds, c[1].nanoseconds)
	return []string{input, work, octets, times, memory}
}

// messages adds the rows for decoding and encoding one message, in both engines.
func (l *linearity) messages(t *table, rule asn1.Rule) error {
	batches, err := newBatches(l.spec, rule)
	if err != nil {
		return err
	}
	var all []*series
	for _, c := range []*codec{generatedCodec(l.generated, rule), dynamicCodec(l.dynamic, rule, l.spec)} {
		for _, op := range []peer.Operation{peer.Decode, peer.EncodeNew} {
			for _, records := range sizes(usualRecords) {
				m, err := batches.of(records)
				if err != nil {
					return err
				}
				all = append(all, &series{codec: c, op: op, messages: []message{m}})
			}
		}
	}
	pool := processPool{}
	defer pool.stop()
	if err := pool.takeTurns(all, roundsFor(2*len(all)), 3**length); err != nil {
		return err
	}
	for pair := range slices.Chunk(all, 2) {
		var costs [2]cost
		for i, s := range pair {
			costs[i] = cost{float64(len(s.messages[0].octets)), s.median().nanoseconds, s.median().bytes}
		}
		work := fmt.Sprintf("%s, %s", columnOf[rivalsOp[pair[0].op]], pair[0].codec.name)
		t.rows = append(t.rows, growthRow("Message, "+strings.ToUpper(rule.String()), work, costs))
	}
	return nil
}

// specifications adds the rows for checking a specification, and for generating code from it.
func (l *linearity) specifications(t *table, dir string) error {
	var check, gen [2]job
	for i, procedures := range sizes(usualProcedures) {
		path := filepath.Join(dir, fmt.Sprint(i, ".asn"))
		text, err := specification(procedures)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
		check[i] = job{octets: len(text), args: []string{"check", path}}
		gen[i] = job{octets: len(text), args: []string{"gen", path, "--rule", "aper", "--package", "p", "--out", path + ".out"}}
	}
	if err := l.command(t, "Specification", check); err != nil {
		return err
	}
	return l.command(t, "Specification", gen)
}

// captures adds the row for decoding a capture.
func (l *linearity) captures(t *table, dir string) error {
	batches, err := newBatches(l.spec, asn1.APER)
	if err != nil {
		return err
	}
	var decode [2]job
	for i, messages := range sizes(usualMessages) {
		path := filepath.Join(dir, fmt.Sprint(i, ".pcap"))
		file, err := capture(batches, messages)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, file, 0o666); err != nil {
			return err
		}
		decode[i] = job{
			octets: len(file),
			args:   []string{"decode", "--spec", l.spec, "--type", batchType, "--rule", "aper", path},
			lines:  messages,
		}
	}
	return l.command(t, "Capture", decode)
}

// A job is a run of busyhour asn1.
type job struct {
	octets int // of input
	args   []string
	lines  int // if not 0, how many it must print
}

// command runs a job at both sizes, and adds its row.
func (l *linearity) command(t *table, input string, jobs [2]job) error {
	var all [2]series
	for range min(roundsFor(len(jobs)), 3) {
		for i, j := range jobs {
			s, err := l.run(j)
			if err != nil {
				return fmt.Errorf("asn1 %s: %w", j.args[0], err)
			}
			all[i].samples = append(all[i].samples, s)
		}
	}
	var costs [2]cost
	for i, j := range jobs {
		costs[i] = cost{float64(j.octets), all[i].median().nanoseconds, all[i].median().bytes}
	}
	t.rows = append(t.rows, growthRow(input, "`asn1 "+jobs[0].args[0]+"`", costs))
	return nil
}

// A lineCounter is a writer that only counts lines.
type lineCounter int

func (n *lineCounter) Write(b []byte) (int, error) {
	*n += lineCounter(bytes.Count(b, []byte("\n")))
	return len(b), nil
}

// run returns a job's CPU time and peak memory. The peak vanishes at exit, so it is read as the job runs.
func (l *linearity) run(j job) (sample, error) {
	var lines lineCounter
	var stderr bytes.Buffer
	cmd := exec.Command(l.busyhour, append([]string{"asn1"}, j.args...)...)
	cmd.Stdout = &lines
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return sample{}, err
	}
	// The shorter runs last about 100 ms, and their memory grows until the end.
	usage, err := outside.WaitPolling(cmd, time.Millisecond)
	if err != nil {
		return sample{}, fmt.Errorf("%w\n%.2000s", err, stderr.Bytes())
	}
	if j.lines != 0 && int(lines) != j.lines {
		return sample{}, fmt.Errorf("printed %d lines for %d messages", lines, j.lines)
	}
	return sample{nanoseconds: float64(usage.CPU), bytes: float64(usage.PeakBytes)}, nil
}
