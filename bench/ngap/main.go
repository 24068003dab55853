// Command ngap compares `busyhour ngap load` with gnbsim: the CPU time that each
// takes per registration, and its memory. It then has one process hold a million UEs.
// It needs Linux, two cores and taskset, and builds gnbsim from its published module.
//
//	go run -C bench ./ngap
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/busyhour/busyhour/bench/internal/outside"
	"github.com/busyhour/busyhour/internal/corpus"
)

var (
	only    = flag.String("only", "", "run only speed, or only million")
	rounds  = flag.Int("rounds", 3, "the number of rounds in the speed comparison")
	scale   = flag.Float64("scale", 1, "multiply every number of UEs by `N`")
	program = flag.String("busyhour", "", "the `program` to measure (default one built from this tree)")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() > 0 || *rounds < 1 || *scale <= 0 || !slices.Contains([]string{"", "speed", "million"}, *only) {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "bench-ngap")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := bench{dir: dir, busyhour: filepath.Join(dir, "busyhour"), gnbsim: filepath.Join(dir, "gnbsim")}
	if *program == "" {
		err = build(b.busyhour, ".", "./cmd/busyhour")
	} else {
		b.busyhour, err = filepath.Abs(*program)
	}
	if err != nil {
		return err
	}
	if *only != "million" {
		if err := build(b.gnbsim, "bench/peers/gnbsim", "github.com/omec-project/gnbsim", "CGO_ENABLED=0"); err != nil {
			return err
		}
		if err := b.compareSpeed(); err != nil {
			return err
		}
	}
	if *only != "speed" {
		return b.holdMillion()
	}
	return nil
}

// build builds a package from a module of the repository.
func build(program, module, pkg string, env ...string) error {
	cmd := exec.Command("go", "build", "-o", program, pkg)
	cmd.Dir = filepath.Join(corpus.Repository(), module)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

func scaled(ues int) int { return max(2, int(float64(ues)**scale)) }

func (b bench) compareSpeed() error {
	// Each tool gets enough UEs to make its start a small part of its time.
	tools := []tool{
		b.ours("busyhour", scaled(200_000), "--flow", "register"),
		b.ours("busyhour, one UE at a time", scaled(50_000), "--flow", "register", "--in-flight", "1"),
		b.theirs("gnbsim, all UEs at once", scaled(1000), true),
		b.theirs("gnbsim, one UE at a time", scaled(1000), false),
	}
	results := make([][]result, len(tools))
	for round := range *rounds {
		for i, t := range tools {
			log.Printf("round %d of %d: %s", round+1, *rounds, t.name)
			r, err := b.measure(t)
			if err != nil {
				return err
			}
			results[i] = append(results[i], r)
		}
	}

	table := outside.NewTable("tool\tUEs\tregistrations per CPU-second\tleast\tmost\tours ÷ its\tits µs each\tthe AMF's\tpeak MB\t")
	defer table.Flush()
	perCPUSecond := func(r result) float64 { return float64(r.registrations) / r.tool.CPU.Seconds() }
	_, ours, _ := outside.Spread(results[0], perCPUSecond)
	for i, t := range tools {
		least, median, most := outside.Spread(results[i], perCPUSecond)
		_, amfCPU, _ := outside.Spread(results[i], func(r result) float64 { return r.amf.CPU.Seconds() })
		_, _, peak := outside.Spread(results[i], func(r result) float64 { return float64(r.tool.PeakBytes) })
		fmt.Fprintf(table, "%s\t%d\t%.0f\t%.0f\t%.0f\t%.1f\t%.1f\t%.1f\t%.0f\t\n",
			t.name, t.ues, median, least, most, ours/median, 1e6/median, 1e6*amfCPU/float64(t.ues), peak/1e6)
	}
	return nil
}

// holdMillion has each UE stay registered and connected until the last has registered.
func (b bench) holdMillion() error {
	t := b.ours("busyhour", scaled(1_000_000), "--flow", "register")
	log.Printf("registering %d UEs", t.ues)
	r, err := b.measure(t)
	if err != nil {
		return err
	}
	metrics, err := metricsOf(r.output)
	if err != nil {
		return err
	}
	held := int(metrics["peak_registered"])
	if held != t.ues || r.stillRegistered != t.ues {
		return fmt.Errorf("of %d UEs, the load held %d and the AMF %d", t.ues, held, r.stillRegistered)
	}
	table := outside.NewTable("UEs held\terrors\tCPU seconds\tpeak MB\tbytes per UE\tthe AMF's CPU seconds\tits peak MB\t")
	defer table.Flush()
	fmt.Fprintf(table, "%d\t%.0f\t%.1f\t%d\t%d\t%.1f\t%d\t\n",
		held, metrics["errors"], r.tool.CPU.Seconds(), r.tool.PeakBytes/1e6, r.tool.PeakBytes/int64(held),
		r.amf.CPU.Seconds(), r.amf.PeakBytes/1e6)
	return nil
}
