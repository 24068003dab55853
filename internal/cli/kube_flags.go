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

// spreadFlags divide work among machines: by hand, or as the pods of a Job.
type spreadFlags struct {
	shard  shardFlag
	start  momentFlag
	dryRun bool

	on         string
	job        kube.Job
	files      []string
	forCluster *pflag.FlagSet // those that mean nothing without --on
}

// addTo adds all but --dry-run. The work is what a shard takes a part of.
func (f *spreadFlags) addTo(cmd *cobra.Command, work string) {
	flags := cmd.Flags()
	flags.Var(&f.shard, "shard", "take part `I/N` of the "+work+", with I from 1 to N")
	flags.Var(&f.start, "start-at", "begin at this `time`: 2026-01-31T12:00:00Z, seconds since 1970, or 30s from now")
	flags.StringVar(&f.on, "on", "", "divide the "+work+" among pods, with `kubernetes`")

	f.forCluster = pflag.NewFlagSet("", pflag.ContinueOnError)
	c := f.forCluster
	c.IntVar(&f.job.Workers, "workers", 0, "with --on: how many pods")
	c.StringVar(&f.job.Image, "image", "", "with --on: an `image` that has this version of busyhour on its PATH")
	c.StringVar(&f.job.CPU, "worker-cpu", "1", "with --on: the `cores` that each pod requests")
	c.StringVar(&f.job.Memory, "worker-memory", "1Gi", "with --on: the memory that each pod requests and may use, as a `quantity`")
	c.StringToStringVar(&f.job.NodeSelector, "node-selector", nil, "with --on: use only nodes that have this `label=value` (may be repeated)")
	c.StringArrayVar(&f.job.Secrets, "secret", nil, "with --on: give pods the Secret of this `name`, as variables and under /secrets (may be repeated)")
	c.StringArrayVar(&f.job.PullSecrets, "pull-secret", nil, "with --on: pull the image with the Secret of this `name` (may be repeated)")
	c.DurationVar(&f.job.StartTimeout, "start-timeout", 2*time.Minute, "with --on: how long to wait for a pod that does not start")
	c.DurationVar(&f.job.Deadline, "job-deadline", 0, "with --on: have Kubernetes end the pods after this long (default an hour more than the work should take)")
	flags.AddFlagSet(c)
	addClusterFlags(cmd)
}

func (f *spreadFlags) onCluster() bool { return f.on != "" }

func (f *spreadFlags) check(cmd *cobra.Command) (err error) {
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
	return checkBounds(bound[int]{"workers", f.job.Workers, 1, measure.MaxShards})
}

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

type momentFlag struct{ time.Time }

func (*momentFlag) Type() string { return "time" }

func (m *momentFlag) String() string {
	if m.IsZero() {
		return ""
	}
	return distribute.FormatStart(m.Time)
}

func (m *momentFlag) Set(text string) (err error) {
	text = strings.TrimSpace(text)
	if wait, err := time.ParseDuration(text); err == nil && wait >= 0 {
		m.Time = time.Now().Add(wait)
	} else if seconds, err := strconv.ParseFloat(strings.TrimPrefix(text, "@"), 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
		m.Time = time.UnixMilli(int64(seconds * 1000))
	} else if m.Time, err = measure.ParseTime(strings.ToUpper(text)); err != nil {
		return errors.New("it should be a time with its zone, as in 2026-01-31T12:00:00Z, or seconds since 1970, or a wait such as 30s")
	}
	return nil
}

// isPodCommand reports whether cmd is what a pod of one of our Jobs runs, and not a process that that has started.
func isPodCommand(cmd *cobra.Command) bool {
	return distribute.InPod() && cmd.Flags().Changed("shard")
}

// await waits for a start, if there is one.
func await(ctx context.Context, start time.Time) error {
	announce(start)
	if _, err := measure.WaitUntil(ctx, start); err != nil {
		return load.ErrInterruptedEarly
	}
	return nil
}

// announce keeps a far start, as one in the wrong zone, from looking like a hang.
func announce(start time.Time) {
	if wait := time.Until(start); wait > time.Minute {
		fmt.Fprintf(stderr, "waiting %v, until %v\n", wait.Round(time.Second), distribute.FormatStart(start))
	}
}
