package suite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// yamlSuite reads a suite in YAML.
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

	words := p.answerWords(fields["words"], nil)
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

	title := joinLines(p.OptionalText(fields["title"], "title"))
	for i := range benchmarks {
		benchmarks[i].view.Title = title
	}
	markBackground(benchmarks)
	return benchmarks
}

// repeat reads a count of repeats. If there is none, it returns the inherited one.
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

// benchmark reads one benchmark. Repeat and words are those of the suite.
func (p *parser) benchmark(n *yamltree.Node, repeat int, words map[string]string) benchmark {
	fields := p.Fields(n, "a benchmark", "name", "repeat", "sweep", "full", "servers", "commands",
		"about", "op", "warmup", "prepare", "exit_codes", "show", "beside", "question", "words")
	b := benchmark{
		name:   p.OptionalText(fields["name"], "name"),
		at:     n.Position,
		repeat: p.repeat(fields["repeat"], repeat),
		sweep:  p.sweep(fields["sweep"], fields["full"]),
		view: measure.View{
			About:  p.OptionalText(fields["about"], "about"),
			Op:     p.OptionalText(fields["op"], "op"),
			Beside: p.OptionalText(fields["beside"], "beside"),
			Words:  p.answerWords(fields["words"], words),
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

	// If commands is a list or a scalar, Entries has reported that already.
	commands := fields["commands"]
	if len(b.commands) == 0 && (commands == nil || commands.Kind == yamltree.Empty || commands.Kind == yamltree.Mapping) {
		p.Errorf(n.Position, "the benchmark needs commands, each a name and a command line")
	}
	b.view.Question = p.question(fields["question"], b)
	p.checkWordsAreDistinct(b)
	return b
}

// sweep reads a benchmark's sweep. Under --full, the values in full replace the usual ones.
// They are checked in either case.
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

// axis reads one name of a sweep, with a value, a list or a range.
func (p *parser) axis(m yamltree.Member) axis {
	a := axis{name: m.Key.Text}
	if !validName.MatchString(a.name) {
		p.Errorf(m.Key.Position, "%q cannot be a placeholder; use letters, digits, _ and -", a.name)
	}
	if m.Value.Kind == yamltree.Mapping {
		a.values = p.parseRange(m.Value)
		return a
	}

	seen := map[string]bool{}
	for _, value := range p.Scalars(m.Value, a.name) {
		if seen[value.Text] {
			p.Errorf(value.Position, "%s has the value %s twice; for more trials raise repeat, and write 1000 without a comma",
				a.name, value.Text)
		}
		seen[value.Text] = true
		a.values = append(a.values, value.Text)
	}
	return a
}

// parseRange reads a range, and returns its values.
func (p *parser) parseRange(n *yamltree.Node) []string {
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
