package distribute

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// PlanLoad completes a job whose pods are the parts of a load. It sends the files that the
// command's flags name, and also the given files.
func PlanLoad(job kube.Job, l load.Load, command Command, files []string) (*Plan, error) {
	outline := l.Outline()
	p := &Plan{Job: job}
	if kube.IsLoopback(outline.Host) {
		p.Warnings = append(p.Warnings, "in a pod, "+outline.Host+" is that pod itself; "+
			"name the target as the cluster knows it, such as by its Service")
	}
	if job.Start.IsZero() {
		const imagePullTime = 20 * time.Second
		const podsPerSecond = 20 // the rate at which the Job controller creates them
		wait := imagePullTime + time.Duration(job.Workers)*time.Second/podsPerSecond
		p.Job.Start = time.Now().Add(wait).Truncate(time.Second)
	}

	if job.Deadline == 0 && mayBeJobDeadline(outline) {
		p.Warnings = append(p.Warnings, "this --deadline is taken as the Job's; "+
			"give --job-deadline for that, and --deadline is then each operation's")
		p.Job.Deadline = outline.Deadline
		command = command.without("deadline")
	}

	// The requirements apply to the sum, and not to each part. If they allow some errors,
	// a part must not fail because it had any.
	command = command.without("require")
	if outline.BoundsErrors() {
		command.Flags = append(command.Flags, Flag{Name: "require", Value: "errors<=100%"})
	}
	if err := p.sendFiles(command.Flags, files); err != nil {
		return nil, err
	}
	return p, p.finish(command, outline.ExpectedDuration)
}

// mayBeJobDeadline reports whether a load's --deadline may be meant for its Job, as it was
// in v1.0.0. One under a second is too short for any Job.
func mayBeJobDeadline(o load.Outline) bool {
	return o.Deadline >= time.Second && !o.BoundsMisses() && !o.NeedsDeadline
}

// without returns a copy of the command that lacks a flag.
func (c Command) without(flag string) Command {
	c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), func(f Flag) bool { return f.Name == flag })
	return c
}

// sendFiles adds to the job the files that the flags name, and the others. It changes those
// flags in place, to the paths that the files will have in a pod.
func (p *Plan) sendFiles(flags []Flag, others []string) (err error) {
	var paths []string
	var fileFlags []*Flag
	for i, flag := range flags {
		name, isMarked := strings.CutPrefix(flag.Value, flag.FileMark)
		if flag.TakesFile && isMarked && name != "" && !IsOnlyInPods(name) {
			paths = append(paths, name)
			fileFlags = append(fileFlags, &flags[i])
		}
	}

	p.Job.Files, err = kube.ReadFiles(append(paths, others...))
	if err != nil {
		return err
	}
	for i, flag := range fileFlags {
		flag.Value = flag.FileMark + p.Job.Files.PathOf(paths[i])
	}
	return nil
}

// IsOnlyInPods reports whether a path names a file that only the pods have. That is a file
// of a Secret, or an absolute path that does not exist here and so must be in the image.
func IsOnlyInPods(name string) bool {
	_, err := os.Stat(name)
	return strings.HasPrefix(name, "/secrets/") || path.IsAbs(name) && os.IsNotExist(err)
}

// RunLoad runs the job of [PlanLoad], and checks the load's requirements against the sum of
// its parts. The record is nil if the job could not be created.
func RunLoad(ctx context.Context, cluster *kube.Cluster, job kube.Job, l load.Load, observer kube.Observer) (*measure.Record, error) {
	outline := l.Outline()
	sum, err := cluster.Load(ctx, job, outline.Bench, observer)
	if sum.Parts == nil {
		return nil, err
	}
	outline.JudgeSum(&sum)
	return &sum, err
}
