package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/yamltree"
)

const oneLineForm = "name; erlang function; go program; start,end,operator,modifier, ..."

var (
	yamlKey        = regexp.MustCompile(`(?mi)^\s*["']?(benchmarks|commands)["']?\s*:`)
	oneLineEntry   = regexp.MustCompile(`(?m)^[^#%\n]*;`)
	allQuoted      = regexp.MustCompile(`^"[^"]*"(;"[^"]*")+$`) // as a spreadsheet saves it
	erlangFunction = regexp.MustCompile(`^([a-z][\w@]*)(?:\s*[: ]\s*([a-z][\w@]*))?$`)
)

// isOneLine reports whether a suite is in the one-line form and not YAML.
func isOneLine(text string) bool {
	return !yamlKey.MatchString(text) && oneLineEntry.MatchString(text)
}

// oneLineSuite reads the one-line form, in which each line is a benchmark.
func (p *parser) oneLineSuite(text string) []benchmark {
	var benchmarks []benchmark
	for i, line := range strings.Split(text, "\n") {
		if allQuoted.MatchString(line) {
			line = strings.ReplaceAll(line, `"`, " ")
		}
		entry := strings.TrimSpace(line)
		if strings.Trim(entry, "; \t") == "" || entry[0] == '#' || entry[0] == '%' {
			continue
		}
		fields := splitFields(field{yamltree.Position{Line: i + 1, Column: 1}, strings.TrimRight(line, "; \t")}, ";")
		switch {
		case len(benchmarks) == 0 && isHeading(fields):
		case len(fields) < 2 || len(fields) > 4 || fields[0].text == "":
			p.Errorf(fields[0].Position, "a line should be: %s", oneLineForm)
		default:
			fields = append(fields, field{}, field{}) // the last two are optional
			benchmarks = append(benchmarks, p.oneLineBenchmark(fields))
		}
	}
	return benchmarks
}

// isHeading reports whether a line is a title, or the names of the columns.
func isHeading(fields []field) bool {
	return len(fields) == 1 || len(fields) == 4 && strings.HasPrefix(strings.ToLower(fields[3].text), "start")
}

// A field is part of a line, with its position for error messages.
type field struct {
	yamltree.Position
	text string
}

// splitFields splits a field at a one-character separator, and trims the parts.
func splitFields(whole field, separator string) []field {
	var fields []field
	at := whole.Position
	for part := range strings.SplitSeq(whole.text, separator) {
		text := strings.TrimSpace(part)
		fields = append(fields, field{yamltree.Position{Line: at.Line, Column: at.Column + strings.Index(part, text)}, text})
		at.Column += utf8.RuneCountInString(part) + 1
	}
	return fields
}

// oneLineBenchmark reads the four fields of a line.
func (p *parser) oneLineBenchmark(fields []field) benchmark {
	name, erlang, program := fields[0], fields[1], fields[2]
	b := benchmark{name: name.text, at: name.Position, sweep: p.oneLineSweep(fields[3])}
	var args []string
	for _, a := range b.sweep {
		args = append(args, "{"+a.name+"}")
	}

	add := func(name string, run []string) {
		b.commands = append(b.commands, Process{Name: name, Run: run, Timeout: defaultCommandTimeout})
	}
	if program.text != "" && program.text != "-" {
		add("go", append(p.goProgram(program), args...))
	}
	if erlang.text != "" && erlang.text != "-" {
		add("erlang", append(p.erlangCall(erlang), args...))
	}
	if len(b.commands) == 0 {
		p.Errorf(name.Position, "%s has neither an Erlang function nor a Go program", name.text)
	}
	return b
}

// goProgram returns the command line in the Go field.
func (p *parser) goProgram(f field) []string {
	words, err := splitWords(f.text)
	if err != nil {
		p.Errorf(f.Position, "%v", err)
		return nil
	}
	if strings.HasSuffix(words[0], ".go") {
		p.Errorf(f.Position, "%s is source, and compiling it would be timed too; go build it, and name the program", words[0])
	}

	// The one-line form names a program in the suite's folder without "./".
	info, err := os.Stat(filepath.Join(p.dir, words[0]))
	isLocalFile := err == nil && !info.IsDir() && filepath.Base(words[0]) == words[0]
	if isLocalFile && words[0] != "busyhour" {
		words[0] = "./" + words[0]
	}
	return words
}

// erlangCall returns a command that calls module:function with the numbers that follow on the
// command line. If the function has that arity, each number is an argument. Otherwise it gets
// one list of strings, as from erl -run.
func (p *parser) erlangCall(f field) []string {
	match := erlangFunction.FindStringSubmatch(f.text)
	if match == nil {
		p.Errorf(f.Position, "%q should be module:function, such as ring:start", f.text)
		return nil
	}
	module, function := match[1], match[2]
	if function == "" {
		function = "start"
	}
	call := fmt.Sprintf(`A = init:get_plain_arguments(), `+
		`Number = fun(S) -> try list_to_integer(S) catch _:_ -> list_to_float(S) end end, `+
		`case lists:member({%[2]s, length(A)}, %[1]s:module_info(exports)) of `+
		`true -> apply(%[1]s, %[2]s, lists:map(Number, A)); false -> %[1]s:%[2]s(A) end, halt().`, module, function)
	return []string{"erl", "-noshell", "-eval", call, "-extra"}
}

// oneLineSweep reads groups of start,end,operator,modifier as the axes arg1, arg2 and so on.
func (p *parser) oneLineSweep(f field) []axis {
	f.text = strings.TrimRight(f.text, ", ")
	if f.text == "" {
		return nil
	}

	parts := splitFields(f, ",")
	if len(parts)%4 != 0 {
		p.Errorf(f.Position, "each argument is start,end,operator,modifier, and these %d values do not come in fours", len(parts))
		return nil
	}

	var sweep []axis
	for group := range slices.Chunk(parts, 4) {
		start, end, op, by := group[0], group[1], group[2], group[3]
		a := axis{name: fmt.Sprint("arg", len(sweep)+1)}
		if slices.Contains([]string{"+", "-", "*", "/"}, op.text) {
			a.values = p.expand(start.Position, start.text, end.text, op.text, by.text)
		} else {
			p.Errorf(op.Position, "the operator is %q, and should be + - * or /", op.text)
		}
		sweep = append(sweep, a)
	}
	return sweep
}
