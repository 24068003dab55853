// Busyhour is telecom signalling for Go, and the lab that measures it.
package main

import (
	"os"

	"github.com/busyhour/busyhour/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
