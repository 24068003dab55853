package measure

import (
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

func TestShares(t *testing.T) {
	type cores = map[int64]procfs.CPUStat
	full, idle := procfs.CPUStat{User: 9, System: 1}, procfs.CPUStat{Idle: 10}
	for name, c := range map[string]struct {
		after        cores   // counted from zero
		seconds, cpu float64 // of the measurement
		runnable     int
		serverEnded  bool
		other, steal float64
	}{
		"alone":                        {after: cores{0: full, 1: idle}, seconds: 10, cpu: 10},
		"on both cores":                {after: cores{0: full, 1: full}, seconds: 10, cpu: 20},
		"waiting, as under a rate":     {after: cores{0: {User: 0.5, Idle: 9.5}, 1: idle}, seconds: 10, cpu: 10.0 / 18},
		"wall time 18 times CPU time":  {after: cores{0: full, 1: full}, seconds: 10, cpu: 10.0 / 18, other: 0.97},
		"beside one busy program":      {after: cores{0: full, 1: full}, seconds: 10, cpu: 10, other: 0.5},
		"busy cores that are not ours": {after: cores{0: full, 1: idle, 2: full, 3: full}, seconds: 10, cpu: 10},
		"ticks that fell on our work":  {after: cores{0: {User: 8, Idle: 8}, 1: idle}, seconds: 10, cpu: 2},
		"a sandbox that counts none":   {after: cores{0: {}, 1: {}}, seconds: 10, cpu: 1},
		"stolen":                       {after: cores{0: {User: 7, Steal: 3}, 1: idle}, seconds: 10, cpu: 7, steal: 0.3},
		"wake-ups of a light load": {after: cores{0: {User: 0.2, Steal: 0.2, Idle: 9.6}, 1: idle}, seconds: 10, cpu: 0.2,
			steal: 0.02},
		"the server has ended":  {after: cores{0: full, 1: full}, seconds: 10, serverEnded: true},
		"brief, and alone":      {after: cores{0: {User: 0.01}, 1: {Steal: 0.01}}, seconds: 0.004, runnable: 3},
		"brief, and in a queue": {after: cores{0: {}, 1: {}}, seconds: 0.004, runnable: 36, other: 0.9},
	} {
		first := &snapshot{runnable: c.runnable}
		last := &snapshot{
			at: first.at.Add(time.Duration(c.seconds * 1e9)), ours: time.Duration(c.cpu * 1e9),
			cores: c.after, runnable: c.runnable, serverEnded: c.serverEnded,
		}
		got := Conditions{LoadAverage: 20}
		got.setShares([]int{0, 1}, first, last)
		if math.Abs(got.OtherShare-c.other) > 0.01 || math.Abs(got.StealShare-c.steal) > 0.01 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestOurCPUCountsEachProcessOnce(t *testing.T) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		t.Skip(err)
	}
	server := exec.Command("sleep", "60")
	if err := server.Start(); err != nil {
		t.Skip(err)
	}
	counted := map[int]bool{}
	treeCPU(fs, os.Getpid(), counted)
	if again, alive := treeCPU(fs, server.Process.Pid, counted); again != 0 || !alive {
		t.Errorf("a server that is our child adds %v, and is alive: %v", again, alive)
	}

	_ = server.Process.Kill()
	_ = server.Wait()
	used := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	if reaped := reapedCPU(fs, os.Getpid()); reaped < used-time.Microsecond {
		t.Errorf("a child used %v, and all that have ended %v", used, reaped)
	}
}

func TestMeterGivesConditions(t *testing.T) {
	c := Start(0).Stop(1).Conditions
	if c == nil || c.Cores != len(AllowedCores(0)) || slices.Min([]float64{c.OtherShare, c.StealShare, 1 - c.OtherShare}) < 0 {
		t.Errorf("got %+v", c)
	}
}
