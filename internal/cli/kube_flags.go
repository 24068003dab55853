package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// distributeFlags divide work among machines: by hand with --shard, or among the pods of a Job.
type distributeFlags struct {
	shard  shardFlag
	start  timeFlag
	dryRun bool

	on         string
	job        kube.Job
	files      []string       // files to send to the pods, besides those that flags name
	forCluster *pflag.FlagSet // the flags that mean nothing without --on
}

// addTo declares all the flags but --dry-run, which each command words for itself.
// The argument work names what is divided, such as "trials".
func (f *distributeFlags) addTo(cmd *cobra.Command, work string) {
	flags := cmd.Flags()
	flags.Var(&f.shard, "shard", "run only part `I/N` of the "+work+", with I from 1 to N")
	flags.Var(&f.start, "start-at", "begin at this `time`: 2026-01-31T12:00:00Z, seconds since 1970, or 30s from now")
	flags.StringVar(&f.on, "on", "", "divide the "+work+" among pods; the only value is `kubernetes`")
	setGroup(cmd, shardGroup, "shard", "start-at")
	setGroup(cmd, kubernetesGroup, "on")

	f.forCluster = pflag.NewFlagSet("", pflag.ContinueOnError)
	c := f.forCluster
	c.IntVar(&f.job.Workers, "workers", 0, "with --on: the number of pods")
	c.StringVar(&f.job.Image, "image", "", "with --on: an `image` that has this version of busyhour on its PATH")
	c.StringVar(&f.job.CPU, "worker-cpu", "1", "with --on: the `cores` that each pod requests")
	c.StringVar(&f.job.Memory, "worker-memory", "1Gi",
		"with --on: the memory that each pod requests and may use, as a `quantity`")
	c.StringToStringVar(&f.job.NodeSelector, "node-selector", nil,
		"with --on: use only nodes that have this `label=value` (repeatable)")
	c.StringArrayVar(&f.job.Secrets, "secret", nil,
		"with --on: give pods the Secret with this `name`, as variables and as files under /secrets (repeatable)")
	c.StringArrayVar(&f.job.PullSecrets, "pull-secret", nil,
		"with --on: pull the image using the Secret with this `name` (repeatable)")
	c.DurationVar(&f.job.StartTimeout, "start-timeout", 2*time.Minute, "with --on: how long to wait for a pod that does not start")
	c.DurationVar(&f.job.Deadline, "job-deadline", 0,
		"with --on: Kubernetes ends the pods after this long (default the expected time plus an hour)")
	f.addClusterSetTo(cmd)
	addClusterFlags(cmd)
}

// addClusterSetTo declares the flags in forCluster. Call it again after adding to that set.
func (f *distributeFlags) addClusterSetTo(cmd *cobra.Command) {
	cmd.Flags().AddFlagSet(f.forCluster)
	f.forCluster.VisitAll(func(flag *pflag.Flag) {
		setGroup(cmd, kubernetesGroup, flag.Name)
	})
}

func (f *distributeFlags) onCluster() bool { return f.on != "" }

func (f *distributeFlags) check(cmd *cobra.Command) (err error) {
	if !f.onCluster() {
		f.forCluster.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = usagef("--%s needs --on kubernetes", flag.Name)
			}
		})
		return cmp.Or(err, checkClusterFlags(cmd))
	}
	f.job.Start = f.start.Time
	f.job.Namespace = cmd.Flag("namespace").Value.String()
	switch {
	case !strings.EqualFold(f.on, "kubernetes"):
		return usagef("--on is %q, and can only be kubernetes; elsewhere, run each part with --shard and --start-at", f.on)
	case !cmd.Flags().Changed("workers") || f.job.Image == "":
		return usagef("--on kubernetes needs --workers N and --image IMAGE; the Dockerfile builds an image")
	case f.shard.N > 0:
		return usagef("--on kubernetes gives each pod its own --shard; leave that out")
	case f.job.StartTimeout < 0 || f.job.Deadline < 0:
		return usagef("--start-timeout and --job-deadline cannot be negative")
	}
	return checkRange("workers", f.job.Workers, 1, measure.MaxShards)
}

// A shardFlag is the value of --shard. Its N is 0 if the flag was not given.
type shardFlag struct{ measure.Shard }

func (*shardFlag) Type() string { return "I/N" }

func (s *shardFlag) String() string {
	if s.N == 0 {
		return ""
	}
	return s.Shard.String()
}

func (s *shardFlag) Set(text string) (err error) {
	s.Shard, err = distribute.ParseShard(text)
	return err
}

// A timeFlag is the value of --start-at.
type timeFlag struct{ time.Time }

func (*timeFlag) Type() string { return "time" }

func (t *timeFlag) String() string {
	if t.IsZero() {
		return ""
	}
	return distribute.FormatStart(t.Time)
}

func (t *timeFlag) Set(text string) error {
	text = strings.TrimSpace(text)
	if wait, err := time.ParseDuration(text); err == nil && wait >= 0 {
		t.Time = time.Now().Add(wait)
		return nil
	}

	// A Unix time has ten digits from 2001 to 2286. Any other number is more likely a mistake.
	seconds, err := strconv.ParseFloat(strings.TrimPrefix(text, "@"), 64)
	if err == nil && seconds >= 1e9 && seconds < 1e10 {
		t.Time = time.UnixMilli(int64(seconds * 1000))
		return nil
	}

	t.Time, err = measure.ParseTime(strings.ToUpper(text))
	if err != nil {
		return errors.New("it should be a time with its zone, as in 2026-01-31T12:00:00Z, or seconds since 1970, or a wait such as 30s")
	}
	return nil
}

// isPodCommand reports whether cmd is the main process of a pod in one of our Jobs.
// The processes that it starts are in the pod too, but they have no --shard.
func isPodCommand(cmd *cobra.Command) bool {
	return distribute.InPod() && cmd.Flags().Changed("shard")
}

// await waits until the start time, if there is one.
func await(ctx context.Context, start time.Time) error {
	announce(start)
	if _, err := measure.WaitUntil(ctx, start); err != nil {
		return load.ErrInterruptedEarly
	}
	return nil
}

// announce says so if the start is far off, so that a wrong time zone does not look like a hang.
func announce(start time.Time) {
	if wait := time.Until(start); wait > time.Minute {
		fmt.Fprintf(stderr, "waiting %v, until %v\n", wait.Round(time.Second), distribute.FormatStart(start))
	}
}
