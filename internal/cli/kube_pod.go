package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/podwatch"
	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// podFlags name a service in a pod, as --pid names one on this machine.
type podFlags struct {
	name, container string
}

func (f *podFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "pod", "", "watch the memory of the service in the Kubernetes pod of this `name`; --pprof :PORT is then forwarded to it")
	cmd.Flags().StringVar(&f.container, "container", "", "with --pod: its container, by `name` (default the first)")
	addClusterFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("pod", "pid", "process")
}

// open finds the pod, and points profiles at its forwarded port. If none is to be watched, it returns nil.
func (f *podFlags) open(ctx context.Context, cmd *cobra.Command, profiles *profileFlags, load httpload.Load) (*podwatch.Pod, error) {
	if f.name == "" && (cmd.Flags().Changed("pod") || f.container != "") {
		return nil, usagef("--pod needs a name, and --container needs --pod")
	}
	if dryRun, _ := cmd.Flags().GetBool("dry-run"); f.name == "" || dryRun {
		return nil, checkClusterFlags(cmd)
	}
	cluster, err := findCluster(ctx, cmd)
	if err != nil {
		return nil, err
	}
	pod, err := podwatch.Open(ctx, cluster, f.name, f.container, profiles.pprof != "")
	if err != nil || profiles.pprof == "" {
		return pod, err
	}
	if err := findPprof(ctx, pod, profiles, load); err != nil {
		pod.Close()
		return nil, err
	}
	return pod, nil
}

func findPprof(ctx context.Context, pod *podwatch.Pod, profiles *profileFlags, load httpload.Load) error {
	inPod, err := profile.Locate(profiles.pprof)
	if err != nil {
		return usagef("--pprof %w", err)
	}
	here, err := pod.LocalURL(ctx, *inPod)
	if err != nil {
		return err
	}
	profiles.pprof = here.String()
	pod.Pprof, err = profiles.endpoint(load)
	if err != nil {
		return err
	}
	if err := pod.Pprof.Check(ctx); err != nil {
		return noPprof(err)
	}
	return nil
}
