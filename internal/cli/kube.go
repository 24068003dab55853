package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/report"
)

// prepare finds the cluster that will run a plan. In a dry run it prints the
// manifests instead, and returns no cluster.
func (f *distributeFlags) prepare(ctx context.Context, cmd *cobra.Command, plan *distribute.Plan) (*kube.Cluster, error) {
	warnAll(plan.Warnings)
	if f.dryRun {
		_, err := fmt.Fprint(stdout, plan.Job.Manifests())
		return nil, err
	}
	return findCluster(ctx, cmd)
}

// addClusterFlags declares the flags that choose a cluster. Both --on and --pod need
// them, so a command may call it twice.
func addClusterFlags(cmd *cobra.Command) {
	if cmd.Flag("context") == nil {
		cmd.Flags().String("context", "", "the kubectl context, by `name` (default the current one)")
		cmd.Flags().String("namespace", "", "the Kubernetes namespace, by `name` (default the context's)")
		setGroup(cmd, kubernetesGroup, "context", "namespace")
	}
}

func checkClusterFlags(cmd *cobra.Command) error {
	if anyGiven(cmd, "context", "namespace") && !anyGiven(cmd, "on", "pod") {
		return usagef("--context and --namespace are for --on kubernetes, or for --pod")
	}
	return nil
}

func findCluster(ctx context.Context, cmd *cobra.Command) (*kube.Cluster, error) {
	kubeContext := cmd.Flag("context").Value.String()
	namespace := cmd.Flag("namespace").Value.String()
	return kube.Find(ctx, kubeContext, namespace, warn)
}

// describeJob prints where a job will run, and which files go with it.
func describeJob(cluster *kube.Cluster, job kube.Job) {
	fmt.Fprintf(stderr, "Job %s, in namespace %s of context %s; workers: %d",
		job.Name, cluster.Namespace, report.Printable(cluster.Context), job.Workers)
	if !job.Start.IsZero() {
		fmt.Fprintf(stderr, ", to start in %v", max(0, time.Until(job.Start)).Round(time.Second))
	}
	fmt.Fprintln(stderr)
	for _, file := range job.Files.All {
		fmt.Fprintln(stderr, "  with", report.Printable(file.Path))
	}
}

// showJobProgress calls run, and shows the progress of the job meanwhile. After a Ctrl-C,
// run waits for the workers' last records. A second Ctrl-C ends only that wait.
func showJobProgress(ctx context.Context, cluster *kube.Cluster, job kube.Job, run func(kube.Observer) error) error {
	describeJob(cluster, job)
	bar := newProgress(job.Workers)
	defer bar.close()
	var screen io.Writer = stderr
	if bar != nil {
		screen = bar.screen
	}
	cluster.Notice = func(text string) {
		if _, err := fmt.Fprintln(screen, "warning:", report.Printable(text)); err != nil {
			warn(text) // the bar has ended
		}
	}

	secondInterrupt, stopWatching := onSecondInterrupt()
	defer stopWatching()
	cancelNotice := context.AfterFunc(ctx, func() {
		fmt.Fprintln(screen, "stopping the workers, and waiting for their results; Ctrl-C again not to wait")
	})
	defer cancelNotice()

	return run(kube.Observer{StopWaiting: secondInterrupt, Progress: func(waiting, running, ended int) {
		if ended < job.Workers { // a bar that is full stays on the screen
			bar.show(ended, fmt.Sprintf("%d running, %d yet to start", running, waiting))
		}
	}})
}
