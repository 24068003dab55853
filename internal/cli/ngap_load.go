package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap"
	"github.com/busyhour/busyhour/internal/workload/ngap/amf"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

const defaultUEs = 1000

// ngapLoadFlags are the flags of `ngap load`.
type ngapLoadFlags struct {
	ngap.Load
	networkFlags
	common settingFlags
	runner loadRunner

	flow, hold, scenario   string
	suci, homeKey, routing string
	n3                     string
	printScenario          bool

	hasOwnAMF bool   // no address was given, so the command starts `ngap amf`
	pipedFile []byte // the text of --subscribers if that was a pipe, which the stand-in cannot read again
}

func ngapLoadCommand() *cobra.Command {
	var f ngapLoadFlags
	cmd := &cobra.Command{
		Use:   "load [ADDR]",
		Short: "Play gNBs and their UEs against a 5G core, and time each procedure",
		Long: `Play gNBs and their UEs against a 5G core, and time each procedure.

ADDR is the AMF's HOST[:PORT]. With no ADDR, it starts 'busyhour ngap amf'. Each UE
runs the --flow once. With --duration, it runs it again and again. A flow's steps are:
  ` + strings.Join(ngap.StepNames(), ", ") + `

The UEs check the core's AUTN and every MAC. Failures are counted by their 3GPP cause.
Keys are never written to a result, a log or a manifest. On Ctrl-C, the UEs deregister.
It exits 1 if a procedure failed or a --require was not met.`,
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
	flags.IntVar(&f.ues, "ues", defaultUEs, "the number of subscribers; a --subscribers file is used whole unless this is given")
	flags.StringVar(&f.imsi, "imsi", "", "the first subscriber's `IMSI` (default number 1 of --plmn, such as 001010000000001)")
	flags.StringVar(&f.credentials.SQN, "sqn", "",
		"the highest sequence number that each SIM has seen, in `hex`; a core that is behind must resynchronise")
	f.addTo(cmd)
	flags.StringVar(&f.suci, "suci", "null", "how UEs conceal their IMSI: `null|a|b`")
	flags.StringVar(&f.homeKey, "home-key", "",
		"with --suci a or b: the home network's public key, in `hex` (default the stand-in's)")
	flags.Uint8Var(&f.Concealment.KeyID, "home-key-id", 1, "the `id` of --home-key")
	flags.StringVar(&f.routing, "routing-indicator", "0000", "the routing indicator in each SUCI: up to four `digits`")

	flags.StringVar(&f.flow, "flow", ngap.DefaultFlow, "the `steps` that each UE takes; hold:30s is a pause")
	flags.StringVar(&f.hold, "hold", "",
		"how long a UE pauses at each hold in --flow, or else before it deregisters: a `time`, or a range such as 10s..1m")
	flags.StringVar(&f.scenario, "scenario", "", "a YAML `file` with a mix of flows, in place of --flow")
	flags.BoolVar(&f.printScenario, "print-scenario", false, "print an example scenario, as a starting point for your own")
	flags.IntVar(&f.GNBs, "gnbs", 1, "the number of gNBs, each with its own association; every shard or pod has this many")
	flags.Uint32Var(&f.FirstGNB, "gnb-id", 1, "the first gNB's `id`")
	flags.StringVar(&f.n3, "n3", "", "the `address` that gNBs give for user traffic (default that of their association)")
	flags.IntVar(&f.InFlight, "in-flight", 0,
		"start no more UEs while `N` are in a procedure (default 100, or no limit with --rate)")
	flags.DurationVar(&f.Duration, "duration", 0, "keep starting flows for this long, reusing the subscribers")
	flags.DurationVar(&f.Timeout, "timeout", 0, "how long to wait for each answer (default the NAS timers, 15s or 16s)")
	flags.IntVar(&f.Retries, "retries", 4, "how many times to repeat a request that gets no answer")
	flags.StringVar(&f.Pcap, "pcap", "", "write every message to this `file`, for Wireshark")
	f.common.addTo(cmd, &f.Settings, "flows", "UEs")
	f.runner.addTo(cmd, "subscribers")
	setGroup(cmd, flowGroup, "flow", "hold", "scenario", "print-scenario")
	setGroup(cmd, networkGroup, "gnbs", "gnb-id", "n3")
	setGroup(cmd, securityGroup, "suci", "home-key", "home-key-id", "routing-indicator")
	setGroup(cmd, outputGroup, "pcap")
	markLocal(cmd, "pcap")
	markFiles(cmd, "", "scenario")
	cmd.MarkFlagsMutuallyExclusive("scenario", "flow")
	cmd.MarkFlagsMutuallyExclusive("scenario", "hold")
}

// check refuses wrong values, reads the files that the flags name, and completes f.Load.
func (f *ngapLoadFlags) check(cmd *cobra.Command, args []string) (err error) {
	err = cmp.Or(
		f.runner.check(cmd, &f.Settings),
		f.common.check(cmd),
		f.checkAddr(args),
		f.checkFlows(cmd),
		f.checkConcealment(cmd),
		checkRange("gnbs", f.GNBs, 1, amf.MaxGNBs),
		checkRange("in-flight", f.InFlight, 0, math.MaxInt32),
		checkRange("retries", f.Retries, 0, 1000),
		checkRange("timeout", f.Timeout, 0, maxDuration),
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
	case f.hasOwnAMF && f.runner.parts.onCluster():
		return usagef("--on kubernetes needs the address of an AMF that the pods can reach")
	case f.hasOwnAMF:
		return nil
	case args[0] == "" || strings.Contains(args[0], "://"):
		return usagef("ADDR is %q, and should be the AMF's HOST or HOST:PORT; leave it out to load 'busyhour ngap amf'", args[0])
	}
	f.Addr = withNGAPPort(args[0])
	return nil
}

// checkFlows sets the scenario: the one in --scenario, or else one with only the flow of --flow.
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

// checkConcealment sets how the UEs conceal their IMSI, and checks that the key suits the scheme.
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
	onCluster := f.runner.parts.onCluster()
	if onCluster && f.file != "" && distribute.IsOnlyInPods(f.file) {
		// The file cannot be read here, and only its size matters.
		f.Subscribers = network.Placeholders(max(f.ues, f.runner.parts.job.Workers))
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
		warn(fmt.Sprintf("IMSI %v is not of PLMN %v, so its UE is roaming; if it should not be, check --plmn", first, plmn))
	}
	if onCluster {
		return f.checkForPods(cmd, file.MayHaveKeys)
	}
	return nil
}

// start starts the stand-in AMF if no address was given, and runs the load.
func (f *ngapLoadFlags) start(ctx context.Context, cmd *cobra.Command) error {
	if f.hasOwnAMF {
		server, err := f.launchAMF(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = server.Stop() }() // if it ended early, the load has said so
		f.Addr = server.Addr
		f.ServerPID = server.PID()
	}
	f.runner.result.table = report.ListedSteps
	return withTransportHint(f.runner.run(ctx, cmd, f))
}

// RunPart runs the load on this machine. It wraps [ngap.Load.RunPart], and adds a progress bar.
func (f *ngapLoadFlags) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	part := f.Load
	var bar *progress
	var isShown, hasSaidLeaving bool
	part.Progress = func(p ngap.Progress) {
		if !isShown {
			bar = newProgress(p.Of)
			isShown = true
		}
		if p.IsLeaving && ctx.Err() != nil && !hasSaidLeaving {
			bar.close()
			bar = nil
			hasSaidLeaving = true
			fmt.Fprintf(stderr, "deregistering %d UEs; Ctrl-C again not to wait\n", p.Registered)
		}
		// A full bar would stay on the screen, so it stops one short.
		bar.show(min(p.Done, p.Of-1), fmt.Sprintf("%d UEs registered", p.Registered))
	}
	rec, err := part.RunPart(ctx, shard, settings)
	bar.close()
	if f.hasOwnAMF {
		rec.Target = "busyhour ngap amf" // its port differs from one repeat to the next
	}
	return rec, err
}
