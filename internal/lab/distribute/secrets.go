package distribute

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/load"
)

// Others who use the namespace can read a Job and its ConfigMap. The checks in this file
// keep secrets out of both.

// CheckNeeds refuses a load that has a secret as literal text. It also refuses one that
// needs environment variables, unless the job has a Secret that could supply them.
func CheckNeeds(job kube.Job, needs load.Needs) error {
	if err := checkLiterals(needs.Literals); err != nil {
		return UsageError{err}
	}
	if len(needs.Variables) > 0 && len(job.Secrets) == 0 {
		return usagef("pods get nothing of this machine's environment; give --secret with a Secret that has %s",
			strings.Join(needs.Variables, " and "))
	}
	return nil
}

// PodEnvironment stands in for a pod's environment while a load is checked on this machine.
// We never read a Secret. So a variable that is not set here gets the value "0", which is
// valid in any part of a request.
func PodEnvironment(name string) (value string, isSet bool) {
	if value, isSet := os.LookupEnv(name); isSet {
		return value, true
	}
	return "0", true
}

// firstSecretName returns the name of the first literal that seems to be a secret, or "".
func firstSecretName(literals []load.Literal) string {
	for _, l := range literals {
		if l.Value != "" && kube.IsSecretName(l.Name) {
			return l.Name
		}
	}
	return ""
}

// checkLiterals refuses a secret in a column of a CSV file, or in a literal value.
func checkLiterals(literals []load.Literal) error {
	for _, l := range literals {
		if l.File != "" && kube.IsSecretName(l.Name) {
			return fmt.Errorf("%s has the column %s, and would travel in a ConfigMap, for all in the namespace to read; "+
				"put the file in a Secret, give --secret NAME, and name it as /secrets/NAME/KEY", l.File, l.Name)
		}
	}
	if name := firstSecretName(literals); name != "" {
		return fmt.Errorf("the value of %q would appear in a manifest, for all in the namespace to read; "+
			"write ${env.NAME} in its place, and give --secret with a Secret that has NAME", name)
	}
	return nil
}

// checkSecrets refuses a suite that has a secret. It checks every trial, also those that
// will not run, because the pods get the whole file.
func (s Suite) checkSecrets() error {
	for _, p := range processesOf(s.Suite.Trials()) {
		if name := firstSecretName(s.literalsOf(p)); name != "" {
			return fmt.Errorf("%s: %s sets %s, and a suite travels in a ConfigMap, which is no place for a secret; "+
				"leave it out there, and give it with --secret NAME", s.Path, p.Name, name)
		}
	}
	return nil
}

// literalsOf returns the variables, headers and parts of URLs that a process is given.
func (s Suite) literalsOf(p suite.Process) []load.Literal {
	literals := s.LiteralsIn(slices.Concat(p.Run, p.Env))
	for _, setting := range p.Env {
		name, value, _ := strings.Cut(setting, "=")
		literals = append(literals, load.Literal{Name: name, Value: value})
	}
	return literals
}
