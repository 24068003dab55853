package measure

import (
	"runtime"
	"runtime/debug"
	"strings"
)

// MachineKeys are the keys of Env that describe the machine, not the software.
var MachineKeys = []string{"cpu", "cores", "memory_bytes", "arch", "os", "kernel"}

// UsableMemory returns the bytes that this process and its children may take
// between them: the machine's, or their cgroup's limit. It is 0 if that is not known.
func UsableMemory() float64 {
	machine, _ := Env()["memory_bytes"].(float64)
	return ownLimits().intersect(Limits{MemoryBytes: machine}).MemoryBytes
}

// Env describes this machine and this build. Results are made to be sent on, so
// it holds no host name and no environment variable.
func Env() map[string]any {
	env := map[string]any{
		"os":    runtime.GOOS,
		"arch":  runtime.GOARCH,
		"cores": float64(runtime.NumCPU()), // as JSON reads it back
		"go":    strings.TrimPrefix(runtime.Version(), "go"),
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		env["busyhour"] = build.Main.Version
	}
	describeSystem(env)
	return env
}
