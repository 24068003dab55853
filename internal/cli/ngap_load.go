package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap"
	"github.com/busyhour/busyhour/internal/workload/ngap/amf"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

const defaultUEs = 1000

type ngapLoadFlags struct {
	pipedFile []byte // the text of --subscribers, if the stand-in cannot read it for itself

	ngap.Load
	networkFlags
	common settingFlags
	runner loadRunner

	flow, hold, scenario   string
	suci, homeKey, routing string
	n3                     string
	printScenario          bool

	hasOwnAMF bool
}

func ngapLoadCommand() *cobra.Command {
	var f ngapLoadFlags
	cmd := &cobra.Command{
		Use:   "load [ADDR]",
		Short: "Play gNBs and their UEs against a 5G core, and time each procedure",
		Long: `Play gNBs and their UEs against a 5G core, and time each procedure.

ADDR is the AMF's HOST[:PORT]. With none, it starts 'busyhour ngap amf'. Each UE
runs the --flow once, or with --duration again and again. Its steps are:
  ` + strings.Join(ngap.StepNames(), ", ") + `

UEs check the core's AUTN and every MAC. Failures are counted by their 3GPP cause.
Keys reach no record, log or manifest. Ctrl-C deregisters the UEs. It exits 1 if a
procedure failed or a --require was not met.`,
		Example: `  busyhour ngap load --ues 10000
  busyhour ngap load --ues 10 --ciphering nea0 --pcap ngap.pcap
  busyhour ngap load --rate 500 --duration 2s --require 'register.p99<100ms'
  busyhour ngap load --print-scenario > mix.yaml
  busyhour ngap load amf.lab --ues 1000000 --on kubernetes --workers 10 --image busyhour --secret sim --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.printScenario {
				_, err := fmt.Fprint(stdout, ngap.ExampleScenario)
				return err
			}
			if err := f.check(cmd, args); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return f.start(ctx, cmd)
		},
	}
	f.addFlags(cmd)
	return cmd
}

func (f *ngapLoadFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.ues, "ues", defaultUEs, "how many subscribers; with --subscribers, by default all")
	flags.StringVar(&f.imsi, "imsi", "", "the first subscriber's `IMSI` (default the first of --plmn, as 001010000000001)")
	flags.StringVar(&f.credentials.SQN, "sqn", "", "the highest sequence number that each SIM has seen, in `hex`; a core that is behind must resynchronise")
	f.addTo(cmd)
	flags.StringVar(&f.suci, "suci", "null", "how UEs conceal their IMSI: `null|a|b`")
	flags.StringVar(&f.homeKey, "home-key", "", "with --suci a or b: the home network's public key, in `hex` (default the stand-in's)")
	flags.Uint8Var(&f.Concealment.KeyID, "home-key-id", 1, "that key's `id`")
	flags.StringVar(&f.routing, "routing-indicator", "0000", "that of the SUCIs: up to four `digits`")

	flags.StringVar(&f.flow, "flow", ngap.DefaultFlow, "the `steps` that each UE takes; hold:30s is a pause")
	flags.StringVar(&f.hold, "hold", "", "how long each UE holds before it deregisters, or at each hold of --flow: a `time`, or a range as 10s..1m")
	flags.StringVar(&f.scenario, "scenario", "", "a YAML `file` with a mix of flows, in place of --flow")
	flags.BoolVar(&f.printScenario, "print-scenario", false, "print a scenario to start your own from")
	flags.IntVar(&f.GNBs, "gnbs", 1, "how many gNBs, each with an association; a shard or a pod has as many of its own")
	flags.Uint32Var(&f.FirstGNB, "gnb-id", 1, "the first gNB's `id`")
	flags.StringVar(&f.n3, "n3", "", "the `address` that gNBs give for user traffic (default that of their association)")
	flags.IntVar(&f.InFlight, "in-flight", 0, "start no UE while `N` are in a procedure (default 100, and with --rate no limit)")
	flags.DurationVar(&f.Duration, "duration", 0, "start flows for this long, and use each subscriber again")
	flags.DurationVar(&f.Timeout, "timeout", 0, "how long to wait for each answer (default the NAS timers, 15s or 16s)")
	flags.IntVar(&f.Retries, "retries", 4, "how often to repeat a request that has no answer")
	flags.StringVar(&f.Pcap, "pcap", "", "write every message to this `file`, for Wireshark")
	f.common.addTo(cmd, &f.Settings, "flows", "UEs")
	f.runner.addTo(cmd, "subscribers")
	markLocal(cmd, "pcap")
	markFiles(cmd, "", "scenario")
	cmd.MarkFlagsMutuallyExclusive("scenario", "flow")
	cmd.MarkFlagsMutuallyExclusive("scenario", "hold")
}

func (f *ngapLoadFlags) check(cmd *cobra.Command, args []string) (err error) {
	err = cmp.Or(
		f.runner.check(cmd, &f.Settings), f.common.check(cmd), f.checkAddr(args), f.checkFlows(cmd), f.checkConcealment(cmd),
		checkBounds(bound[int]{"gnbs", f.GNBs, 1, amf.MaxGNBs}, bound[int]{"in-flight", f.InFlight, 0, math.MaxInt32}, bound[int]{"retries", f.Retries, 0, 1000}),
		checkBounds(bound[time.Duration]{"timeout", f.Timeout, 0, longestWait}),
	)
	if err != nil {
		return err
	}
	if err := f.Check(f.Steps()); err != nil {
		return usageError{err}
	}
	if f.n3 != "" {
		if err := parseFlag(&f.N3, "n3", f.n3, netip.ParseAddr); err != nil {
			return err
		}
	}
	f.Network, err = f.network()
	if err != nil {
		return err
	}
	f.Ciphering, err = f.algorithms()
	if err != nil {
		return err
	}
	if err := f.checkSubscribers(cmd); err != nil {
		return err
	}
	f.Transport, err = f.chooseTransport(f.hasOwnAMF)
	return err
}

func (f *ngapLoadFlags) checkAddr(args []string) error {
	f.hasOwnAMF = len(args) == 0
	switch {
	case f.hasOwnAMF && f.runner.spread.onCluster():
		return usagef("--on kubernetes needs the address of an AMF that the pods can reach")
	case f.hasOwnAMF:
		return nil
	case args[0] == "" || strings.Contains(args[0], "://"):
		return usagef("ADDR is %q, and should be the AMF's HOST or HOST:PORT; leave it out to load 'busyhour ngap amf'", args[0])
	}
	f.Addr = withNGAPPort(args[0])
	return nil
}

func (f *ngapLoadFlags) checkFlows(cmd *cobra.Command) (err error) {
	if cmd.Flags().Changed("scenario") {
		f.Scenario, err = ngap.ReadScenario(f.scenario)
		f.Rate = cmp.Or(f.Rate, f.Scenario.Rate)
		return err
	}
	var holding ngap.Span
	if err := parseFlag(&holding, "hold", cmp.Or(f.hold, "0"), ngap.ParseSpan); err != nil {
		return err
	}
	flow, err := ngap.ParseFlow(f.flow, holding)
	if err != nil {
		return usagef("--flow: %w", err)
	}
	f.Scenario.Flows = []ngap.Flow{flow}
	return nil
}

func (f *ngapLoadFlags) checkConcealment(cmd *cobra.Command) error {
	c := &f.Concealment
	err := cmp.Or(
		parseFlag(&c.Scheme, "suci", f.suci, network.ParseScheme),
		parseFlag(&c.Routing, "routing-indicator", f.routing, nas.ParseRoutingIndicator),
		parseFlag(&c.PublicKey, "home-key", f.homeKey, parseHex),
	)
	switch {
	case err != nil:
		return err
	case c.Scheme == nas.NullScheme && (f.homeKey != "" || cmd.Flags().Changed("home-key-id")):
		return usagef("--home-key and --home-key-id need --suci a or --suci b")
	case c.Scheme != nas.NullScheme && f.homeKey == "":
		standIn, err := security.NewRevealer(c.Scheme, network.TestHomeKey(c.Scheme))
		if err != nil {
			return err
		}
		c.PublicKey = standIn.PublicKey()
	}
	if _, err := security.NewConcealer(f.Network.PLMN, c.Routing, c.Scheme, c.KeyID, c.PublicKey); err != nil {
		return usagef("--home-key: %w", err)
	}
	return nil
}

func (f *ngapLoadFlags) checkSubscribers(cmd *cobra.Command) error {
	onCluster := f.runner.spread.onCluster()
	if onCluster && f.file != "" && distribute.IsOnlyInPods(f.file) {
		// The file cannot be read here, and only its size matters.
		f.Subscribers = network.Placeholders(max(f.ues, f.runner.spread.job.Workers))
		return f.checkForPods(cmd, false)
	}
	file, err := f.subscribers(cmd, f.Network.PLMN)
	if err != nil {
		return err
	}
	f.Subscribers = file.Subscribers
	if f.hasOwnAMF {
		f.pipedFile = file.Piped
	}
	plmn := f.Network.PLMN
	if first := file.At(0).IMSI; !strings.HasPrefix(first.String(), plmn.MCC()+plmn.MNC()) {
		warnAll([]string{fmt.Sprintf("IMSI %v is not of PLMN %v, so its UE is roaming; if it should not be, check --plmn", first, plmn)})
	}
	if onCluster {
		return f.checkForPods(cmd, file.MayHaveKeys)
	}
	return nil
}

// checkForPods refuses keys that would stand in a manifest, or that the pods would silently lack.
func (f *ngapLoadFlags) checkForPods(cmd *cobra.Command, fileMayHaveKeys bool) error {
	if fileMayHaveKeys {
		return usagef("%s has keys, or columns that could hold them, and would travel in a ConfigMap, for all in the namespace to read; "+
			"put the file in a Secret, give --secret NAME, and name it as /secrets/NAME/KEY", f.file)
	}
	var needs load.Needs
	for _, key := range [][2]string{{"key", network.EnvKey}, {"opc", network.EnvOPc}, {"op", network.EnvOP}} {
		flag, variable := key[0], key[1]
		if cmd.Flags().Changed(flag) {
			return usagef("--%s would stand in a manifest, for all in the namespace to read; give --secret with a Secret that has %s", flag, variable)
		}
		if os.Getenv(variable) != "" {
			needs.Variables = append(needs.Variables, variable)
		}
	}
	return distribute.CheckNeeds(f.runner.spread.job, needs)
}

func (f *ngapLoadFlags) start(ctx context.Context, cmd *cobra.Command) error {
	if f.hasOwnAMF {
		server, err := f.launchAMF(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = server.Stop() }() // if it ended early, the load has said so
		f.Addr, f.ServerPID = server.Addr, server.PID()
	}
	f.runner.show.table = report.ListedSteps
	return withTransportHint(f.runner.run(ctx, cmd, f))
}

// launchAMF starts `ngap amf` for the load's network and subscribers. It is a process of its own, so
// that its CPU is not the load's, and in a group of its own, so that it outlasts a Ctrl-C.
func (f *ngapLoadFlags) launchAMF(ctx context.Context) (*trial.Server, error) {
	if f.Transport == link.SCTP {
		if err := link.CheckSCTP(); err != nil {
			return nil, withTransportHint(err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Beside those that are registered, each subscriber may be registering again.
	mostUEs := min(max(amf.DefaultMaxUEs, 2*int64(f.Subscribers.Len())), math.MaxInt32-1)
	command := []string{
		self, "ngap", "amf", "--transport=" + string(f.Transport), fmt.Sprint("--max-ues=", mostUEs),
		"--plmn=" + f.plmn, "--tac=" + f.tac, "--slice=" + f.slice, "--dnn=" + f.dnn,
	}
	var input io.Reader
	switch {
	case f.pipedFile != nil:
		// By a pipe again, so that its keys reach no disk.
		command = append(command, "--subscribers=/dev/stdin")
		input = bytes.NewReader(f.pipedFile)
	case f.file != "":
		command = append(command, "--subscribers="+f.file)
	}
	if f.Scenario.WaitsForPaging() {
		command = append(command, "--provoke=paging")
	}
	// Anyone on the machine can read a command line.
	c := f.credentialsWithEnvironment()
	keys := []string{network.EnvKey + "=" + c.Key, network.EnvOPc + "=" + c.OPc, network.EnvOP + "=" + c.OP}
	return trial.Launch{Command: command, Env: keys, Stdin: input}.Start(ctx)
}

// RunPart is that of the load, with a progress bar.
func (f *ngapLoadFlags) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	part := f.Load
	var bar *progress
	var isShown, hasSaidLeaving bool
	part.Progress = func(p ngap.Progress) {
		if !isShown {
			bar, isShown = newProgress(p.Of), true
		}
		if p.IsLeaving && ctx.Err() != nil && !hasSaidLeaving {
			bar.close()
			bar, hasSaidLeaving = nil, true
			fmt.Fprintf(stderr, "deregistering %d UEs; Ctrl-C again not to wait\n", p.Registered)
		}
		bar.show(min(p.Done, p.Of-1), fmt.Sprintf("%d UEs registered", p.Registered))
	}
	rec, err := part.RunPart(ctx, shard, settings)
	bar.close()
	if f.hasOwnAMF {
		rec.Target = "busyhour ngap amf" // its port differs from one repeat to the next
	}
	return rec, err
}
