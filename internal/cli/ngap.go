package cli

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/sctp"
)

func ngapCommand() *cobra.Command {
	return parentCommand("ngap", "Load a 5G core: gNBs with their UEs, and a stand-in AMF",
		"  busyhour ngap load --ues 10000\n  busyhour ngap amf --transport tcp --listen 127.0.0.1:38412 &\n"+
			"  busyhour ngap load 127.0.0.1:38412 --transport tcp --rate 500 --duration 2s",
		ngapLoadCommand(), amfCommand())
}

// networkFlags are the flags of both `ngap load` and `ngap amf`. The two must agree on their values.
type networkFlags struct {
	plmn, tac, slice, dnn string
	transport             string
	ciphering             []string

	imsi, file  string
	ues         int
	credentials network.Credentials
}

// addTo declares the flags. The caller must have declared --ues, --imsi and --sqn, since their help differs.
func (f *networkFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.transport, "transport", "",
		"the transport, `sctp|tcp`; a real core needs sctp (default sctp, or tcp for the stand-in if the kernel has no SCTP)")
	flags.StringVar(&f.plmn, "plmn", "001-01", "the network's `MCC-MNC`")
	flags.StringVar(&f.tac, "tac", "1", "the tracking area `code`, in decimal, or in hexadecimal after 0x")
	flags.StringVar(&f.slice, "slice", "1", "the slice, as `SST[-SD]`, such as 1-010203")
	flags.StringVar(&f.dnn, "dnn", "internet", "the data network's `name`")
	flags.StringSliceVar(&f.ciphering, "ciphering", []string{"nea2", "nea0"},
		"the `algorithms` allowed for ciphering NAS; nea0 leaves it readable")
	flags.StringVar(&f.file, "subscribers", "", "a CSV `file` with the column imsi, and optionally key, opc, op and sqn")
	flags.StringVar(&f.credentials.Key, "key", "",
		"the subscribers' K, in `hex` (default $"+network.EnvKey+", or else a test key)")
	flags.StringVar(&f.credentials.OPc, "opc", "",
		"the subscribers' OPc, in `hex` (default $"+network.EnvOPc+", or else a test key)")
	flags.StringVar(&f.credentials.OP, "op", "", "in place of --opc, the operator's OP, in `hex` (default $"+network.EnvOP+")")
	cmd.MarkFlagsMutuallyExclusive("opc", "op")
	cmd.MarkFlagsMutuallyExclusive("imsi", "subscribers")
	setGroup(cmd, networkGroup, "transport", "plmn", "tac", "slice", "dnn")
	setGroup(cmd, subscriberGroup, "ues", "imsi", "subscribers", "key", "opc", "op", "sqn")
	setGroup(cmd, securityGroup, "ciphering")
	markSecret(cmd, "key", "opc", "op")
	markFiles(cmd, "", "subscribers")
}

func (f *networkFlags) network() (n network.Network, err error) {
	err = cmp.Or(
		parseFlag(&n.PLMN, "plmn", f.plmn, telecom.ParsePLMN),
		parseFlag(&n.TAC, "tac", f.tac, network.ParseTAC),
		parseFlag(&n.Slice, "slice", f.slice, network.ParseSlice),
		parseFlag(&n.DNN, "dnn", f.dnn, nas.ParseDNN),
	)
	return n, err
}

func (f *networkFlags) algorithms() ([]nas.Ciphering, error) {
	if len(f.ciphering) == 0 {
		return nil, usagef("--ciphering should be nea2, nea0 or both")
	}
	algorithms := make([]nas.Ciphering, len(f.ciphering))
	for i, name := range f.ciphering {
		if err := parseFlag(&algorithms[i], "ciphering", name, network.ParseCiphering); err != nil {
			return nil, err
		}
	}
	return algorithms, nil
}

// chooseTransport returns the transport that --transport names. The default is SCTP,
// but the stand-in AMF falls back to TCP, and says so, if the kernel has no SCTP.
func (f *networkFlags) chooseTransport(isStandIn bool) (t link.Transport, err error) {
	switch {
	case f.transport != "":
		err = parseFlag(&t, "transport", f.transport, link.ParseTransport)
		return t, err
	case isStandIn && link.CheckSCTP() != nil:
		fmt.Fprintln(stderr, "this kernel has no SCTP, so NGAP goes over TCP, with a two-octet length before each message")
		return link.TCP, nil
	}
	return link.SCTP, nil
}

// withTransportHint adds a way out to the error of a kernel that has no SCTP.
func withTransportHint(err error) error {
	if errors.Is(err, sctp.ErrUnsupported) {
		return fmt.Errorf("%w; the stand-in AMF also works with --transport tcp", err)
	}
	return err
}

// credentialsWithEnvironment returns the keys from the flags. A key that was not given
// is taken from the environment.
func (f *networkFlags) credentialsWithEnvironment() network.Credentials {
	c := f.credentials
	c.Key = cmp.Or(c.Key, os.Getenv(network.EnvKey))
	if c.OPc == "" && c.OP == "" {
		c.OPc = os.Getenv(network.EnvOPc)
		c.OP = os.Getenv(network.EnvOP)
	}
	return c
}

// firstSubscriber returns the subscriber that the flags describe.
func (f *networkFlags) firstSubscriber(plmn telecom.PLMN) (network.Subscriber, error) {
	s, err := f.credentialsWithEnvironment().Subscriber()
	if err != nil {
		return s, usagef("--%w, as a flag or from the environment", err)
	}

	// By default the first IMSI is number 1 of the network.
	const digits = 15
	home := plmn.MCC() + plmn.MNC()
	first := fmt.Sprintf("%s%0*d", home, digits-len(home), 1)
	err = parseFlag(&s.IMSI, "imsi", cmp.Or(f.imsi, first), network.ParseIMSI)
	return s, err
}

// subscribers returns the subscribers in --subscribers, or else --ues of them from --imsi on.
// A file is used whole unless --ues was given.
func (f *networkFlags) subscribers(cmd *cobra.Command, plmn telecom.PLMN) (network.File, error) {
	first, err := f.firstSubscriber(plmn)
	if err != nil {
		return network.File{}, err
	}
	if err := checkRange("ues", f.ues, 1, math.MaxInt32); err != nil {
		return network.File{}, err
	}
	if !cmd.Flags().Changed("subscribers") {
		all, err := network.Range(first, f.ues)
		if err != nil {
			return network.File{}, usageError{err}
		}
		return network.File{Subscribers: all}, nil
	}
	file, err := network.ReadFile(f.file, f.credentialsWithEnvironment())
	if err != nil {
		return file, err
	}
	warnAll(file.Warnings)
	if cmd.Flags().Changed("ues") {
		if f.ues > file.Len() {
			return file, usagef("--ues is %d, and %s has only %d subscribers", f.ues, f.file, file.Len())
		}
		file.Subscribers = file.Part(0, f.ues)
	}
	return file, nil
}

// parseHex parses a key. Its error does not quote the text, which is a secret.
func parseHex(text string) ([]byte, error) {
	b, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(text), "0x"))
	if err != nil {
		return nil, errors.New("it should be pairs of hexadecimal digits")
	}
	return b, nil
}

// withNGAPPort adds NGAP's standard port to an address that is only a host.
func withNGAPPort(addr string) string {
	if _, _, err := net.SplitHostPort(addr); err == nil || strings.Contains(addr, "]:") {
		return addr
	}
	return net.JoinHostPort(strings.Trim(addr, "[]"), link.Port)
}
