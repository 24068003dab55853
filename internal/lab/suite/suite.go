package suite

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// Builtin is the text of the suite that plain `busyhour run` runs.
//
//go:embed builtin.yaml
var Builtin string

const (
	maxTrials = 100_000

	// defaultRepeat is the least that gives a median a 95% interval.
	defaultRepeat = 6

	defaultCommandTimeout = 5 * time.Minute
	defaultServerTimeout  = time.Minute
)

// A Suite is a checked list of benchmarks.
type Suite struct {
	Dir        string // where its commands run
	benchmarks []benchmark
	options    Options
}

// A benchmark is one entry of a suite.
type benchmark struct {
	name              string
	at                yamltree.Position
	view              measure.View
	repeat            int // while parsing, 0 if the suite gives none
	maxRepeat         int // what [Suite.MoreRounds] may raise it to
	sweep             []axis
	servers, commands []Process
}

// A Process is a server or a command.
type Process struct {
	Name     string
	Run      []string
	Env      []string      // as NAME=VALUE
	Cores    string        // a number, "all", a placeholder, or "" for no confinement
	ReadyTCP bool          // a server is ready when {port} accepts connections, not when it prints its address
	Timeout  time.Duration // for a command to end, or for a server to get ready

	Prepare   *Process // if set, it is run before each run of this process, and is not timed
	Warmups   int      // how many times a command is run before the measured run
	ExitCodes []int    // the exit codes that mean success; nil means only 0
}

// Accepts reports whether an exit code means that the process succeeded.
func (p Process) Accepts(code int) bool {
	if p.ExitCodes == nil {
		return code == 0
	}
	return slices.Contains(p.ExitCodes, code)
}

// MaxSeconds returns the longest that the timeouts allow the process in one trial, including
// its warm-up runs and prepare commands.
func (p Process) MaxSeconds() float64 {
	each := p.Timeout.Seconds()
	if p.Prepare != nil {
		each += p.Prepare.Timeout.Seconds()
	}
	return each * float64(1+p.Warmups)
}

// Options change a suite as it is read.
type Options struct {
	Full   bool // a benchmark's `full` values replace those of its sweep
	Repeat int  // if not 0, replaces every `repeat`

	// If not 0, these are for a benchmark whose repeats neither the suite nor Repeat gives.
	DefaultRepeat, DefaultMaxRepeat int

	MaxRepeat int    // if not 0, what [Suite.MoreRounds] may raise the repeats to
	Baseline  string // if not "", the command or server that others are compared with
}

// Load reads a suite file, or the built-in suite if path is "".
func Load(path string, options Options) (*Suite, error) {
	if path == "" {
		return parse("built-in suite", "", Builtin, options)
	}
	text, err := yamltree.ReadFile(path, "a suite")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; 'busyhour run --print-suite' gives a suite to start from", err)
	} else if err != nil {
		return nil, err
	}
	return parse(path, filepath.Dir(path), text, options)
}

// parse reads the text of a suite. File is for messages, and dir is where its commands run.
func parse(file, dir, text string, options Options) (*Suite, error) {
	text = yamltree.Tidy(text)
	p := &parser{Reader: yamltree.NewReader(file, "a suite"), dir: dir, full: options.Full}
	s := &Suite{Dir: dir, options: options}
	if isOneLine(text) {
		s.benchmarks = p.oneLineSuite(text)
	} else {
		s.benchmarks = p.yamlSuite(text)
	}
	for i, b := range s.benchmarks {
		s.benchmarks[i].repeat, s.benchmarks[i].maxRepeat = options.repeats(b.repeat)
	}

	p.checkSuite(s.benchmarks, options.MaxRepeat)
	if err := p.Err(); err != nil {
		return nil, err
	}

	for i, b := range s.benchmarks {
		if options.Baseline != "" && b.hasBaseline(options.Baseline) {
			s.benchmarks[i].view.Baseline = options.Baseline
		}
	}
	return s, nil
}

// repeats returns a benchmark's initial number of repeats, and the most that it may be raised
// to. Own is the benchmark's `repeat`, or 0.
func (o Options) repeats(own int) (first, most int) {
	if chosen := cmp.Or(o.Repeat, own); chosen > 0 {
		return chosen, o.MaxRepeat
	}
	return cmp.Or(o.DefaultRepeat, defaultRepeat), cmp.Or(o.MaxRepeat, o.DefaultMaxRepeat)
}

// A parser reads one suite. Its Reader collects the errors.
type parser struct {
	*yamltree.Reader
	dir         string
	full        bool // [Options.Full]
	rangeValues int  // how many values all ranges so far have produced
}

// checkSuite finds the errors that involve more than one benchmark.
func (p *parser) checkSuite(benchmarks []benchmark, maxRepeat int) {
	if len(benchmarks) == 0 && p.Err() == nil {
		p.Errorf(yamltree.Top, "the suite has no benchmarks; 'busyhour run --print-suite' gives one to start from")
	}
	lines := map[string]int{}
	total := 0.0 // a float cannot overflow
	for _, b := range benchmarks {
		if first, ok := lines[b.name]; ok && b.name != "" {
			p.Errorf(b.at, "line %d has a benchmark named %q already", first, b.name)
		}
		lines[b.name] = b.at.Line

		n := float64(max(b.repeat, maxRepeat)) * float64(len(b.commands)) * float64(max(1, len(b.servers)))
		for _, a := range b.sweep {
			n *= float64(len(a.values))
		}
		if total <= maxTrials && total+n > maxTrials {
			p.Errorf(b.at, "this brings the suite to %.0f trials, and the limit is %d; sweep fewer values, or split the suite",
				total+n, maxTrials)
		}
		total += n
	}

	for _, b := range benchmarks {
		if _, ok := lines[b.view.Beside]; b.view.Beside != "" && !ok {
			p.Errorf(b.at, "beside names %q, and there is no such benchmark", b.view.Beside)
		}
	}
}
