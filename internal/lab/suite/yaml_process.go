package suite

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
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

// processKeys are the keys that the long form of a process may have, by its role.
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

// readRunKeys reads the runKeys of a process. A key with no value cancels the benchmark's.
func (p *parser) readRunKeys(proc *Process, fields map[string]*yamltree.Node, in scope) {
	isGiven := func(key string) bool { return fields[key] != nil && fields[key].Kind != yamltree.Empty }
	if isGiven("warmup") && p.Is(fields["warmup"], yamltree.Scalar, "warmup") {
		const maxWarmups = 1000
		proc.Warmups = p.wholeNumber(fields["warmup"], "warmup", "a count of runs", maxWarmups)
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

// wholeNumber reads a number from 0 to most. What and want are for the error message.
func (p *parser) wholeNumber(n *yamltree.Node, what, want string, most int) int {
	number, err := strconv.Atoi(strings.TrimSpace(n.Text))
	if err != nil || number < 0 || number > most {
		p.Errorf(n.Position, "%s is %q, and should be %s from 0 to %d", what, n.Text, want, most)
	}
	return number
}

// A scope is the benchmark as its processes see it.
type scope struct {
	sweep  []axis
	names  measure.Params            // the placeholders that they may use; the values are empty
	fields map[string]*yamltree.Node // the benchmark's keys, some of which commands inherit
}

// placeholders lists the scope's placeholders for an error message.
func (in scope) placeholders() string {
	var names []string
	for _, p := range in.names {
		names = append(names, "{"+p.Name+"}")
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// process reads a server or a command: a command line, a list of words, or the
// long form.
func (p *parser) process(m yamltree.Member, in scope, as role) Process {
	proc := Process{Name: m.Key.Text, Timeout: defaultCommandTimeout}
	if as == asServer {
		proc.Timeout = defaultServerTimeout
	}
	fields := map[string]*yamltree.Node{"run": m.Value}
	if m.Value.Kind == yamltree.Mapping {
		fields = p.Fields(m.Value, string(as), processKeys[as]...)
	}
	if as == asCommand {
		fields = withRunKeys(fields, in.fields)
	}
	p.readRunKeys(&proc, fields, in)
	if run := fields["run"]; run == nil || run.Kind == yamltree.Empty {
		p.Errorf(m.Key.Position, "%s has nothing to run", proc.Name)
	} else {
		proc.Run = p.commandWords(run, in)
	}
	for _, v := range p.Entries(fields["env"], "env") {
		if v.Key.Text == "" || strings.Contains(v.Key.Text, "=") {
			p.Errorf(v.Key.Position, "%q cannot be the name of an environment variable", v.Key.Text)
		}
		proc.Env = append(proc.Env, v.Key.Text+"="+p.template(v.Value, v.Key.Text, in))
	}

	if n := fields["cores"]; p.Is(n, yamltree.Scalar, "cores") {
		proc.Cores = p.cores(n, in)
	}
	if n := fields["timeout"]; p.Is(n, yamltree.Scalar, "timeout") {
		proc.Timeout = p.timeout(n)
	}
	if n := fields["ready"]; p.Is(n, yamltree.Scalar, "ready") {
		proc.ReadyTCP = p.readyTCP(n, proc)
	}
	return proc
}

// timeout reads a duration. Spaces and capitals are allowed, as in "90 S".
func (p *parser) timeout(n *yamltree.Node) time.Duration {
	timeout, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.Text, " ", "")))
	if err != nil || timeout <= 0 {
		p.Errorf(n.Position, "timeout is %q, and should be a time with its unit, such as 90s or 10m", n.Text)
	}
	return timeout
}

// readyTCP reads the key `ready`, and checks that the server is told which port to listen on.
func (p *parser) readyTCP(n *yamltree.Node, server Process) bool {
	if !strings.EqualFold(n.Text, "tcp") {
		p.Errorf(n.Position, `ready is %q; it may be tcp, or be left out to wait for a "listening on" line`, n.Text)
		return false
	}
	given := strings.Join(slices.Concat(server.Run, server.Env), " ")
	if !strings.Contains(given, "{port}") && !strings.Contains(given, "{addr}") {
		p.Errorf(n.Position, "ready: tcp waits for {port}, so pass {port} or {addr} to the server in run or env")
	}
	return true
}

// commandWords reads a command line, or a list of its words.
func (p *parser) commandWords(run *yamltree.Node, in scope) []string {
	if run.Kind == yamltree.Scalar {
		words, err := splitWords(p.template(run, "run", in))
		if err != nil {
			p.Errorf(run.Position, "%v", err)
		}
		return words
	}
	var words []string
	for _, word := range p.Scalars(run, "run") {
		words = append(words, p.template(word, "run", in))
	}
	return words
}

// template returns a text that may hold placeholders, and checks them.
func (p *parser) template(n *yamltree.Node, what string, in scope) string {
	text := p.Scalar(n, what)
	_, unknown := substitute(text, in.names)
	for _, name := range unknown {
		p.Errorf(n.Position, "unknown placeholder {%s}; this benchmark has %s, and {{%[1]s}} gives the braces themselves",
			name, in.placeholders())
	}
	return text
}

// cores checks a count of cores, or each value of the one placeholder that it is.
func (p *parser) cores(n *yamltree.Node, in scope) string {
	values := []string{n.Text}
	for _, a := range in.sweep {
		if n.Text == "{"+a.name+"}" {
			values = a.values
		}
	}
	for _, value := range values {
		if count, _ := strconv.Atoi(value); count < 1 && !strings.EqualFold(value, "all") {
			p.Errorf(n.Position, "cores is %q, and should be how many from 1, or all, or a placeholder of the sweep", value)
			break
		}
	}
	return n.Text
}
