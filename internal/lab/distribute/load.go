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

// PlanLoad completes a job whose pods are the parts of a load. Files are those that no flag names.
func PlanLoad(job kube.Job, l load.Load, command Command, files []string) (*Plan, error) {
	outline := l.Outline()
	p := &Plan{Job: job}
	if kube.IsLoopback(outline.Host) {
		p.Warnings = append(p.Warnings, "in a pod, "+outline.Host+" is that pod itself; name the target as the cluster knows it, such as by its Service")
	}
	if job.Start.IsZero() {
		// Time to pull a small image, and for the Job controller's 20 pods a second.
		wait := 20*time.Second + time.Duration(job.Workers)*time.Second/20
		p.Job.Start = time.Now().Add(wait).Truncate(time.Second)
	}

	if job.Deadline == 0 && meansTheJobs(outline) {
		p.Warnings = append(p.Warnings, "this --deadline is taken as the Job's; give --job-deadline for that, and --deadline is then each operation's")
		p.Job.Deadline = outline.Deadline
		command = command.without("deadline")
	}

	// The requirements are held against the sum. So errors that they may allow must not fail a part.
	command = command.without("require")
	if outline.BoundsErrors() {
		command.Flags = append(command.Flags, Flag{Name: "require", Value: "errors<=100%"})
	}
	if err := p.sendFiles(command.Flags, files); err != nil {
		return nil, err
	}
	return p, p.finish(command, outline.ExpectedDuration)
}

// meansTheJobs reports whether a load's deadline may be meant for its Job, as it was in v1.0.0. No Job can do with less than a second.
func meansTheJobs(o load.Outline) bool {
	return o.Deadline >= time.Second && !o.BoundsMisses() && !o.NeedsDeadline
}

func (c Command) without(flag string) Command {
	c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), func(f Flag) bool { return f.Name == flag })
	return c
}

// sendFiles reads the files that flags name, and others. It changes the flags to name them as the pods will find them.
func (p *Plan) sendFiles(flags []Flag, others []string) (err error) {
	var paths []string
	var naming []*Flag
	for i, flag := range flags {
		name, isMarked := strings.CutPrefix(flag.Value, flag.FileMark)
		if flag.TakesFile && isMarked && name != "" && !IsOnlyInPods(name) {
			paths = append(paths, name)
			naming = append(naming, &flags[i])
		}
	}
	p.Job.Files, err = kube.ReadFiles(append(paths, others...))
	if err != nil {
		return err
	}
	for i, flag := range naming {
		flag.Value = flag.FileMark + p.Job.Files.PathOf(paths[i])
	}
	return nil
}

// IsOnlyInPods reports whether a file is to be found in a Secret or in the image.
func IsOnlyInPods(name string) bool {
	_, err := os.Stat(name)
	return strings.HasPrefix(name, "/secrets/") || path.IsAbs(name) && os.IsNotExist(err)
}

// RunLoad runs the job of [PlanLoad], and holds the sum of its parts to the load's
// requirements. If the job could not be created, there is no record.
func RunLoad(ctx context.Context, cluster *kube.Cluster, job kube.Job, l load.Load, observer kube.Observer) (*measure.Record, error) {
	outline := l.Outline()
	sum, err := cluster.Load(ctx, job, outline.Bench, observer)
	if sum.Parts == nil {
		return nil, err
	}
	outline.JudgeSum(&sum)
	return &sum, err
}
