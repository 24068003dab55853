package suite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/yamltree"
)

func (p *parser) yamlSuite(text string) []benchmark {
	root := p.Parse(text, "title", "words", "repeat", "benchmarks")
	if root != nil && root.Kind == yamltree.Scalar {
		p.Errorf(root.Position, "a suite is YAML with a list of benchmarks, or lines of the form: %s", oneLineForm)
		return nil
	}
	fields := p.Fields(root, "a suite", "title", "words", "repeat", "benchmarks")
	repeat := p.repeat(fields["repeat"], 0)
	if !p.Is(fields["benchmarks"], yamltree.List, "benchmarks") {
		return nil
	}
	words := p.wording(fields["words"], nil)
	var benchmarks []benchmark
	seen := map[*yamltree.Node]bool{} // an alias would repeat the name, and the work of reading it
	for _, n := range fields["benchmarks"].Items {
		if seen[n] {
			p.Errorf(n.Position, "this benchmark is listed twice")
		} else if p.Is(n, yamltree.Mapping, "a benchmark") {
			benchmarks = append(benchmarks, p.benchmark(n, repeat, words))
		}
		seen[n] = true
	}
	title := oneLine(p.OptionalText(fields["title"], "title"))
	for i := range benchmarks {
		benchmarks[i].view.Title = title
	}
	markBackground(benchmarks)
	return benchmarks
}

func (p *parser) repeat(n *yamltree.Node, inherited int) int {
	if !p.Is(n, yamltree.Scalar, "repeat") {
		return inherited
	}
	count, err := strconv.Atoi(strings.TrimSpace(n.Text))
	if err != nil || count < 1 {
		p.Errorf(n.Position, "repeat is %q, and should be a whole number from 1", n.Text)
		return inherited
	}
	return count
}

func (p *parser) benchmark(n *yamltree.Node, repeat int, words map[string]string) benchmark {
	fields := p.Fields(n, "a benchmark", "name", "repeat", "sweep", "full", "servers", "commands", "about", "op", "warmup", "prepare", "exit_codes", "show", "beside", "question", "words")
	b := benchmark{
		name:   p.OptionalText(fields["name"], "name"),
		at:     n.Position,
		repeat: p.repeat(fields["repeat"], repeat),
		sweep:  p.sweep(fields["sweep"], fields["full"]),
		view: measure.View{
			About:  p.OptionalText(fields["about"], "about"),
			Op:     p.OptionalText(fields["op"], "op"),
			Beside: p.OptionalText(fields["beside"], "beside"),
			Words:  p.wording(fields["words"], words),
		},
	}
	for _, metric := range p.Scalars(fields["show"], "show") {
		b.view.Show = append(b.view.Show, metric.Text)
	}
	if b.name == "" {
		p.Errorf(n.Position, "the benchmark needs a name")
	}

	in := scope{sweep: b.sweep, fields: fields}
	servers := p.Entries(fields["servers"], "servers")
	for _, a := range b.sweep {
		in.names = in.names.With(a.name, "")
		if len(servers) > 0 && (a.name == "addr" || a.name == "port") {
			p.Errorf(n.Position, "with a server, {%s} is where it listens; give the sweep another name", a.name)
		}
	}
	if len(servers) > 0 {
		in.names = in.names.With("addr", "").With("port", "")
	}
	for _, m := range servers {
		b.servers = append(b.servers, p.process(m, in, asServer))
	}
	for _, m := range p.Entries(fields["commands"], "commands") {
		b.commands = append(b.commands, p.process(m, in, asCommand))
	}
	if commands := fields["commands"]; len(b.commands) == 0 && (commands == nil || commands.Kind == yamltree.Empty || commands.Kind == yamltree.Mapping) {
		p.Errorf(n.Position, "the benchmark needs commands, each a name and a command line")
	}
	b.view.Question = p.question(fields["question"], b)
	p.checkNamesStayApart(b)
	return b
}

// sweep reads a sweep, and lays over it the values for --full, which are
// checked even when they are not wanted.
func (p *parser) sweep(usual, full *yamltree.Node) []axis {
	var sweep []axis
	for _, m := range p.Entries(usual, "sweep") {
		sweep = append(sweep, p.axis(m))
	}
	for _, m := range p.Entries(full, "full") {
		larger := p.axis(m)
		if i := slices.IndexFunc(sweep, func(a axis) bool { return a.name == larger.name }); i < 0 {
			p.Errorf(m.Key.Position, "full gives other values to a name in sweep, and sweep has no %q", larger.name)
		} else if p.full {
			sweep[i] = larger
		}
	}
	return sweep
}

func (p *parser) axis(m yamltree.Member) axis {
	a := axis{name: m.Key.Text}
	if !validName.MatchString(a.name) {
		p.Errorf(m.Key.Position, "%q cannot be a placeholder; use letters, digits, _ and -", a.name)
	}
	if m.Value.Kind == yamltree.Mapping {
		a.values = p.span(m.Value)
		return a
	}
	seen := map[string]bool{}
	for _, value := range p.Scalars(m.Value, a.name) {
		if seen[value.Text] {
			p.Errorf(value.Position, "%s has the value %s twice; for more trials raise repeat, and write 1000 without a comma", a.name, value.Text)
		}
		seen[value.Text] = true
		a.values = append(a.values, value.Text)
	}
	return a
}

func (p *parser) span(n *yamltree.Node) []string {
	fields := p.Fields(n, "a range", "from", "to", "plus", "times")
	if fields["from"] == nil || fields["to"] == nil || (fields["plus"] == nil) == (fields["times"] == nil) {
		p.Errorf(n.Position, "a range needs from, to, and either plus or times")
		return nil
	}
	op := "+"
	if fields["times"] != nil {
		op = "*"
	}
	by := cmp.Or(fields["plus"], fields["times"])
	return p.expand(n.Position, p.Scalar(fields["from"], "from"), p.Scalar(fields["to"], "to"), op, p.Scalar(by, "the step"))
}

// A scope is what a benchmark's placeholders may name, and what its commands inherit.
type scope struct {
	sweep  []axis
	names  measure.Params
	fields map[string]*yamltree.Node // of the benchmark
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
		proc.Run = p.words(run, in)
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
		var err error
		proc.Timeout, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.Text, " ", "")))
		if err != nil || proc.Timeout <= 0 {
			p.Errorf(n.Position, "timeout is %q, and should be a time with its unit, such as 90s or 10m", n.Text)
		}
	}
	if n := fields["ready"]; p.Is(n, yamltree.Scalar, "ready") {
		proc.ReadyTCP = strings.EqualFold(n.Text, "tcp")
		given := strings.Join(slices.Concat(proc.Run, proc.Env), " ")
		if !proc.ReadyTCP {
			p.Errorf(n.Position, `ready is %q; it may be tcp, or be left out to wait for a "listening on" line`, n.Text)
		} else if !strings.Contains(given, "{port}") && !strings.Contains(given, "{addr}") {
			p.Errorf(n.Position, "ready: tcp waits for {port}, so pass {port} or {addr} to the server in run or env")
		}
	}
	return proc
}

func (p *parser) words(run *yamltree.Node, in scope) []string {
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
		known := "none"
		if len(in.names) > 0 {
			known = "{" + strings.ReplaceAll(strings.TrimSuffix(in.names.String(), "="), "= ", "}, {") + "}"
		}
		p.Errorf(n.Position, "unknown placeholder {%s}; this benchmark has %s, and {{%[1]s}} gives the braces themselves", name, known)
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
