// Package peer builds the programs in peers/, once, and hands this process over
// to them.
package peer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
	"github.com/busyhour/busyhour/peers"
)

// ErrMissing marks a peer whose toolchain is not installed.
var ErrMissing = errors.New("not installed")

const erlangRemedy = "install OTP 25 or later: 'apt-get install erlang-base erlang-asn1', 'brew install erlang', or conda-forge's erlang"

// An Erlang is the Erlang peer, compiled for the runtime on the PATH.
type Erlang struct {
	erl string
	Dir string // holds its source and compiled modules
}

// BuildErlang compiles the peer into the user's cache, unless it is there.
func BuildErlang() (Erlang, error) {
	erl, err := exec.LookPath("erl")
	if err != nil {
		return Erlang{}, fmt.Errorf("the Erlang runtime is %w; %s", ErrMissing, erlangRemedy)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Erlang{}, fmt.Errorf("there is no cache to compile the Erlang peer into: %w", err)
	}
	source, err := fs.Sub(peers.Source, "erlang")
	if err != nil {
		return Erlang{}, err
	}
	version, err := fingerprint(erl, source)
	if err != nil {
		return Erlang{}, err
	}
	e := Erlang{erl, filepath.Join(cache, "busyhour", "erlang-"+version)}
	if e.built() {
		return e, nil
	}
	return e, e.build(source)
}

// fingerprint changes when the source does, or the runtime. It goes by the
// runtime's file, since asking for its version would take as long as a trial.
func fingerprint(erl string, source fs.FS) (string, error) {
	erl, err := filepath.EvalSymlinks(erl)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(erl)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	fmt.Fprintf(h, "%q %d %q", erl, info.ModTime().Unix(), pdu.Module)
	err = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(source, name)
		fmt.Fprintf(h, "%q %q", name, text)
		return err
	})
	return fmt.Sprintf("%.8x", h.Sum(nil)), err
}

func (e Erlang) built() bool {
	_, err := os.Stat(filepath.Join(e.Dir, "busyhour.beam"))
	return err == nil
}

const (
	exitNoASN1 = 3
	makeScript = `code:which(asn1ct) =:= non_existing andalso halt(3),
		ok = asn1ct:compile("RRC.asn", [uper, noobj]),
		[{ok, _} = compile:file(File, [debug_info, report]) || File <- filelib:wildcard("*.erl")],
		halt().`
)

// build compiles in a folder of its own and then renames that, so that peers
// which start together never see half a build.
func (e Erlang) build(source fs.FS) error {
	if err := os.MkdirAll(filepath.Dir(e.Dir), 0o777); err != nil {
		return fmt.Errorf("cannot make the Erlang peer's cache: %w", err)
	}
	draft, err := os.MkdirTemp(filepath.Dir(e.Dir), "building-")
	if err != nil {
		return fmt.Errorf("cannot write to the Erlang peer's cache: %w", err)
	}
	defer os.RemoveAll(draft)
	if err := errors.Join(os.CopyFS(draft, source), os.WriteFile(filepath.Join(draft, "RRC.asn"), pdu.Module, 0o666)); err != nil {
		return err
	}
	cmd := exec.Command(e.erl, "-noinput", "-boot", "no_dot_erlang", "-eval", makeScript)
	cmd.Dir = draft
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() == exitNoASN1 {
		return fmt.Errorf("the Erlang runtime's asn1 application is %w; %s", ErrMissing, erlangRemedy)
	} else if err != nil {
		return fmt.Errorf("compiling the Erlang peer with %s: %w\n%s", e.erl, err, strings.TrimSpace(string(out)))
	}
	if err := os.Rename(draft, e.Dir); err != nil && !e.built() {
		return fmt.Errorf("%w; delete %s and try again", err, e.Dir)
	}
	return nil
}

// ENB returns the command that runs the Erlang eNodeB.
func (e Erlang) ENB(listen *net.TCPAddr, work, maxUEs int, guard time.Duration) *exec.Cmd {
	ip := listen.IP
	if ip == nil {
		ip = net.IPv4zero
	}
	params := measure.Params{}.With("ip", ip).With("port", listen.Port).
		With("work", work).With("max_ues", maxUEs).With("guard_ms", guard.Milliseconds())
	return e.Command("enb", params, maxUEs)
}

// Command returns the command that runs one of the peer's programs, with room
// for so many Erlang processes.
func (e Erlang) Command(program string, params measure.Params, processes int) *exec.Cmd {
	args := []string{
		"-noinput", "-boot", "no_dot_erlang", "-pa", e.Dir,
		"+Bd", // Ctrl-C ends it, and opens no menu
		// By default an idle scheduler spins, which would be counted as work.
		"+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none",
	}
	// The process table is allocated whole, so it is enlarged only at need.
	const defaultTable, spare = 1 << 18, 10_000
	if processes+spare > defaultTable {
		args = append(args, "+P", strconv.Itoa(processes+spare))
	}
	args = append(args, "-run", "busyhour", "main", program)
	for _, p := range params {
		args = append(args, p.Name, p.Value)
	}
	cmd := exec.Command(e.erl, args...)
	cmd.Env = append(cmd.Environ(), "ERL_CRASH_DUMP_SECONDS=0") // leave no dump in the user's folder
	return cmd
}
