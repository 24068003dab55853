package suite

import (
	"maps"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/yamltree"
)

// runKeys say how a command is run. A benchmark may give them for all of its commands.
var runKeys = []string{"warmup", "prepare", "exit_codes"}

// A role is what a process is for, in the words that errors use.
type role string

const (
	asServer  role = "a server"
	asCommand role = "a command"
	asPrepare role = "prepare"
)

// processKeys are those of the long form.
var processKeys = map[role][]string{
	asServer:  {"run", "env", "cores", "timeout", "ready", "prepare"},
	asCommand: append([]string{"run", "env", "cores", "timeout"}, runKeys...),
	asPrepare: {"run", "env", "timeout", "exit_codes"},
}

// withRunKeys returns a command's fields, and those of its benchmark's runKeys that it lacks.
func withRunKeys(own, benchmark map[string]*yamltree.Node) map[string]*yamltree.Node {
	fields := map[string]*yamltree.Node{}
	for _, key := range runKeys {
		fields[key] = benchmark[key]
	}
	maps.Copy(fields, own)
	return fields
}

// readRunKeys completes a process. A key with no value takes back the benchmark's.
func (p *parser) readRunKeys(proc *Process, fields map[string]*yamltree.Node, in scope) {
	isGiven := func(key string) bool { return fields[key] != nil && fields[key].Kind != yamltree.Empty }
	if isGiven("warmup") && p.Is(fields["warmup"], yamltree.Scalar, "warmup") {
		const mostWarmups = 1000
		proc.Warmups = p.wholeNumber(fields["warmup"], "warmup", "a count of runs", mostWarmups)
	}
	if isGiven("exit_codes") {
		const highestCode = 255
		for _, code := range p.Scalars(fields["exit_codes"], "exit_codes") {
			proc.ExitCodes = append(proc.ExitCodes, p.wholeNumber(code, "an exit code", "a whole number", highestCode))
		}
	}
	if isGiven("prepare") {
		key := &yamltree.Node{Position: fields["prepare"].Position, Text: "prepare"}
		prepare := p.process(yamltree.Member{Key: key, Value: fields["prepare"]}, in, asPrepare)
		proc.Prepare = &prepare
	}
}

func (p *parser) wholeNumber(n *yamltree.Node, what, want string, most int) int {
	number, err := strconv.Atoi(strings.TrimSpace(n.Text))
	if err != nil || number < 0 || number > most {
		p.Errorf(n.Position, "%s is %q, and should be %s from 0 to %d", what, n.Text, want, most)
	}
	return number
}
