package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
)

// checkForPods is like check, for a load that pods will run. It cannot check what only
// the pods will have: the variables of their Secrets, and their own files.
func (f *httpLoadFlags) checkForPods(cmd *cobra.Command, url string, parts *distributeFlags) error {
	if url == "" {
		return usagef("--on kubernetes needs the URL of a service that the pods can reach")
	}
	if slices.Contains(f.data, "@-") {
		return usagef("standard input does not reach the pods; give --data @FILE")
	}
	f.URL = url
	texts := slices.DeleteFunc(slices.Clone(f.data), func(text string) bool { return strings.HasPrefix(text, "@") })
	needs := f.Needs(texts, f.scenario)
	if err := distribute.CheckNeeds(parts.job, needs); err != nil {
		return err
	}
	parts.files = needs.Files

	here := f.withoutPodFiles()
	if err := here.check(cmd, url); err != nil {
		return err
	}
	f.Load = here.Load
	if workers := parts.job.Workers; workers > 1 {
		if err := f.CheckShards(workers); err != nil {
			return usageError{err}
		}
	}
	return nil
}

// withoutPodFiles returns a copy of the flags that can be checked on this machine.
// It leaves out the files that only the pods have. The pods get the original flags.
func (f *httpLoadFlags) withoutPodFiles() *httpLoadFlags {
	here := *f
	here.common.settings = &here.Settings
	here.Env = distribute.PodEnvironment
	here.isElsewhere = distribute.IsOnlyInPods
	here.data = slices.Clone(f.data)
	for i, text := range here.data {
		if name, isFile := strings.CutPrefix(text, "@"); isFile && distribute.IsOnlyInPods(name) {
			here.data[i] = ""
		}
	}
	if distribute.IsOnlyInPods(f.tls.CACert) {
		here.tls.CACert = ""
	}
	if distribute.IsOnlyInPods(f.tls.Cert) || distribute.IsOnlyInPods(f.tls.Key) {
		here.tls.Cert = ""
		here.tls.Key = ""
	}
	return &here
}
