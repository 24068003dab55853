package peer

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// ErrMissing marks a peer whose toolchain is not installed.
var ErrMissing = errors.New("not installed")

const erlangRemedy = "install OTP 25 or later: " +
	"'apt-get install erlang-base erlang-asn1', 'brew install erlang', or conda-forge's erlang"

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
	runtime, err := identify(erl)
	if err != nil {
		return Erlang{}, err
	}
	c, err := cacheFor("erlang", fmt.Sprintf("%s %q", runtime, pdu.Module), "busyhour.beam")
	if err != nil {
		return Erlang{}, err
	}
	e := Erlang{erl, c.dir}
	return e, c.fill(e.compile)
}

// makeScript compiles the peer. It exits with exitNoASN1 if the runtime has no ASN.1 compiler.
const (
	exitNoASN1 = 3
	makeScript = `code:which(asn1ct) =:= non_existing andalso halt(3),
		ok = asn1ct:compile("RRC.asn", [uper, noobj]),
		[{ok, _} = compile:file(File, [debug_info, report]) || File <- filelib:wildcard("*.erl")],
		halt().`
)

func (e Erlang) compile(draft string) error {
	if err := os.WriteFile(filepath.Join(draft, "RRC.asn"), pdu.Module, 0o666); err != nil {
		return err
	}
	cmd := exec.Command(e.erl, "-noinput", "-boot", "no_dot_erlang", "-eval", makeScript)
	cmd.Dir = draft
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() == exitNoASN1 {
		return fmt.Errorf("the Erlang runtime's asn1 application is %w; %s", ErrMissing, erlangRemedy)
	}
	if err != nil {
		return fmt.Errorf("compiling the Erlang peer with %s: %w\n%s", e.erl, err, strings.TrimSpace(string(out)))
	}
	return nil
}

// ENB returns the command that runs the Erlang eNodeB, with up to the given number of Erlang processes.
func (e Erlang) ENB(listen *net.TCPAddr, settings measure.Params, processes int) *exec.Cmd {
	return e.Command("enb", slices.Concat(Address(listen), settings), processes)
}

// Command returns the command that runs one of the peer's programs, with up to the given number of Erlang
// processes. A parameter named threads sets the number of schedulers.
func (e Erlang) Command(program string, params measure.Params, processes int) *exec.Cmd {
	args := []string{
		"-noinput", "-boot", "no_dot_erlang", "-pa", e.Dir,
		"-code_path_choice", "strict", // it starts sooner, and is the default from OTP 27
		"+Bd", // Ctrl-C ends it, and opens no menu
		// By default an idle scheduler spins, which would be counted as work.
		"+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none",
	}
	// The runtime allocates its whole process table at once, so enlarge it only if need be.
	const defaultTable, spare = 1 << 18, 10_000
	if processes+spare > defaultTable {
		args = append(args, "+P", strconv.Itoa(processes+spare))
	}
	if threads, ok := params.Get("threads"); ok {
		args = append(args, "+S", threads+":"+threads)
	}
	cmd := exec.Command(e.erl, slices.Concat(args, []string{"-run", "busyhour", "main", program}, words(params))...)
	cmd.Env = append(cmd.Environ(), "ERL_CRASH_DUMP_SECONDS=0") // leave no dump in the user's folder
	return cmd
}
