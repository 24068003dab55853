package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/bench/internal/peer"
)

// A process is a running codec.
type process struct {
	*codec
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

// start runs the codec, on one core with the collector at its defaults unless its command says otherwise.
func (c *codec) start() (_ *process, err error) {
	p := &process{codec: c, cmd: exec.Command(c.command.args[0], c.command.args[1:]...)}
	p.cmd.Dir = c.command.dir
	p.cmd.Stderr = os.Stderr
	defaults := []string{"GOMAXPROCS=1", "GOGC=100", "GOMEMLIMIT=off"}
	p.cmd.Env = slices.Concat(os.Environ(), defaults, c.command.env)
	p.requests, err = p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.answers = bufio.NewReader(answers)
	if c.command.anyCore {
		return p, p.cmd.Start()
	}
	return p, startOnOneCore(p.cmd)
}

func (p *process) stop() {
	p.requests.Close()
	_ = p.cmd.Wait() // one that failed has already left a request unanswered
}

// A sample is the cost of one message.
type sample struct{ nanoseconds, allocations, bytes float64 }

// A refusal says why a codec's work on a message does not count.
type refusal string

func (r refusal) Error() string { return string(r) }

// sample has the codec work on the messages for at least length, and checks its encodings.
func (p *process) sample(op peer.Operation, messages []message, length time.Duration) (s sample, err error) {
	request := fmt.Appendf(nil, "%s %d", op, length)
	for _, m := range messages {
		request = fmt.Appendf(request, " %s %s %x", m.module, m.typeName, m.octets)
	}
	if _, err := p.requests.Write(append(request, '\n')); err != nil {
		return s, err
	}
	answer, err := p.answers.ReadString('\n')
	if err != nil {
		return s, fmt.Errorf("no answer: %w", err)
	}
	return parseAnswer(answer, messages)
}

// parseAnswer reads a codec's answer. If the encodings in it are wrong, it returns a refusal.
func parseAnswer(answer string, messages []message) (s sample, _ error) {
	if reason, refused := strings.CutPrefix(answer, "error "); refused {
		return s, refusal(strings.TrimSpace(reason))
	}
	var passes, took float64
	var results string
	// Only Go programs give the last two fields.
	n, _ := fmt.Sscan(answer, &passes, &took, &results, &s.allocations, &s.bytes)
	if n < 3 || passes <= 0 {
		return s, fmt.Errorf("not an answer: %.80q", answer)
	}
	encodings := strings.Split(strings.ToLower(results), ",")
	if len(encodings) != len(messages) {
		return s, fmt.Errorf("%d encodings of %d messages", len(encodings), len(messages))
	}
	for i, m := range messages {
		if got := encodings[i]; got != hex.EncodeToString(m.canonical) && got != hex.EncodeToString(m.octets) {
			return s, refusal(fmt.Sprintf("it encodes to other octets, %.64s", got))
		}
	}
	count := float64(len(messages))
	return sample{took / passes / count, s.allocations / count, s.bytes / count}, nil
}
