// H248 measures calls per CPU-second of megaco/endpoint, beside Erlang/OTP's megaco:
//
//	go run -C bench ./h248
//
// Each stack plays both ends of internal/callflow, as two processes with one thread of
// execution each, over UDP on loopback. The CPU time is that of both, the kernel's included,
// from after a warm-up. It needs Linux, and Debian's erlang-megaco.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime/pprof"
	"time"

	"github.com/prometheus/procfs"

	"github.com/busyhour/busyhour/bench/internal/outside"
	"github.com/busyhour/busyhour/internal/callflow"
)

var (
	rounds  = flag.Int("rounds", 5, "take `N` samples of each, in turns")
	calls   = flag.Int("calls", 20_000, "make `N` calls in a sample")
	callers = flag.Int("callers", 50, "have `N` calls under way at once")
	profile = flag.String("cpuprofile", "", "write profiles of our ends to `PREFIX`.gateway and PREFIX.controller")
	play    = flag.Bool("play", false, "play one end, with the settings that follow; the benchmark starts itself with this")
)

// A stack is one row of the table.
type stack struct {
	name             string
	isOTP            bool
	encoding, tuning string
}

var stacks = []stack{
	{"busyhour", false, "text", "default"},
	{"OTP", true, "text", "default"},
	{"OTP, `serialize`", true, "text", "serial"},
	{"OTP, `serialize` and flex scanner", true, "flex", "serial"},
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	run := compare
	if *play {
		run = playOneEnd
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func playOneEnd() error {
	s := callflow.Settings{Role: flag.Arg(0), Network: flag.Arg(1), Encoding: flag.Arg(2), Tuning: flag.Arg(3), Port: flag.Arg(4)}
	if *profile != "" {
		file, err := os.Create(*profile + "." + s.Role)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return callflow.Play(s, os.Stdin, os.Stdout)
}

func compare() error {
	if flag.NArg() > 0 || *rounds < 1 || *callers < 1 || *calls < *callers {
		return errors.New("give only flags: -rounds and -callers of 1 or more, and no fewer -calls than -callers")
	}
	dir, err := os.MkdirTemp("", "h248")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := callflow.BuildOTP(dir); err != nil {
		return err
	}
	rates := make([][]float64, len(stacks))
	for range *rounds {
		for i, s := range stacks {
			rate, err := s.sample(dir)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			rates[i] = append(rates[i], rate)
		}
	}
	fmt.Println("| Stack | Calls per CPU-second | Least to most | busyhour ÷ this |\n| --- | ---: | ---: | ---: |")
	for i, s := range stacks {
		ratios := make([]float64, *rounds)
		for round := range ratios {
			ratios[round] = rates[0][round] / rates[i][round]
		}
		itself := func(figure float64) float64 { return figure }
		least, median, most := outside.Spread(rates[i], itself)
		_, ratio, _ := outside.Spread(ratios, itself)
		fmt.Printf("| %s | %.0f | %.0f to %.0f | %.1f |\n", s.name, median, least, most, ratio)
	}
	return nil
}

func (s stack) command(ctx context.Context, dir, role, port string) *exec.Cmd {
	settings := callflow.Settings{Role: role, Network: "udp", Encoding: s.encoding, Tuning: s.tuning, Port: port}
	if s.isOTP {
		return callflow.OTP(ctx, dir, settings)
	}
	cmd := exec.CommandContext(ctx, "/proc/self/exe", append([]string{"-play", "-cpuprofile=" + *profile}, settings.Args()...)...)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=100", "GOMEMLIMIT=off")
	return cmd
}

// sample starts both ends, and returns their calls per CPU-second.
func (s stack) sample(dir string) (float64, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	controllerCmd := s.command(ctx, dir, "controller", "0")
	controller, err := callflow.Start(controllerCmd)
	if err != nil {
		return 0, err
	}
	defer controller.Stop()
	gatewayCmd := s.command(ctx, dir, "gateway", controller.Greeting)
	gateway, err := callflow.Start(gatewayCmd)
	if err != nil {
		return 0, err
	}
	defer gateway.Stop()

	measured := *calls / *callers
	warmUp := measured/10 + 1
	var used []float64
	for _, each := range []int{warmUp, measured} {
		if err := controller.Expect(fmt.Sprint("call ", *callers, each), "0 failed"); err != nil {
			return 0, err
		}
		seconds, err := cpuSeconds(controllerCmd, gatewayCmd)
		if err != nil {
			return 0, err
		}
		used = append(used, seconds)
	}
	err = gateway.Expect("contexts", fmt.Sprint(*callers*(warmUp+measured), " created, 0 left"))
	return float64(*callers*measured) / (used[1] - used[0]), err
}

func cpuSeconds(cmds ...*exec.Cmd) (float64, error) {
	seconds := 0.0
	for _, cmd := range cmds {
		process, err := procfs.NewProc(cmd.Process.Pid)
		if err != nil {
			return 0, err
		}
		stat, err := process.Stat()
		if err != nil {
			return 0, err
		}
		seconds += stat.CPUTime()
	}
	return seconds, nil
}
