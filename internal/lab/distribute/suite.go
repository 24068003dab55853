package distribute

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/load"
)

// A Suite is trials to divide among pods.
type Suite struct {
	Path      string // of its file, or "" for the built-in one
	Suite     *suite.Suite
	Trials    []suite.Trial // those that are to run
	IsResumed bool          // so that the pods must be told which those are
	Files     []string      // to send, beside those that its commands name

	// The lab knows no protocol. These find what a scenario needs, and the headers and URLs in a command.
	ScenarioNeeds func(path string) load.Needs
	LiteralsIn    func(words []string) []load.Literal
}

// PlanSuite completes a job whose pods each run a shard of a suite, and returns the shards.
func PlanSuite(job kube.Job, s Suite, command Command) (*Plan, [][]suite.Trial, error) {
	p := &Plan{Job: job}
	points := suite.Points(s.Trials)
	if job.Workers > len(points) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the trials of a point stay on one worker, so there is work for only %d of the %d", len(points), job.Workers))
		p.Job.Workers = len(points)
	}
	shards := suite.Shards(s.Trials, p.Job.Workers)

	path, err := p.sendSuite(s)
	if err != nil {
		return nil, nil, err
	}
	command.Args = []string{path}
	if s.IsResumed {
		var numbers []string
		for _, point := range points {
			numbers = append(numbers, strconv.Itoa(point))
		}
		command.Flags = append(slices.Clip(command.Flags), Flag{Name: "points", Value: strings.Join(numbers, ",")})
	}
	return p, shards, p.finish(command, longestOf(shards))
}

// longestOf returns how long any shard can take, by its timeouts.
func longestOf(shards [][]suite.Trial) time.Duration {
	var longest float64
	for _, shard := range shards {
		var seconds float64
		for _, t := range shard {
			seconds += t.Command.MaxSeconds()
			if t.Server != nil {
				seconds += t.Server.MaxSeconds()
			}
		}
		longest = max(longest, seconds)
	}
	return load.TimeFor(longest, 1)
}

// sendSuite reads the suite's files, and returns its path in a pod.
func (p *Plan) sendSuite(s Suite) (path string, err error) {
	if s.Path == "" {
		const builtin = "busyhour-suite.yaml"
		p.Job.Files, err = kube.ReadFiles(s.Files)
		p.Job.Files.Add(builtin, []byte(suite.Builtin), false) // ours, whatever the image's is
		return builtin, err
	}
	if err := s.checkSecrets(); err != nil {
		return "", err
	}
	named, err := s.namedFiles()
	if err != nil {
		return "", err
	}
	p.Job.Files, err = kube.ReadFiles(slices.Concat([]string{s.Path}, named, s.Files))
	return p.Job.Files.PathOf(s.Path), err
}

// processesOf returns what the trials run, with their sweeps' values, and without repeats.
func processesOf(trials []suite.Trial) (all []suite.Process) {
	for _, t := range trials {
		for _, p := range []*suite.Process{t.Server, &t.Command} {
			for ; p != nil && t.Repeat == 0; p = p.Prepare {
				all = append(all, p.With(t.Params))
			}
		}
	}
	return all
}

// namedFiles returns the files that the trials name, and those that their scenarios name.
func (s Suite) namedFiles() ([]string, error) {
	var named, scenarios []string
	for _, p := range processesOf(s.Trials) {
		named = append(named, kube.FilesNamedIn(s.Suite.Dir, p.Run)...)
		for i := 1; i < len(p.Run) && p.Run[0] == "busyhour"; i++ {
			if p.Run[i-1] == "--scenario" || strings.HasPrefix(p.Run[i], "--scenario=") {
				scenarios = append(scenarios, kube.FilesNamedIn(s.Suite.Dir, []string{p.Run[0], p.Run[i]})...)
			}
		}
	}
	slices.Sort(scenarios)
	for _, path := range slices.Compact(scenarios) {
		needs := s.ScenarioNeeds(path)
		if needs.ReadErr != nil {
			return nil, needs.ReadErr
		}
		if err := checkLiterals(needs.Literals); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		named = append(named, needs.Files...)
	}
	slices.Sort(named)
	return slices.Compact(named), nil
}
