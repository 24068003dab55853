package trial

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

// A placement gives the cores of a trial's processes. Nil means unconfined.
type placement struct{ server, command []int }

// placeOn chooses the cores of a trial. It keeps the server and the command apart if there are
// enough: the server takes the first cores, and the command the last. A process that asks for
// no number gets those that the other leaves.
func placeOn(allowed []int, t suite.Trial) (placement, error) {
	server := 0
	if t.Server != nil {
		server, _ = strconv.Atoi(t.Server.With(t.Params).Cores)
	}
	command, _ := strconv.Atoi(t.Command.With(t.Params).Cores)

	need := max(server, command)
	have := len(allowed)
	switch {
	case need == 0:
		return placement{}, nil
	case have == 0:
		return placement{}, errors.New("confining a process to cores needs Linux; remove cores from the suite to run it here")
	case need > have:
		return placement{}, fmt.Errorf("it needs %d cores and this machine offers %d; run it on a larger one", need, have)
	case need == have: // nothing is left over, so the other process shares them all
		server, command = cmp.Or(server, have), cmp.Or(command, have)
	default:
		server, command = cmp.Or(server, have-command), cmp.Or(command, have-server)
	}
	return placement{allowed[:server], allowed[len(allowed)-command:]}, nil
}

const (
	// SharedWarning is for a load and a server that had the same cores.
	SharedWarning = "The load generator shared its cores with the server, so times and latencies " +
		"include their contention. The server's CPU time is the figure least affected."
	bottleneckWarning = "The load generator was the bottleneck: it had no CPU to spare, and used more " +
		"than the server. The server could go faster than the times show."
)

// warnings returns a warning for each way that the load generator may have affected a result.
func (p placement) warnings(m measure.Metrics) []string {
	var warnings []string
	generator, server := m[measure.CPUSeconds], m[measure.ServerCPU]

	busy := generator // CPU time on the generator's cores
	if p.server == nil || slices.Contains(p.server, p.command[0]) {
		warnings = append(warnings, SharedWarning)
		busy += server
	}

	const saturated = 0.85
	cores := cmp.Or(len(p.command), runtime.NumCPU())
	if server > 0 && generator > server && busy > saturated*m[measure.Seconds]*float64(cores) {
		warnings = append(warnings, bottleneckWarning)
	}
	return warnings
}
