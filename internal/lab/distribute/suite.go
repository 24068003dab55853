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

// A Suite is a set of trials to divide among pods.
type Suite struct {
	Path      string // the suite's file, or "" for the built-in suite
	Suite     *suite.Suite
	Trials    []suite.Trial // the trials to run
	IsResumed bool          // some trials are done already, so the pods must be told which are left
	Files     []string      // files to send, in addition to those that its commands name

	// The lab knows no protocol, so the caller supplies these. ScenarioNeeds finds the files and
	// literals of a scenario. LiteralsIn finds the headers and the parts of URLs in a command.
	ScenarioNeeds func(path string) load.Needs
	LiteralsIn    func(words []string) []load.Literal
}

// PlanSuite completes a job whose pods each run a shard of a suite, and returns the shards.
func PlanSuite(job kube.Job, s Suite, command Command) (*Plan, [][]suite.Trial, error) {
	p := &Plan{Job: job}
	points := suite.Points(s.Trials)
	if job.Workers > len(points) {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"the trials of a point stay on one worker, so there is work for only %d of the %d", len(points), job.Workers))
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
	return p, shards, p.finish(command, maxDurationOf(shards))
}

// maxDurationOf returns how long the slowest shard would take if every process ran until its timeout.
func maxDurationOf(shards [][]suite.Trial) time.Duration {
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

// sendSuite adds the suite and its files to the job, and returns the suite's path in a pod.
func (p *Plan) sendSuite(s Suite) (path string, err error) {
	if s.Path == "" {
		const builtin = "busyhour-suite.yaml"
		p.Job.Files, err = kube.ReadFiles(s.Files)
		// Send our own copy, since the one in the image may differ.
		p.Job.Files.Add(builtin, []byte(suite.Builtin), false)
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

// processesOf returns the processes that the trials run, with the values of their sweeps filled in.
func processesOf(trials []suite.Trial) []suite.Process {
	var all []suite.Process
	for _, t := range trials {
		if t.Repeat != 0 {
			continue // it runs the same processes as the first repeat
		}
		for _, first := range []*suite.Process{t.Server, &t.Command} {
			for p := first; p != nil; p = p.Prepare {
				all = append(all, p.With(t.Params))
			}
		}
	}
	return all
}

// scenariosIn returns the files that a busyhour command names with --scenario.
func (s Suite) scenariosIn(words []string) []string {
	if len(words) == 0 || words[0] != "busyhour" {
		return nil
	}
	var paths []string
	for i := 1; i < len(words); i++ {
		if words[i-1] == "--scenario" || strings.HasPrefix(words[i], "--scenario=") {
			paths = append(paths, kube.FilesNamedIn(s.Suite.Dir, []string{words[0], words[i]})...)
		}
	}
	return paths
}

// namedFiles returns the files that the trials name, and those that their scenarios name.
func (s Suite) namedFiles() ([]string, error) {
	var named, scenarios []string
	for _, p := range processesOf(s.Trials) {
		named = append(named, kube.FilesNamedIn(s.Suite.Dir, p.Run)...)
		scenarios = append(scenarios, s.scenariosIn(p.Run)...)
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
