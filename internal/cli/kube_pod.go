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
	cmd.Flags().StringVar(&f.name, "pod", "",
		"measure the memory of the service in the pod with this `name`, and forward --pprof :PORT to it")
	cmd.Flags().StringVar(&f.container, "container", "",
		"with --pod: the `name` of the service's container (default the one that kubectl chooses)")
	setGroup(cmd, serverGroup, "pod", "container")
	addClusterFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("pod", "pid", "process")
}

// open finds the pod. With --pprof it also forwards that port, and points profiles at it.
// It returns nil if there is no pod to watch.
func (f *podFlags) open(ctx context.Context, cmd *cobra.Command, profiles *profileFlags, load httpload.Load) (*podwatch.Pod, error) {
	if f.name == "" && (cmd.Flags().Changed("pod") || f.container != "") {
		return nil, usagef("--pod needs a name, and --container needs --pod")
	}
	dryRun, _ := cmd.Flags().GetBool("dry-run") // false for a command that lacks the flag
	if f.name == "" || dryRun {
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

// findPprof forwards a local port to the pod's pprof, and checks that it answers.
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
