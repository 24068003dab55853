package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of busyhour, and of the Go that built it",
		Long: `Print the version of busyhour, and of the Go that built it.

The go command records the version when it builds. It is a tag, or a pseudo-version that
names the commit. It is (devel) if none was recorded, as with go run.`,
		Example: "  busyhour version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(stdout, version())
			return err
		},
	}
}

func version() string {
	var stamped string
	if build, ok := debug.ReadBuildInfo(); ok {
		stamped = build.Main.Version
	}
	return fmt.Sprintf("busyhour %s %s %s/%s", cmp.Or(stamped, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
