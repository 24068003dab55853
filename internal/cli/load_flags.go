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

// maxDuration is the most that a flag of type duration may be.
const maxDuration = load.MaxDuration

// settingFlags are the flags that every load has. They fill in a [load.Settings].
// Each load declares --duration itself, since its help differs.
type settingFlags struct {
	settings *load.Settings
	require  []string
	process  string
}

// addTo declares the flags. Operations and clients are the words that this load's help
// uses for them, such as "requests" and "connections". To change the default of --warmup
// or --deadline, set its field first.
func (f *settingFlags) addTo(cmd *cobra.Command, s *load.Settings, operations, clients string) {
	f.settings = s
	flags := cmd.Flags()
	flags.Float64Var(&s.Rate, "rate", 0, "start `N` "+operations+" per second in total, and time each from when it was due")
	flags.DurationVar(&s.Ramp, "ramp", 0, "raise the rate from 0 over this time; with no --rate, start the "+clients+" gradually")
	flags.DurationVar(&s.Warmup, "warmup", s.Warmup, "run for this long before measuring")
	flags.DurationVar(&s.Deadline, "deadline", s.Deadline,
		"count the "+operations+" that take longer than this, or fail, as deadline misses")
	flags.StringArrayVar(&f.require, "require", nil,
		"exit 1 unless this `bound` holds, such as 'p99<20ms', 'errors<0.1%' or 'misses=0'")
	setGroup(cmd, rateGroup, "rate", "ramp", "warmup", "deadline", "require")
	f.addServerTo(cmd)
}

// addServerTo adds the flags that name the server's process.
func (f *settingFlags) addServerTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.settings.ServerPID, "pid", 0, "also measure the CPU and memory of the server with this process `id`")
	flags.StringVarP(&f.process, "process", "p", "", "like --pid, but find the server's process by its `name`")
	setGroup(cmd, serverGroup, "pid", "process")
	cmd.MarkFlagsMutuallyExclusive("pid", "process")
	markLocal(cmd, "pid", "process")
}

// check refuses wrong values, parses the requirements and finds the server's process.
func (f *settingFlags) check(cmd *cobra.Command) error {
	s := f.settings
	// The negated form also refuses NaN.
	if s.Rate != 0 && !(s.Rate >= load.MinRate && s.Rate <= load.MaxRate) {
		return usagef("--rate is %g, and should be from 0.001 to 1e9", s.Rate)
	}
	var durationErr error
	if cmd.Flags().Changed("duration") {
		durationErr = checkRange("duration", s.Duration, time.Millisecond, maxDuration)
	}
	err := cmp.Or(
		checkRange("ramp", s.Ramp, 0, maxDuration),
		checkRange("warmup", s.Warmup, 0, maxDuration),
		checkRange("deadline", s.Deadline, 0, maxDuration),
		durationErr,
		checkRange("pid", s.ServerPID, 0, math.MaxInt32),
	)
	if err != nil {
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

// findServer sets ServerPID from --process or --pid. With neither, it takes the id that
// a suite passes in the environment, if there is one.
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
		// On a system where no process can be sampled, the load itself warns of that.
		if _, err := measure.Sample(*pid); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("--pid: %w", err)
		}
	}
	return nil
}
