package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/busyhour/busyhour/internal/measure"
)

// plan gives a line for each trial of a suite that is repeated once.
func plan(t *testing.T, text string) []string {
	t.Helper()
	s, err := parse("s", "", text, Options{Repeat: 1})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, trial := range s.Trials() {
		lines = append(lines, fmt.Sprintf("%s %s", trial.Impl, trial.Command.With(trial.Params)))
	}
	return lines
}

func sweeping(values string) string {
	return "benchmarks:\n- name: b\n  sweep:\n    n: " + values + "\n  commands:\n    c: p {n}\n"
}

func TestSweepValues(t *testing.T) {
	for values, want := range map[string]string{
		`[010, 1.10, no, 1e3, 0x10, null, "a b"]`: "010 1.10 no 1e3 0x10 null 'a b'",
		`7`:                                 "7",
		`{from: 1, to: 8, times: 2}`:        "1 2 4 8",
		`{from: 1, to: 6, plus: 2}`:         "1 3 5",
		`{from: 0.1, to: 0.3, plus: 0.1}`:   "0.1 0.2 0.3",
		`{from: 8, to: 2, times: 0.5}`:      "8 4 2",
		`{from: 2, to: -2, plus: -2}`:       "2 0 -2",
		`{from: 5, to: 5, plus: 0}`:         "5",
		`{from: 1e3, to: 1e5, times: 10}`:   "1000 10000 100000",
		`["{n}", "$(reboot); x", "{port}"]`: "{n} '$(reboot); x' {port}",
	} {
		if got := strings.ReplaceAll(strings.Join(plan(t, sweeping(values)), " "), "c p ", ""); got != want {
			t.Errorf("%s gives %s, want %s", values, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for command, want := range map[string][]string{
		`a  "b c" 'd "e"' ""`:        {"a", "b c", `d "e"`, ""},
		`C:\bin\a.exe x\ y "say \""`: {`C:\bin\a.exe`, "x y", `say "`},
		`grep '|' a>b`:               {"grep", "|", "a>b"},
	} {
		if got, err := splitWords(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v", command, got, err)
		}
	}
	text, unknown := substitute(`{n} {{n}} ${HOME} {"ops":{n}} {m}`, points([]axis{{"n", []string{"1"}}})[0])
	if text != `1 {n} ${HOME} {"ops":1} {m}` || !slices.Equal(unknown, []string{"m"}) {
		t.Errorf("got %s, and unknown %q", text, unknown)
	}
}

func TestOneLineForm(t *testing.T) {
	var got []string
	for _, line := range plan(t, "Our tests\n% a comment\n\nring; ring:start; ./ring; 10,100,*,10,1,5,+,2\ndown; ; ./down; 100,10,/,3;\n") {
		if _, args, ok := strings.Cut(line, " -extra "); ok {
			line = "erlang " + args
		}
		got = append(got, line)
	}
	var want []string
	for _, args := range []string{"10 1", "10 3", "10 5", "100 1", "100 3", "100 5"} {
		want = append(want, "go ./ring "+args, "erlang "+args)
	}
	want = append(want, "go ./down 100", "go ./down 33", "go ./down 11")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestYAMLAsPeopleWriteIt(t *testing.T) {
	clean := sweeping("[1, 2]")
	for name, text := range map[string]string{
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"title":       "Nightly benchmarks\n\n" + clean,
		"document":    "%YAML 1.2\n---\n" + clean + "...\n",
		"letter case": strings.NewReplacer("benchmarks", "Benchmarks", "sweep", "SWEEP").Replace(clean),
		"JSON":        `{"benchmarks": [{"name": "b", "sweep": {"n": [1, 2]}, "commands": {"c": ["p", "{n}"]}}]}`,
		"merge key":   "benchmarks:\n- name: b\n  full: &values {n: [1, 2]}\n  sweep: {<<: *values}\n  commands:\n    c:\n      run: >\n        p\n        {n}\n",
	} {
		if got := plan(t, text); !slices.Equal(got, []string{"c p 1", "c p 2"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	command := func(text string) string { return "benchmarks:\n- name: b\n  commands:\n    c: " + text + "\n" }
	server := func(text string) string { return command("p") + "  servers:\n    s: " + text + "\n" }
	for _, c := range [][2]string{
		{"", "s:1:1: the suite has no benchmarks"},
		{"repeat: 0\n" + command("p"), `s:1:9: repeat is "0"`},
		{command("p") + "  sweeps: {}\n", `s:5:3: unknown key "sweeps"`},
		{command("p") + "  name: c\n", "s:5:3: this is not valid YAML"},
		{command("p") + "- {name: b, commands: {c: p}}\n", `s:5:3: line 2 has a benchmark named "b" already`},
		{command("p") + "  full: {n: [1]}\n", `s:5:10: full gives other values to a name in sweep, and sweep has no "n"`},
		{command("p") + "  beside: other\n", `beside names "other"`},
		{command("p {addr}"), "s:4:8: unknown placeholder {addr}"},
		{command("p | tee log"), "s:4:8: a command runs without a shell"},
		{command("p 'open"), "s:4:8: the command opens a ' and does not close it"},
		{command(""), "s:4:5: c has nothing to run"},
		{command("{run: p, timeout: 60}"), `s:4:26: timeout is "60"`},
		{command("{run: p, cores: 0}"), `s:4:24: cores is "0"`},
		{command("{run: p, cores: {n}}"), `a placeholder on its own needs quotes, as in "{n}"`},
		{command("{run: p, ready: tcp}"), `s:4:17: unknown key "ready"`},
		{command("*other"), "s:4:8: no anchor &other"},
		{command(strings.Repeat("[", 300)), "nested more than 256 deep"},
		{server("{run: p, ready: tcp}"), "s:6:24: ready: tcp waits for {port}"},
		{sweeping("[]"), "s:4:8: n is an empty list"},
		{sweeping("[1,000, 5,000]"), "n has the value 000 twice"},
		{sweeping("{from: 1, to: 8}"), "s:4:8: a range needs from, to, and either plus or times"},
		{sweeping("{from: 1, to: 8, times: 1}"), "s:4:8: the range from 1 to 8 by * 1 never ends"},
		{sweeping("{from: 0, to: 8, times: 2}"), "never ends"},
		{sweeping("{from: 8, to: 0, times: 0.5}"), "never ends"},
		{sweeping("{from: 1, to: 8, plus: -1}"), "never ends"},
		{sweeping("{from: 1, to: 1e9, plus: 1}"), "past its limit of 100000 trials"},
		{sweeping("{from: 1, to: 20000, plus: 1}"), "s:2:3: this brings the suite to 120000 trials"},
		{"a; m:f; ./p; 1,5,+,1\nb; m:f; ./p; 1,5,+,0", "s:2:14: the range from 1 to 5 by + 0 never ends"},
		{"a; m:f; ./p; 1,5,^,2", `s:1:18: the operator is "^"`},
		{"a; m:f; ./p; 1,5,+", "s:1:14: each argument is start,end,operator,modifier"},
		{"a; os:cmd(x); ./p; 1,5,+,1", `s:1:4: "os:cmd(x)" should be module:function`},
	} {
		if _, err := parse("s", "", c[0], Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.100q:\ngot  %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestOneMistakeDoesNotHideTheNext(t *testing.T) {
	_, err := parse("s", "", "repeats: 3\n"+sweeping("{from: 1, to: 2, plus: 0}")+"    d: p {m}\n", Options{})
	if err == nil || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("got %v, want three faults", err)
	}
}

func TestImplNamesTheSideThatVaries(t *testing.T) {
	for sides, want := range map[string]string{
		"servers: {s: p}, commands: {c: p}":             "s",
		"servers: {s: p, t: p}, commands: {c: p}":       "s t",
		"servers: {s: p}, commands: {c: p, d: p}":       "c d",
		"servers: {s: p, t: p}, commands: {c: p, d: p}": "s/c s/d t/c t/d",
	} {
		if got := strings.ReplaceAll(strings.Join(plan(t, "benchmarks: [{name: b, "+sides+"}]"), " "), " p", ""); got != want {
			t.Errorf("%s gives %s, want %s", sides, got, want)
		}
	}
}

func TestShardsDivideTheFullSuite(t *testing.T) {
	s, err := Load("", Options{Full: true})
	if err != nil {
		t.Fatal(err)
	}
	ids, shardOf := map[string]bool{}, map[string]int{}
	total := 0
	for i := 1; i <= 5; i++ {
		for _, trial := range Shards(s.Trials(), 5)[i-1] {
			point := trial.Bench + trial.Params.String()
			if other := shardOf[point]; other != 0 && other != i {
				t.Errorf("%s is in shards %d and %d", point, other, i)
			}
			ids[trial.ID()], shardOf[point] = true, i
			total++
		}
	}
	if want := len(s.Trials()); total != want || len(ids) != want {
		t.Errorf("the shards have %d trials, %d of them distinct, and the suite %d", total, len(ids), want)
	}
}

// FuzzParse checks that a suite is either refused at a place, or can be run.
func FuzzParse(f *testing.F) {
	f.Add(Builtin)
	f.Add(sweeping("&a {from: 1, to: 8, times: 2}"))
	f.Add("ring; ring:start; ./ring; 10,100,*,10,1,5,+,2\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse("s", "", text, Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		trials := s.Trials()
		if len(trials) == 0 || len(trials) > maxTrials {
			t.Fatalf("%d trials", len(trials))
		}
		for _, trial := range trials {
			if len(trial.Command.Run) == 0 || trial.Server != nil && len(trial.Server.Run) == 0 {
				t.Fatalf("%s has nothing to run", trial)
			}
		}
	})
}

func implsOf(trials []Trial) string {
	var order strings.Builder
	for _, trial := range trials {
		order.WriteString(trial.Impl)
	}
	return order.String()
}

func TestTheOrderRotates(t *testing.T) {
	s, err := parse("s", "", "repeat: 4\nbenchmarks: [{name: b, commands: {a: x, b: x, c: x}}]", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := implsOf(s.Trials()); got != "abc"+"bca"+"cab"+"abc" {
		t.Error(got)
	}
}

func TestMoreRoundsDoubleWhereThereIsDoubt(t *testing.T) {
	s, err := parse("s", "", "benchmarks: [{name: b, sweep: {n: [1, 2]}, commands: {a: x, b: x}}]",
		Options{DefaultRepeat: 3, MaxRepeat: 8})
	if err != nil {
		t.Fatal(err)
	}
	var records []measure.Record
	trials := s.Trials()
	inDoubt := map[string]bool{trials[0].ID(): true}
	for _, want := range []string{"baabba", "abba", ""} {
		for _, trial := range trials {
			records = append(records, measure.Record{Trial: trial.ID()})
		}
		trials = s.MoreRounds(records, inDoubt)
		if got := implsOf(trials); got != want || slices.ContainsFunc(trials, func(t Trial) bool { return t.Point != 0 }) {
			t.Errorf("got %v, want %s at the first point", trials, want)
		}
	}
}

func TestRoundsAreAddedByDefaultOnlyWhereNobodyChoseTheRepeats(t *testing.T) {
	const text = "benchmarks: [{name: open, commands: {a: x}}, {name: chosen, repeat: 2, commands: {b: x}}]"
	for want, options := range map[string]Options{
		"aaaaa" + "bb":  {},
		"a" + "b":       {Repeat: 1},
		"aaaa" + "bbbb": {MaxRepeat: 4},
	} {
		options.DefaultRepeat, options.DefaultMaxRepeat = 3, 5
		s, err := parse("s", "", text, options)
		if err != nil {
			t.Fatal(err)
		}
		if got := implsOf(s.PossibleTrials()); got != want {
			t.Errorf("%+v: got %s, want %s", options, got, want)
		}
	}
}
