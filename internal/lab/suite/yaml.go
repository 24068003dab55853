package suite

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A title that was typed above the suite without a #.
var title = regexp.MustCompile(`\A\s*[\pL\d][^:\n]*\n(\s*(?:#.*\n\s*)*(?i:---|repeat\s*:|benchmarks\s*:))`)

func (p *parser) yamlSuite(text string) []benchmark {
	if title.MatchString(text) {
		start := len(text) - len(strings.TrimLeft(text, " \t\n"))
		text = text[:start] + "#" + text[start:]
	}
	root := p.yamlTree(text)
	if root != nil && root.kind == scalar {
		p.errorf(root.position, "a suite is YAML with a list of benchmarks, or lines of the form: %s", oneLineForm)
		return nil
	}
	fields := p.fields(root, "a suite", "repeat", "benchmarks")
	repeat := p.repeat(fields["repeat"], defaultRepeat)
	if !p.is(fields["benchmarks"], list, "benchmarks") {
		return nil
	}
	var benchmarks []benchmark
	seen := map[*node]bool{} // an alias would repeat the name, and the work of reading it
	for _, n := range fields["benchmarks"].items {
		if seen[n] {
			p.errorf(n.position, "this benchmark is listed twice")
		} else if p.is(n, mapping, "a benchmark") {
			benchmarks = append(benchmarks, p.benchmark(n, repeat))
		}
		seen[n] = true
	}
	return benchmarks
}

func (p *parser) repeat(n *node, inherited int) int {
	if !p.is(n, scalar, "repeat") {
		return inherited
	}
	count, err := strconv.Atoi(strings.TrimSpace(n.text))
	if err != nil || count < 1 {
		p.errorf(n.position, "repeat is %q, and should be a whole number from 1", n.text)
		return inherited
	}
	return count
}

func (p *parser) benchmark(n *node, repeat int) benchmark {
	fields := p.fields(n, "a benchmark", "name", "repeat", "sweep", "full", "servers", "commands", "about", "op", "show", "beside")
	b := benchmark{
		name:   p.remark(fields["name"], "name"),
		at:     n.position,
		repeat: p.repeat(fields["repeat"], repeat),
		sweep:  p.sweep(fields["sweep"], fields["full"]),
		view: measure.View{
			About:  p.remark(fields["about"], "about"),
			Op:     p.remark(fields["op"], "op"),
			Beside: p.remark(fields["beside"], "beside"),
		},
	}
	for _, metric := range p.scalars(fields["show"], "show") {
		b.view.Show = append(b.view.Show, metric.text)
	}
	if b.name == "" {
		p.errorf(n.position, "the benchmark needs a name")
	}

	in := scope{sweep: b.sweep}
	servers := p.entries(fields["servers"], "servers")
	for _, a := range b.sweep {
		in.names = in.names.With(a.name, "")
		if len(servers) > 0 && (a.name == "addr" || a.name == "port") {
			p.errorf(n.position, "with a server, {%s} is where it listens; give the sweep another name", a.name)
		}
	}
	if len(servers) > 0 {
		in.names = in.names.With("addr", "").With("port", "")
	}
	for _, m := range servers {
		b.servers = append(b.servers, p.process(m, in, true))
	}
	for _, m := range p.entries(fields["commands"], "commands") {
		b.commands = append(b.commands, p.process(m, in, false))
	}
	if commands := fields["commands"]; len(b.commands) == 0 && (commands == nil || commands.kind == empty || commands.kind == mapping) {
		p.errorf(n.position, "the benchmark needs commands, each a name and a command line")
	}
	return b
}

// sweep reads a sweep, and lays over it the values for --full, which are
// checked even when they are not wanted.
func (p *parser) sweep(usual, full *node) []axis {
	var sweep []axis
	for _, m := range p.entries(usual, "sweep") {
		sweep = append(sweep, p.axis(m))
	}
	for _, m := range p.entries(full, "full") {
		larger := p.axis(m)
		if i := slices.IndexFunc(sweep, func(a axis) bool { return a.name == larger.name }); i < 0 {
			p.errorf(m.key.position, "full gives other values to a name in sweep, and sweep has no %q", larger.name)
		} else if p.full {
			sweep[i] = larger
		}
	}
	return sweep
}

func (p *parser) axis(m member) axis {
	a := axis{name: m.key.text}
	if !validName.MatchString(a.name) {
		p.errorf(m.key.position, "%q cannot be a placeholder; use letters, digits, _ and -", a.name)
	}
	if m.value.kind == mapping {
		a.values = p.span(m.value)
		return a
	}
	seen := map[string]bool{}
	for _, value := range p.scalars(m.value, a.name) {
		if seen[value.text] {
			p.errorf(value.position, "%s has the value %s twice; for more trials raise repeat, and write 1000 without a comma", a.name, value.text)
		}
		seen[value.text] = true
		a.values = append(a.values, value.text)
	}
	return a
}

func (p *parser) span(n *node) []string {
	fields := p.fields(n, "a range", "from", "to", "plus", "times")
	if fields["from"] == nil || fields["to"] == nil || (fields["plus"] == nil) == (fields["times"] == nil) {
		p.errorf(n.position, "a range needs from, to, and either plus or times")
		return nil
	}
	op := "+"
	if fields["times"] != nil {
		op = "*"
	}
	by := cmp.Or(fields["plus"], fields["times"])
	return p.expand(n.position, p.scalar(fields["from"], "from"), p.scalar(fields["to"], "to"), op, p.scalar(by, "the step"))
}

// A scope is what a benchmark's placeholders may name.
type scope struct {
	sweep []axis
	names measure.Params
}

// process reads a server or a command: a command line, a list of words, or the
// long form.
func (p *parser) process(m member, in scope, server bool) Process {
	proc := Process{Name: m.key.text, Timeout: defaultCommandTimeout}
	what, keys := "a command", []string{"run", "env", "cores", "timeout"}
	if server {
		proc.Timeout, what, keys = defaultServerTimeout, "a server", append(keys, "ready")
	}
	fields := map[string]*node{"run": m.value}
	if m.value.kind == mapping {
		fields = p.fields(m.value, what, keys...)
	}
	if run := fields["run"]; run == nil || run.kind == empty {
		p.errorf(m.key.position, "%s has nothing to run", proc.Name)
	} else {
		proc.Run = p.words(run, in)
	}
	for _, v := range p.entries(fields["env"], "env") {
		if v.key.text == "" || strings.Contains(v.key.text, "=") {
			p.errorf(v.key.position, "%q cannot be the name of an environment variable", v.key.text)
		}
		proc.Env = append(proc.Env, v.key.text+"="+p.template(v.value, v.key.text, in))
	}
	if n := fields["cores"]; p.is(n, scalar, "cores") {
		proc.Cores = p.cores(n, in)
	}
	if n := fields["timeout"]; p.is(n, scalar, "timeout") {
		var err error
		if proc.Timeout, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.text, " ", ""))); err != nil || proc.Timeout <= 0 {
			p.errorf(n.position, "timeout is %q, and should be a time with its unit, such as 90s or 10m", n.text)
		}
	}
	if n := fields["ready"]; p.is(n, scalar, "ready") {
		proc.ReadyTCP = strings.EqualFold(n.text, "tcp")
		given := strings.Join(slices.Concat(proc.Run, proc.Env), " ")
		if !proc.ReadyTCP {
			p.errorf(n.position, `ready is %q; it may be tcp, or be left out to wait for a "listening on" line`, n.text)
		} else if !strings.Contains(given, "{port}") && !strings.Contains(given, "{addr}") {
			p.errorf(n.position, "ready: tcp waits for {port}, so pass {port} or {addr} to the server in run or env")
		}
	}
	return proc
}

func (p *parser) words(run *node, in scope) []string {
	if run.kind == scalar {
		words, err := splitWords(p.template(run, "run", in))
		if err != nil {
			p.errorf(run.position, "%v", err)
		}
		return words
	}
	var words []string
	for _, word := range p.scalars(run, "run") {
		words = append(words, p.template(word, "run", in))
	}
	return words
}

// template returns a text that may hold placeholders, and checks them.
func (p *parser) template(n *node, what string, in scope) string {
	text := p.scalar(n, what)
	_, unknown := substitute(text, in.names)
	for _, name := range unknown {
		known := "none"
		if len(in.names) > 0 {
			known = "{" + strings.ReplaceAll(strings.TrimSuffix(in.names.String(), "="), "= ", "}, {") + "}"
		}
		p.errorf(n.position, "unknown placeholder {%s}; this benchmark has %s, and {{%[1]s}} gives the braces themselves", name, known)
	}
	return text
}

// cores checks a count of cores, or each value of the one placeholder that it is.
func (p *parser) cores(n *node, in scope) string {
	values := []string{n.text}
	for _, a := range in.sweep {
		if n.text == "{"+a.name+"}" {
			values = a.values
		}
	}
	for _, value := range values {
		if count, _ := strconv.Atoi(value); count < 1 && !strings.EqualFold(value, "all") {
			p.errorf(n.position, "cores is %q, and should be how many from 1, or all, or a placeholder of the sweep", value)
			break
		}
	}
	return n.text
}
