package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

const longestWait = load.MaxDuration

// settingFlags are the flags that set a load.Settings, other than --duration, which each load words for itself.
type settingFlags struct {
	settings *load.Settings
	require  []string
	process  string
}

// addTo takes the load's words for its operations and its clients. A Warmup or Deadline that is set already is that flag's default.
func (f *settingFlags) addTo(cmd *cobra.Command, s *load.Settings, operations, clients string) {
	f.settings = s
	flags := cmd.Flags()
	flags.Float64Var(&s.Rate, "rate", 0, "begin `N` "+operations+" a second in all, and time each from when it was due")
	flags.DurationVar(&s.Ramp, "ramp", 0, "raise the rate from nothing, or else let the "+clients+" join, over this time")
	flags.DurationVar(&s.Warmup, "warmup", s.Warmup, "first load, unmeasured, for this long")
	flags.DurationVar(&s.Deadline, "deadline", s.Deadline, "count the "+operations+" that take longer than this, or fail, as deadline misses")
	flags.StringArrayVar(&f.require, "require", nil, "exit 1 unless this `bound` holds, such as 'p99<20ms', 'errors<0.1%' or 'misses=0'")
	f.addServerTo(cmd)
}

// addServerTo adds the flags that name the server's process.
func (f *settingFlags) addServerTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.settings.ServerPID, "pid", 0, "also measure the CPU and memory of the server with this process `id`")
	flags.StringVarP(&f.process, "process", "p", "", "as --pid, for the process with this `name`")
	cmd.MarkFlagsMutuallyExclusive("pid", "process")
	markLocal(cmd, "pid", "process")
}

// check completes the settings.
func (f *settingFlags) check(cmd *cobra.Command) error {
	s := f.settings
	if s.Rate != 0 && !(s.Rate >= load.MinRate && s.Rate <= load.MaxRate) {
		return usagef("--rate is %g, and should be from 0.001 to 1e9", s.Rate)
	}
	times := []bound[time.Duration]{
		{"ramp", s.Ramp, 0, longestWait}, {"warmup", s.Warmup, 0, longestWait}, {"deadline", s.Deadline, 0, longestWait},
	}
	if cmd.Flags().Changed("duration") {
		times = append(times, bound[time.Duration]{"duration", s.Duration, time.Millisecond, longestWait})
	}
	if err := cmp.Or(checkBounds(times...), checkBounds(bound[int]{"pid", s.ServerPID, 0, math.MaxInt32})); err != nil {
		return err
	}
	for _, text := range f.require {
		required, err := load.ParseRequirement(text)
		if err != nil {
			return usagef("--require %w", err)
		}
		s.Require = append(s.Require, required)
	}
	return f.findServer()
}

func (f *settingFlags) findServer() (err error) {
	pid := &f.settings.ServerPID
	switch {
	case f.process != "":
		*pid, err = measure.FindProcess(f.process)
		if err != nil {
			return errors.New(report.Printable(err.Error()))
		}
	case *pid == 0:
		*pid, _ = strconv.Atoi(os.Getenv(measure.EnvServerPID))
	default:
		// Where no process can be sampled, the meter warns of it.
		if _, err := measure.Sample(*pid); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("--pid: %w", err)
		}
	}
	return nil
}
