package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/amf"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/sctp"
)

// amfFlags are the flags of `ngap amf`.
type amfFlags struct {
	networkFlags
	config  amf.Config
	listen  string
	homeKey string
	provoke []string
}

func amfCommand() *cobra.Command {
	var f amfFlags
	cmd := &cobra.Command{
		Use:   "amf",
		Short: "Serve gNBs and UEs as a stand-in for a 5G core, until interrupted",
		Long: `Serve gNBs and UEs as a stand-in for a 5G core, until interrupted.

It is not a real core. Its authentication and ciphering are real, but it carries no
user traffic and stores nothing. It accepts any IMSI that has the right key, unless
--imsi, --ues or --subscribers limit them. When it stops, it prints its totals.

--provoke makes it do things that a real core does only now and then:
  ` + strings.Join(amf.ProvocationNames()[:8], ", ") + ",\n  " + strings.Join(amf.ProvocationNames()[8:], ", "),
		Example: `  busyhour ngap amf --transport tcp --listen 127.0.0.1:38412 --provoke identity,resync:10 &
  busyhour ngap load 127.0.0.1:38412 --transport tcp`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return f.serve(cmd)
		},
	}
	flags := cmd.Flags()
	addListenFlag(cmd, &f.listen)
	flags.StringVar(&f.imsi, "imsi", "", "accept only --ues subscribers, starting at this `IMSI`")
	flags.IntVar(&f.ues, "ues", defaultUEs, "if this or --imsi is given, accept only `N` subscribers")
	flags.StringVar(&f.credentials.SQN, "sqn", "", "the last sequence number that each subscriber was sent, in `hex`")
	f.addTo(cmd)
	flags.StringVar(&f.homeKey, "home-private-key", "",
		"the private key that deciphers SUCIs, in `hex` (default $"+network.EnvHomeKey+", or else test keys)")
	flags.IntVar(&f.config.MaxUEs, "max-ues", amf.DefaultMaxUEs, "reject a UE for congestion when there are `N` already")
	flags.DurationVar(&f.config.Guard, "guard", amf.DefaultGuard,
		"repeat a request if the UE is silent for this long, up to four times")
	flags.DurationVar(&f.config.UpdateEvery, "t3512", amf.DefaultUpdateEvery, "tell idle UEs to register again this often")
	flags.StringSliceVar(&f.provoke, "provoke", nil, "do this at every chance, or at every Nth: `NAME[:N]`")
	flags.DurationVar(&f.config.ProvokeAfter, "provoke-after", 20*time.Millisecond,
		"how long the AMF waits before it pages, releases, deregisters, resets or hangs up")
	setGroup(cmd, securityGroup, "home-private-key")
	return cmd
}

// check refuses wrong values, and completes f.config.
func (f *amfFlags) check(cmd *cobra.Command) (err error) {
	c := &f.config
	c.Network, err = f.network()
	if err != nil {
		return err
	}
	c.Ciphering, err = f.algorithms()
	if err != nil {
		return err
	}
	c.Provocations, err = amf.ParseProvocations(f.provoke)
	if err != nil {
		return usagef("--provoke: %w", err)
	}
	return cmp.Or(
		checkRange("max-ues", c.MaxUEs, 1, math.MaxInt32-1),
		checkRange("guard", c.Guard, time.Millisecond, maxDuration),
		checkRange("t3512", c.UpdateEvery, 2*time.Second, maxDuration),
		checkRange("provoke-after", c.ProvokeAfter, 0, maxDuration),
		f.readHomeKeys(),
		f.readSubscribers(cmd),
	)
}

// readHomeKeys sets the keys that decipher SUCIs. A key's digits do not say whether it is
// for profile A or B, so it is used for each profile that accepts it.
func (f *amfFlags) readHomeKeys() error {
	var given []byte
	if err := parseFlag(&given, "home-private-key", cmp.Or(f.homeKey, os.Getenv(network.EnvHomeKey)), parseHex); err != nil {
		return err
	}
	f.config.HomeKeys = map[nas.Scheme]*security.Revealer{}
	for _, scheme := range []nas.Scheme{nas.ProfileA, nas.ProfileB} {
		key := given
		if len(key) == 0 {
			key = network.TestHomeKey(scheme)
		}
		if revealer, err := security.NewRevealer(scheme, key); err == nil {
			f.config.HomeKeys[scheme] = revealer
		}
	}
	if len(f.config.HomeKeys) == 0 {
		return usagef("--home-private-key should be 64 hexadecimal digits")
	}
	return nil
}

func (f *amfFlags) readSubscribers(cmd *cobra.Command) error {
	all, err := f.subscribers(cmd, f.config.Network.PLMN)
	if err != nil {
		return err
	}
	f.config.FindSubscriber = all.Finder()
	if !anyGiven(cmd, "imsi", "ues", "subscribers") {
		f.config.FindSubscriber = all.At(0).WithAnyIMSI
	}
	return nil
}

func (f *amfFlags) serve(cmd *cobra.Command) error {
	transport, err := f.chooseTransport(true)
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	l, err := transport.Listen(withPort(f.listen))
	if errors.Is(err, sctp.ErrUnsupported) {
		return withTransportHint(err)
	}
	if err != nil {
		return cannotListen(err)
	}
	if err := printListening(l); err != nil {
		l.Close()
		return err
	}
	f.config.OnError = faultPrinter()
	server := amf.New(f.config)
	server.Serve(ctx, l)
	fmt.Fprintln(stdout, server.Counts())
	return nil
}
