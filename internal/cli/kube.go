package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/report"
)

// prepare finds the cluster for a plan. For a dry run it prints the manifests instead.
func (f *spreadFlags) prepare(ctx context.Context, cmd *cobra.Command, plan *distribute.Plan) (*kube.Cluster, error) {
	warnAll(plan.Warnings)
	if f.dryRun {
		_, err := fmt.Fprint(stdout, plan.Job.Manifests())
		return nil, err
	}
	return findCluster(ctx, cmd)
}

// addClusterFlags adds those that --on and --pod have in common.
func addClusterFlags(cmd *cobra.Command) {
	if cmd.Flag("context") == nil {
		cmd.Flags().String("context", "", "the kubectl context, by `name` (default the current one)")
		cmd.Flags().String("namespace", "", "the Kubernetes namespace, by `name` (default the context's)")
	}
}

func checkClusterFlags(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if (flags.Changed("context") || flags.Changed("namespace")) && !flags.Changed("on") && !flags.Changed("pod") {
		return usagef("--context and --namespace are for --on kubernetes, or for --pod")
	}
	return nil
}

func findCluster(ctx context.Context, cmd *cobra.Command) (*kube.Cluster, error) {
	return kube.Find(ctx, cmd.Flag("context").Value.String(), cmd.Flag("namespace").Value.String(), func(text string) { warnAll([]string{text}) })
}

// showJobProgress keeps the user informed while the job runs. After a Ctrl-C the workers'
// last records are waited for, and a second one ends only that wait.
func showJobProgress(ctx context.Context, cluster *kube.Cluster, job kube.Job, run func(kube.Observer) error) error {
	fmt.Fprintf(stderr, "Job %s, in namespace %s of context %s; workers: %d", job.Name, cluster.Namespace, report.Printable(cluster.Context), job.Workers)
	if !job.Start.IsZero() {
		fmt.Fprintf(stderr, ", to start in %v", max(0, time.Until(job.Start)).Round(time.Second))
	}
	fmt.Fprintln(stderr)
	for _, file := range job.Files.All {
		fmt.Fprintln(stderr, "  with", report.Printable(file.Path))
	}

	bar := newProgress(job.Workers)
	defer bar.close()
	var screen io.Writer = stderr
	if bar != nil {
		screen = bar.screen
	}
	cluster.Notice = func(text string) {
		if _, err := fmt.Fprintln(screen, "warning:", report.Printable(text)); err != nil {
			warnAll([]string{text}) // the bar has ended
		}
	}

	signals, hurry, done := make(chan os.Signal, 2), make(chan struct{}), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer close(done)
	listener.Go(func() {
		defer signal.Stop(signals)
		for range 2 {
			select {
			case <-signals:
			case <-done:
				return
			}
		}
		close(hurry)
	})
	defer context.AfterFunc(ctx, func() {
		fmt.Fprintln(screen, "stopping the workers, and waiting for their results; Ctrl-C again not to wait")
	})()

	return run(kube.Observer{StopWaiting: hurry, Progress: func(waiting, running, ended int) {
		if ended < job.Workers { // a bar that is full stays on the screen
			bar.show(ended, fmt.Sprintf("%d running, %d yet to start", running, waiting))
		}
	}})
}
