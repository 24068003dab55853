package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/bench/internal/peer"
)

// A codec is one of the contenders. It is a program that speaks the protocol of package peer.
type codec struct {
	name    string
	ours    bool // if it refuses a message, that is an error; a rival's message is only left out
	ops     []peer.Operation
	command command
}

// A command says how to start a codec.
type command struct {
	args, env []string
	dir       string
	anyCore   bool // do not pin it to one core
}

// Our two engines.
const (
	generated   = "generated"
	interpreted = "dynamic"
)

var generatedOps = []peer.Operation{peer.Decode, peer.Arena, peer.Encode, peer.EncodeNew}

func generatedCodec(path string, rule asn1.Rule) *codec {
	return &codec{name: generated, ours: true, ops: generatedOps, command: command{args: []string{path, rule.String()}}}
}

func buildDynamic() (string, error) { return goBuild(interpreted, nil, "./peers/dynamic") }

func dynamicCodec(path string, rule asn1.Rule, spec string) *codec {
	ops := []peer.Operation{peer.Decode, peer.Arena, peer.Encode}
	return &codec{name: interpreted, ours: true, ops: ops, command: command{args: []string{path, rule.String(), spec}}}
}

// A rival is someone else's codec, with the function that builds it for a protocol.
type rival struct {
	name, title string
	build       func(protocol) (command, error)
}

var (
	otp             = rival{"otp", "OTP", buildOTP}
	otpTuned        = rival{"otp-tuned", "OTP, tuned", buildTunedOTP}
	free5gc         = rival{"free5gc", "free5gc", goPeer("free5gc")}
	oxirush         = rival{"oxirush", "oxirush-ngap, in Rust", buildOxirush}
	standardLibrary = rival{"stdlib", "`encoding/asn1`", goPeer("stdlib")}
	pycrate         = rival{"pycrate", "pycrate", buildPycrate}
	asn1c           = rival{"asn1c", "asn1c, in C", buildPlainC}
	asn1cThroughCgo = rival{"cgo", "asn1c, through cgo", buildCgo}

	codecNames = []string{
		interpreted, releasedGenerated,
		otp.name, otpTuned.name, free5gc.name, oxirush.name, standardLibrary.name, pycrate.name, asn1c.name, asn1cThroughCgo.name,
	}
)

// goPeer returns the build function of a rival that is a Go program in the folder peers.
func goPeer(name string) func(protocol) (command, error) {
	return func(protocol) (command, error) {
		path, err := goBuild(name, nil, "./peers/"+name)
		return command{args: []string{path}}, err
	}
}

// buildOTP compiles the specification with OTP's asn1ct. That is slow, so the result is cached.
func buildOTP(p protocol) (command, error) {
	// This prints the version, and exits 1 if the ASN.1 compiler is not installed.
	const probe = `io:put_chars(erlang:system_info(version)), halt(length([absent || code:which(asn1ct) =:= non_existing])).`
	version, err := versionOf("install Erlang (Debian: erlang-base erlang-asn1)", "erl", "-noshell", "-eval", probe)
	if err != nil {
		return command{}, err
	}
	bin := inGenerated("bin")
	if err := runIn(bin, nil, "erlc", inBench("peers", "otp_peer.erl")); err != nil {
		return command{}, err
	}
	sources, err := p.sources()
	if err != nil {
		return command{}, err
	}
	// One scheduler, which must not spin while the others are being timed.
	erl := []string{"erl", "-noshell", "+S", "1", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none"}
	erl = slices.Concat(erl, []string{"-pa", bin, "-run", "otp_peer"})
	rule := map[asn1.Rule]string{asn1.APER: "per", asn1.UPER: "uper", asn1.BER: "ber"}[p.rule]
	dir, err := cached("otp-"+p.spec(), version+rule, sources, func(dir string) error {
		return runIn(dir, nil, slices.Concat(erl, []string{"compile", rule, p.folder()})...)
	})
	return command{args: append(erl, "serve"), dir: dir}, err
}

// buildTunedOTP starts the Erlang process with a heap of 230 kB. Someone who tunes a node
// does that for the few processes that decode all day. A tenth of this size is about as
// fast, and ten times this size is slower.
func buildTunedOTP(p protocol) (command, error) {
	c, err := buildOTP(p)
	c.args = append(c.args, "+hms", "28690")
	return c, err
}

func buildPycrate(p protocol) (command, error) {
	version, err := versionOf("install it with pip install pycrate==0.8.1",
		"python3", "-c", "import importlib.metadata as m; print(m.version('pycrate'))")
	if err != nil {
		return command{}, err
	}
	sources, err := p.sources()
	if err != nil {
		return command{}, err
	}
	script := inBench("peers", "pycrate_peer.py")
	dir, err := cached("pycrate-"+p.spec(), version, sources, func(dir string) error {
		return runIn(dir, nil, "python3", script, "compile", p.folder())
	})
	return command{args: []string{"python3", script, "serve", p.rule.String()}, dir: dir}, err
}

// oxirushNote goes under the rival's row.
const oxirushNote = "oxirush-ngap does less. Its values borrow from the input, where ours are copies. It builds no struct " +
	"for the message, and so does not check which IEs came, nor decode the IEs that lie within another. " +
	"It has no limit on memory. To serve any message, the peer calls the hidden functions that the crate's macros expand to. " +
	"Its encoding, into a buffer that is used again, therefore pays for an indirect call for each IE, and sets the PDU's header twice."

func buildOxirush(protocol) (command, error) {
	const remedy = "install Rust 1.88 or later, with cargo (https://rustup.rs)"
	version, err := versionOf(remedy, "cargo", "--version")
	if err != nil {
		return command{}, err
	}
	var minor int
	if _, err := fmt.Sscanf(version, "cargo 1.%d", &minor); err == nil && minor < 88 {
		return command{}, missingTool(remedy)
	}
	// Cargo knows what has changed, so the folder need never be emptied.
	target, err := cached("oxirush", "", nil, func(string) error { return nil })
	if err != nil {
		return command{}, err
	}
	err = runIn(inBench("peers", "oxirush"), nil, "cargo", "build", "--release", "--locked", "--target-dir", target)
	return command{args: []string{filepath.Join(target, "release", executable("oxirush-peer"))}}, err
}

func buildPlainC(p protocol) (command, error) {
	dir, err := buildAsn1c(p)
	return command{args: []string{filepath.Join(dir, "peer")}}, err
}

func buildCgo(p protocol) (command, error) {
	dir, err := buildAsn1c(p)
	if err != nil {
		return command{}, err
	}
	stamp, err := os.ReadFile(filepath.Join(dir, "stamp"))
	if err != nil {
		return command{}, err
	}
	// Go's cache sees the flags but not the library, so its stamp goes into a flag.
	env := []string{"CGO_ENABLED=1", `CGO_LDFLAGS="-L` + dir + `" -lcodec -lm`, "CGO_CFLAGS=-O2 -DSTAMP=" + string(stamp)}
	path, err := goBuild("cgo", env, "-tags", "asn1c", "./peers/cgo")
	return command{args: []string{path}}, err
}

// buildAsn1c returns a folder that holds asn1c's code as libcodec.a, and the program peer.
func buildAsn1c(p protocol) (string, error) {
	const remedy = "install asn1c and a C compiler (Debian: asn1c gcc libc6-dev)"
	const script = `asn1c -gen-PER -fcompound-names "$@" 2>asn1c.log || { cat asn1c.log; exit 1; }
		rm converter-sample.c
		cc -O2 -DNDEBUG -w -I. -c *.c "$PEER/codec.c"
		ar rcs libcodec.a *.o
		cc -O2 -o peer "$PEER/peer.c" libcodec.a -lm`
	versions, err := versionOf(remedy, "sh", "-ec", "asn1c -v; cc --version")
	if err != nil {
		return "", err
	}
	sources, err := p.sources()
	if err != nil {
		return "", err
	}
	ours, err := filepath.Glob(inBench("peers", "asn1c", "*.[ch]"))
	if err != nil {
		return "", err
	}
	return cached("asn1c-"+p.spec(), versions+script, slices.Concat(sources, ours), func(dir string) error {
		return runIn(dir, []string{"PEER=" + inBench("peers", "asn1c")}, append([]string{"sh", "-ec", script, "sh"}, sources...)...)
	})
}
