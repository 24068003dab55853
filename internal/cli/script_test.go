package cli_test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/busyhour/busyhour/internal/cli"
	"github.com/busyhour/busyhour/internal/corpus"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"busyhour": func() { os.Exit(cli.Main(os.Args[1:])) },
	})
}

func TestScript(t *testing.T) {
	runScripts(t, filepath.Join("testdata", "script"))
}

// runScripts runs the transcripts in dir. Beside testscript's own commands they have
// those below, the condition [race], and the variables $CORPUS and $REPO.
func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CORPUS", corpus.Root())
			env.Setenv("REPO", corpus.Repository())
			// One cache for all scripts, so that a peer is compiled once.
			env.Setenv("XDG_CACHE_HOME", filepath.Join(corpus.Repository(), ".cache"))
			env.Values[stateKey{}] = &state{t: env.T().(testing.TB)}
			return nil
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"need":    need,
			"quiet":   quiet,
			"serve":   serve,
			"unserve": unserve,
		},
	})
}

func condition(name string) (bool, error) {
	if name != "race" {
		return false, errors.New("no such condition")
	}
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
}

// A script's state is what its commands share.
type state struct {
	t          testing.TB
	stopServer func()
}

type stateKey struct{}

func stateOf(ts *testscript.TestScript) *state { return ts.Value(stateKey{}).(*state) }

// exits STATUS PROGRAM ARG... is exec for a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

var conditionWarning = regexp.MustCompile(`(?m)^warning: .*(machine was (very )?busy|steal time|cgroup).*\n`)

// quiet is `! stderr .` for a command that measures, and so may find the machine busy.
func quiet(ts *testscript.TestScript, _ bool, _ []string) {
	if rest := conditionWarning.ReplaceAllString(ts.ReadFile("stderr"), ""); rest != "" {
		ts.Fatalf("unexpected on standard error:\n%s", rest)
	}
}

// need corpus|scala-peer|PROGRAM... skips the script without them, or fails it under CI.
func need(ts *testscript.TestScript, _ bool, args []string) {
	t := stateOf(ts).t
	for _, what := range args {
		if what == "corpus" {
			corpus.Path(t)
		} else if what == "scala-peer" {
			// In a trial this only looks for the peer, and does not build it.
			look := exec.Command("busyhour", "peer", "scala", "build")
			look.Env = append(look.Environ(), "BUSYHOUR_TRIAL=test", "XDG_CACHE_HOME="+ts.Getenv("XDG_CACHE_HOME"))
			if look.Run() != nil {
				corpus.Missing(t, "the Scala peer: XDG_CACHE_HOME=$PWD/.cache go run ./cmd/busyhour peer scala build")
			}
		} else if _, err := exec.LookPath(what); err != nil {
			corpus.Missing(t, what)
		}
	}
}

// serve ARG... starts busyhour as a server, and sets $ADDR and $PID once it listens.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	var stderr strings.Builder
	cmd := exec.Command("busyhour", args...)
	cmd.Dir, cmd.Stderr = ts.MkAbs("."), &stderr
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	pipe, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	ts.Defer(func() { _ = cmd.Process.Kill() })

	stdout := bufio.NewReader(pipe)
	line, _ := stdout.ReadString('\n')
	addr, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok {
		_ = cmd.Process.Kill()
		ts.Fatalf("the server's first line is %q: %v\n%s", line, cmd.Wait(), &stderr)
	}
	ts.Setenv("ADDR", addr)
	ts.Setenv("PID", strconv.Itoa(cmd.Process.Pid))

	stateOf(ts).stopServer = func() {
		ts.Check(cmd.Process.Signal(syscall.SIGTERM))
		_, _ = io.Copy(ts.Stdout(), stdout)
		err := cmd.Wait()
		_, _ = io.WriteString(ts.Stderr(), stderr.String())
		ts.Check(err)
	}
}

// unserve stops the server, which must exit 0. Its output is then stdout and stderr.
func unserve(ts *testscript.TestScript, _ bool, _ []string) {
	stateOf(ts).stopServer()
}
