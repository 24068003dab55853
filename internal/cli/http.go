package cli

import "github.com/spf13/cobra"

func httpCommand() *cobra.Command {
	return parentCommand("http", "Load an HTTP service, or serve one to try the load on",
		"  busyhour http serve --listen 127.0.0.1:8080 &\n  busyhour http load http://127.0.0.1:8080/ --duration 2s",
		httpServeCommand(), httpLoadCommand())
}
