package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// Judge checks a record against the requirements, and fails it if one is not met. The failures describe the
// record's errors. They fail it too, unless a requirement allows those errors and at least one operation
// succeeded.
func (s Settings) Judge(rec *measure.Record, failures ...string) {
	var reasons []string
	if rec.Status == measure.Failed {
		reasons = append(reasons, rec.Reason)
	}

	rec.Requirements = nil
	for _, r := range s.Require {
		result := r.check(rec)
		rec.Requirements = append(rec.Requirements, result)
		switch {
		case result.Met:
		case result.Found == "":
			reasons = append(reasons, r.text+" is not met: no request was timed")
		default:
			reasons = append(reasons, fmt.Sprintf("%s is not met: it was %s", r.text, result.Found))
		}
	}

	if rec.Metrics[measure.Ops] == 0 || !s.allowsErrors(rec) {
		reasons = append(reasons, failures...)
	}
	if len(reasons) > 0 {
		rec.Fail("%s", strings.Join(reasons, "\n"))
	}
}

// allowsErrors reports whether every error of a record is covered by a bound that is met. A bound covers the
// errors of the whole load, or those of one step.
func (s Settings) allowsErrors(rec *measure.Record) bool {
	allowed := map[string]float64{}
	for _, r := range s.Require {
		if r.figure == errorsFigure && r.check(rec).Met {
			allowed[r.prefix()] = rec.Metrics[r.prefix()+measure.Errors]
		}
	}
	left := rec.Metrics[measure.Errors]
	for _, count := range allowed {
		left -= count
	}
	return len(allowed) > 0 && left <= 0
}

// BoundsErrors reports whether a requirement says how many errors the load, or a step of it, may have.
func (s Settings) BoundsErrors() bool { return s.bounds(errorsFigure) }

// BoundsMisses reports whether a requirement says how often the deadline may be missed.
func (s Settings) BoundsMisses() bool { return s.bounds(missesFigure) }

// bounds reports whether any requirement is about the given figure.
func (s Settings) bounds(figure string) bool {
	return slices.ContainsFunc(s.Require, func(r Requirement) bool { return r.figure == figure })
}

// JudgeAgain checks a sum of records against the requirements that are stored in it, which come from its parts.
func JudgeAgain(sum *measure.Record) error {
	var s Settings
	for _, ofParts := range sum.Requirements {
		r, err := ParseRequirement(ofParts.Bound)
		if err != nil {
			return fmt.Errorf("a part has a requirement that cannot be read: %w", err)
		}
		s.Require = append(s.Require, r)
	}
	s.JudgeSum(sum)
	return nil
}

// JudgeSum is Judge for the sum of a load's parts. The parts themselves were not checked against the requirements.
func (s Settings) JudgeSum(sum *measure.Record) {
	if sum.Metrics == nil {
		return // no part gave a record, and the sum says so
	}
	s.Judge(sum)
	if sum.Status != measure.Failed && s.BoundsErrors() && sum.Metrics[measure.Errors] > 0 && !s.allowsErrors(sum) {
		sum.Fail("requests failed in a step whose errors no --require allows")
	}
}
