package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

// keySources lists the flag and the environment variable of each key.
var keySources = []struct{ flag, variable string }{
	{"key", network.EnvKey},
	{"opc", network.EnvOPc},
	{"op", network.EnvOP},
}

// checkForPods refuses keys that would be written into a manifest. It also refuses
// keys in this machine's environment that the pods would not get.
func (f *ngapLoadFlags) checkForPods(cmd *cobra.Command, fileMayHaveKeys bool) error {
	if fileMayHaveKeys {
		return usagef("%s has keys, or columns that could hold them, and would travel in a ConfigMap, for all in the namespace to read; "+
			"put the file in a Secret, give --secret NAME, and name it as /secrets/NAME/KEY", f.file)
	}
	var needs load.Needs
	for _, key := range keySources {
		flag, variable := key.flag, key.variable
		if cmd.Flags().Changed(flag) {
			return usagef("--%s would appear in a manifest, for all in the namespace to read; give --secret with a Secret that has %s", flag, variable)
		}
		if os.Getenv(variable) != "" {
			needs.Variables = append(needs.Variables, variable)
		}
	}
	return distribute.CheckNeeds(f.runner.parts.job, needs)
}
