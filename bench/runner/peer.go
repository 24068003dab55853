//go:build generated

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/bench/internal/protocol"
	"github.com/busyhour/busyhour/bench/peers"
	"github.com/busyhour/busyhour/internal/compiler"
)

// A peer is a rival in a process of its own, which times itself. Its protocol is in peers/otp_peer.erl.
type peer struct {
	requests io.WriteCloser
	answers  *bufio.Reader
	modules  map[string]string // by type
}

// inOwnProcess makes a codec of a peer. Command returns its command line, given a folder that is kept between runs.
func inOwnProcess(name string, p protocol.Protocol, command func(dir string) (*exec.Cmd, error)) *codec {
	var running peer
	return &codec{name: name, prepare: running.prepare, start: func() (func(), error) {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(cache, "busyhour", "bench", name+"-"+p.Name)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
		cmd, err := command(dir)
		if err != nil {
			return nil, err
		}
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		return running.start(p, cmd)
	}}
}

func (r *peer) start(p protocol.Protocol, cmd *exec.Cmd) (stop func(), err error) {
	s, err := compiler.Load(p.Folder())
	if err != nil {
		return nil, err
	}
	r.modules = map[string]string{}
	for _, t := range s.Types {
		r.modules[t.Name] = t.Module
	}
	if r.requests, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.answers = bufio.NewReader(answers)
	return func() { r.requests.Close(); _ = cmd.Wait() }, cmd.Start()
}

func (r *peer) ask(op operation, m protocol.Message, n int) (took time.Duration, encoded []byte, err error) {
	if _, err := fmt.Fprintf(r.requests, "%s %s %s %d %x\n", op, r.modules[m.Type], m.Type, n, m.Bytes); err != nil {
		return 0, nil, err
	}
	answer, err := r.answers.ReadString('\n')
	if err == nil {
		_, err = fmt.Sscanf(answer, "%d %x", &took, &encoded)
	}
	return took, encoded, err
}

func (r *peer) prepare(m protocol.Message) (map[operation]timer, []byte, error) {
	timers := map[operation]timer{}
	for _, op := range []operation{decode, encode} {
		timers[op] = func(n int) (time.Duration, error) {
			took, _, err := r.ask(op, m, n)
			return took, err
		}
	}
	_, encoded, err := r.ask(decode, m, 1)
	return timers, encoded, err
}

func otp(p protocol.Protocol) *codec {
	rule := map[asn1.Rule]string{asn1.APER: "per", asn1.UPER: "uper", asn1.BER: "ber"}[p.Rule]
	return inOwnProcess("otp", p, func(dir string) (*exec.Cmd, error) {
		if _, err := exec.LookPath("erlc"); err != nil {
			return nil, errors.New("install Erlang (Debian: erlang-base erlang-asn1)")
		}
		if err := os.WriteFile(filepath.Join(dir, "otp_peer.erl"), peers.OTP, 0o666); err != nil {
			return nil, err
		}
		steps := [][]string{{"erlc", "otp_peer.erl"}}
		done := filepath.Join(dir, "compiled")
		if _, err := os.Stat(done); err != nil {
			fmt.Fprintf(os.Stderr, "compiling %s with OTP, once; this can take minutes\n", p.Name)
			steps = append(steps, []string{"erl", "-noshell", "-run", "otp_peer", "compile", rule, p.Folder()})
		}
		for _, step := range steps {
			cmd := exec.Command(step[0], step[1:]...)
			cmd.Dir = dir
			if out, err := cmd.CombinedOutput(); err != nil {
				return nil, fmt.Errorf("%s: %w\n%s", step[0], err, out)
			}
		}
		// An idle scheduler must not spin while the others are being timed.
		return exec.Command("erl", "-noshell", "+S", "1", "+sbwt", "none", "-run", "otp_peer", "serve"), os.WriteFile(done, nil, 0o666)
	})
}

func pycrate(p protocol.Protocol) *codec {
	return inOwnProcess("pycrate", p, func(string) (*exec.Cmd, error) {
		if exec.Command("python3", "-c", "import pycrate_asn1c").Run() != nil {
			return nil, errors.New("install it with pip install pycrate==0.8.1")
		}
		return exec.Command("python3", "-c", string(peers.Pycrate), p.Rule.String(), p.Folder()), nil
	})
}
