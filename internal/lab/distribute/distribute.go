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

// A UsageError is an error in what the user asked for, as opposed to one in a file or a cluster.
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

// A Flag is a command-line flag that the user gave.
type Flag struct {
	Name, Value string

	// TakesFile says that the value may name a file. It does so if it begins with FileMark,
	// which is "@" for a flag such as --data, and "" if every value is a file.
	TakesFile bool
	FileMark  string
}

// A Plan is a Job that is ready to create.
type Plan struct {
	Job      kube.Job
	Warnings []string
}

// finish gives the job its name, its command line and its deadline, and checks it.
// The pods are expected to run for the given duration.
func (p *Plan) finish(command Command, duration time.Duration) error {
	job := &p.Job
	job.Name = kube.NewName()
	job.Args = podArgs(job, command)

	untilStart := max(0, time.Until(job.Start))
	if job.Deadline == 0 {
		const limit = 100 * load.MaxDuration // so that the sum cannot overflow
		job.Deadline = untilStart + min(duration, limit) + time.Hour
	} else if job.Deadline <= untilStart {
		return usagef("the Job's deadline is %v, and would pass before the start, in %v; "+
			"raise --job-deadline, or give an earlier --start-at", job.Deadline, untilStart.Round(time.Second))
	}

	if err := job.Check(); err != nil {
		return UsageError{err}
	}
	return nil
}

// podArgs returns the user's command line, with the flags that make it one part of the job.
func podArgs(job *kube.Job, command Command) []string {
	args := slices.Clone(command.Path)
	args = append(args, "--json", fmt.Sprintf("--shard=%s/%d", podIndex, job.Workers))
	if !job.Start.IsZero() {
		args = append(args, "--start-at="+FormatStart(job.Start))
	}
	for _, flag := range command.Flags {
		args = append(args, "--"+flag.Name+"="+flag.Value)
	}
	args = append(args, "--")
	return append(args, command.Args...)
}

// FormatStart formats a start time as --start-at accepts it.
func FormatStart(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.999Z")
}

// podIndex stands for I in --shard=I/N. All pods of a Job have the same command line, so
// each takes its index from its environment.
const podIndex = "pod"

// ParseShard parses I/N. In a pod of an Indexed Job it also accepts pod/N.
func ParseShard(text string) (shard measure.Shard, err error) {
	if n, ok := strings.CutPrefix(text, podIndex+"/"); ok {
		index, err := strconv.Atoi(os.Getenv(kube.EnvIndex))
		if err != nil {
			return shard, fmt.Errorf("that is for a pod of an Indexed Job, and %s is not set", kube.EnvIndex)
		}
		text = fmt.Sprintf("%d/%s", index+1, n) // Kubernetes counts from 0, and shards from 1
	}
	err = shard.UnmarshalText([]byte(strings.TrimSpace(text)))
	return shard, err
}

// InPod reports whether this process is the worker in a pod of one of our Jobs.
// The trials that a suite's worker starts are not workers themselves.
func InPod() bool {
	return os.Getenv(kube.EnvWorker) != "" && os.Getenv(measure.EnvTrial) == ""
}
