// Package distribute divides a load or a suite among machines.
//
// Each part is busyhour itself, with the whole command line and a shard of its
// own. [RunPart] is what such a part does. [PlanLoad] and [PlanSuite] make the
// Kubernetes Job that runs all the parts, and refuse to put a secret in it.
// [RunLoad] adds up what the pods measured. Package kube does the talking.
package distribute

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A UsageError is a fault in what the user asked for, and not in a file or a cluster.
type UsageError struct{ error }

func usagef(format string, args ...any) error {
	return UsageError{fmt.Errorf(format, args...)}
}

// A Command is the command line that every pod is to run.
type Command struct {
	Path  []string // the words after "busyhour"
	Flags []Flag
	Args  []string
}

// A Flag is one that the user gave.
type Flag struct {
	Name, Value string

	// A value that begins with FileMark, which may be empty, is the name of a file if TakesFile.
	TakesFile bool
	FileMark  string
}

// A Plan is a Job that is ready to create.
type Plan struct {
	Job      kube.Job
	Warnings []string
}

// finish completes the job, whose pods run the command and should take so long.
func (p *Plan) finish(command Command, lasts time.Duration) error {
	job := &p.Job
	job.Name = kube.NewName()
	job.Args = slices.Concat(command.Path, []string{"--json", fmt.Sprintf("--shard=%s/%d", ownIndex, job.Workers)})
	if !job.Start.IsZero() {
		job.Args = append(job.Args, "--start-at="+FormatStart(job.Start))
	}
	for _, flag := range command.Flags {
		job.Args = append(job.Args, "--"+flag.Name+"="+flag.Value)
	}
	job.Args = slices.Concat(job.Args, []string{"--"}, command.Args)

	wait := max(0, time.Until(job.Start))
	if job.Deadline == 0 {
		job.Deadline = wait + min(lasts, 100*load.MaxDuration) + time.Hour
	} else if job.Deadline <= wait {
		return usagef("the Job's deadline is %v, and would pass before the start, in %v; raise --job-deadline, or give an earlier --start-at",
			job.Deadline, wait.Round(time.Second))
	}
	if err := job.Check(); err != nil {
		return UsageError{err}
	}
	return nil
}

// FormatStart writes a start as --start-at reads it.
func FormatStart(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.999Z")
}

// ownIndex stands for I in the shard of a pod, whose index counts from 0.
const ownIndex = "pod"

// ParseShard reads I/N, or pod/N in a pod of an Indexed Job.
func ParseShard(text string) (shard measure.Shard, err error) {
	if n, ok := strings.CutPrefix(text, ownIndex+"/"); ok {
		index, err := strconv.Atoi(os.Getenv(kube.EnvIndex))
		if err != nil {
			return shard, fmt.Errorf("that is for a pod of an Indexed Job, and %s is not set", kube.EnvIndex)
		}
		text = fmt.Sprintf("%d/%s", index+1, n)
	}
	err = shard.UnmarshalText([]byte(strings.TrimSpace(text)))
	return shard, err
}

// InPod reports whether this process runs in a pod of one of our Jobs, other than as a trial of a suite.
func InPod() bool {
	return os.Getenv(kube.EnvWorker) != "" && os.Getenv(measure.EnvTrial) == ""
}
