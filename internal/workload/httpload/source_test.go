package httpload

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// withCSV parses a scenario that lies beside u.csv.
func withCSV(t *testing.T, scenario, csv string) (*Scenario, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "u.csv"), []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	return parseScenario(filepath.Join(dir, "s.yaml"), scenario, nil)
}

func ids(count int) string {
	text := "id\n"
	for i := range count {
		text += fmt.Sprintln(i)
	}
	return text
}

// targetsOf simulates a load, and returns what it asked for.
func targetsOf(t *testing.T, l Load) (measure.Record, []string) {
	var targets []string
	rec, _ := simulate(t.Context(), l, func(c *client, now time.Duration) reply {
		targets = append(targets, c.step.target.render(c.values))
		return reply{at: now + ms, status: 200}
	})
	return rec, targets
}

func TestRowsAreSentEscapedAndTyped(t *testing.T) {
	const scenario = `
csv: {u: u.csv}
steps:
  - request: POST ${u.page}
    headers: {X: "${u.First Name}"}
    json: {name: ${u.first_name}, n: ${u.n}, text: "${u.n}", pin: "${u.pin}"}
  - request: /by/${u.first_name}
`
	onBothEngines(t, func(t *testing.T, run runner) {
		url, seen := record(t, func(http.ResponseWriter, *http.Request) {}, "X")
		s := must(withCSV(t, scenario, "First Name;n;pin;page\n\"a \"\"b\"\"\";1.5;1234;/p?q=1\nc/d;2;0123;http://elsewhere/r\n"))
		rec := run(Load{URL: url, Scenario: s, Requests: 2})
		wantMetrics(t, rec, measure.Metrics{"ops": 4, "reused_rows": 0})
		wantLines(t, seen(),
			`POST /p?q=1 a "b" {"name":"a \"b\"","n":1.5,"text":"1.5","pin":"1234"}`, "GET /by/a%20%22b%22",
			`POST /r c/d {"name":"c/d","n":2,"text":"2","pin":"0123"}`, "GET /by/c%2Fd")
	})
}

func TestTheTypeOfAColumnInJSON(t *testing.T) {
	for cells, want := range map[string]string{
		"1.5|-2": "1.5", "|2": "null", "TRUE|False": "true", "false|true": "false", "007|+4670": `"007"`, "a|2024-02-01": `"a"`,
		"1|n/a": "u.csv:3:1: it is unclear", "007|8": "u.csv:2:1: it is unclear", "true|maybe": "u.csv:3:1: it is unclear",
		"1,5|2,5": "u.csv:2:1: it is unclear", "$1|$2": "u.csv:2:1: it is unclear", "1 234|2 345": "u.csv:2:1: it is unclear",
	} {
		s, err := withCSV(t, "csv: {u: {file: u.csv, allow_empty: true}}\nsteps: [{request: /, json: '${u.v}'}]", "v;other\n"+strings.ReplaceAll(cells, "|", ";x\n")+";x\n")
		if err != nil {
			if !strings.HasPrefix(want, "u.csv") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", cells, err, want)
			}
			continue
		}
		simulate(t.Context(), Load{Scenario: s, Clients: 1, Requests: 1}, func(c *client, now time.Duration) reply {
			if got := c.step.body.render(c.values); got != want {
				t.Errorf("%s: got %s, want %s", cells, got, want)
			}
			return reply{at: now, status: 200}
		})
	}
}

func TestForHowLongARowIsKept(t *testing.T) {
	const steps = "\nsteps: [{request: '/a${u.id}'}, {request: '/b${u.id}'}]"
	for head, want := range map[string]string{
		"csv: {u: u.csv}":                                  "/a0 /a1 /b0 /b1 /a2 /a3 /b2 /b3",
		"csv: {u: u.csv}\nheaders: {X: '${u.id}'}":         "/a0 /a1 /b0 /b1 /a2 /a3 /b2 /b3",
		"csv: {u: {file: u.csv, per: request}}":            "/a0 /a1 /b2 /b3 /a4 /a0 /b1 /b2",
		"csv: {u: {file: u.csv, per: client}}":             "/a0 /a1 /b0 /b1 /a0 /a1 /b0 /b1",
		"csv: {u: u.csv}\nsetup: [{request: '/i${u.id}'}]": "/i0 /i1 /a0 /a1 /b0 /b1 /a0 /a1 /b0 /b1",
	} {
		_, got := targetsOf(t, Load{Scenario: must(withCSV(t, head+steps, ids(5))), Clients: 2, Requests: 2})
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", head, got, want)
		}
	}
}

func TestShardsNeverShareARow(t *testing.T) {
	for _, per := range []string{"client", "pass"} {
		for _, c := range [][3]int{{10, 7, 3}, {3, 7, 3}, {4, 9, 4}, {7, 7, 2}, {100, 3, 2}} {
			rows, clients, shards := c[0], c[1], c[2]
			owner := map[string]int{}
			for i := 1; i <= shards; i++ {
				s := must(withCSV(t, "csv: {u: {file: u.csv, per: "+per+"}}\nsteps: [{request: '/${u.id}'}]", ids(rows)))
				_, targets := targetsOf(t, Load{Scenario: s, Clients: clients, Requests: rows}.Part(measure.Shard{I: i, N: shards}, load.Settings{}))
				for _, target := range targets {
					if other := owner[target]; other != 0 && other != i {
						t.Fatalf("%s %v: shards %d and %d both have %s", per, c, other, i, target)
					}
					owner[target] = i
				}
			}
			if want := map[string]int{"client": min(rows, clients), "pass": rows}[per]; len(owner) != want {
				t.Errorf("%s %v: %d rows were used, not %d", per, c, len(owner), want)
			}
		}
	}
	s := must(withCSV(t, "csv: {u: u.csv}\nsteps: [{request: '/${u.id}'}]", ids(2)))
	err := Load{URL: ":1", Scenario: s, Clients: 3, Timeout: ms}.Part(measure.Shard{I: 1, N: 3}, load.Settings{}).Check()
	if err == nil || !strings.Contains(err.Error(), "2 rows for 3 shards") {
		t.Error(err)
	}
}

func TestRowsThatRunOut(t *testing.T) {
	const steps = "\nsteps: [{request: '/${u.id}'}]\nteardown: [{request: /out}]"
	l := Load{Settings: load.Settings{Rate: 100, Duration: time.Second}, Clients: 2}
	l.Scenario = must(withCSV(t, "csv: {u: u.csv}"+steps, ids(30)))
	rec, _ := targetsOf(t, l)
	wantMetrics(t, rec, measure.Metrics{"ops": 100, "reused_rows": 70})

	l.Scenario = must(withCSV(t, "csv: {u: {file: u.csv, reuse: false}}"+steps, ids(30)))
	// A second run goes on from the first, unless it is rewound.
	for i, ops := range []float64{30, 0, 30} {
		if i == 2 {
			l.rewind()
		}
		rec, _ = targetsOf(t, l)
		wantMetrics(t, rec, measure.Metrics{"ops": ops, "requests": ops + 2, "unsent": 0})
		if rec.Status != measure.Failed || !strings.Contains(rec.Reason, "the 30 rows of u ran out") {
			t.Error(rec.Status, rec.Reason)
		}
	}
}

func TestLoopsShareTheRows(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url, seen := record(t, func(http.ResponseWriter, *http.Request) {})
		run(Load{URL: url, Scenario: must(withCSV(t, "csv: {u: u.csv}\nsteps: [{request: '/${u.id}'}]", ids(200))), Clients: 8, Threads: 4, Requests: 25})
		if distinct := slices.Compact(slices.Sorted(slices.Values(seen()))); len(distinct) != 200 {
			t.Errorf("%d rows were sent", len(distinct))
		}
	})
}

func TestRandomValues(t *testing.T) {
	for kind, c := range map[string]struct {
		form     string
		distinct int
	}{
		"uuid":          {`"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"`, 500},
		"-1..2":         {`-1|0|1|2`, 4},
		"008 .. 010":    {`"008"|"009"|"010"`, 3},
		"30 digits":     {`"\d{30}"`, 500},
		"20 letters":    {`"[a-z]{20}"`, 500},
		"1 hex":         {`"[0-9a-f]"`, 16},
		`[red, 7, "7"]`: {`"red"|7|"7"`, 3},
	} {
		s := must(parseScenario("s", "random: {v: "+kind+"}\nsteps: [{request: /, json: '${v}'}]", nil))
		seen, form := map[string]bool{}, regexp.MustCompile("^(?:"+c.form+")$")
		simulate(t.Context(), Load{Scenario: s, Clients: 2, Requests: 250}, func(c *client, now time.Duration) reply {
			body := c.step.body.render(c.values)
			seen[body] = true
			if !form.MatchString(body) {
				t.Fatalf("%s gave %s", kind, body)
			}
			return reply{at: now + ms, status: 200}
		})
		if len(seen) != c.distinct {
			t.Errorf("%s gave %d values, not %d", kind, len(seen), c.distinct)
		}
	}
}

func TestFaultsInTheSourcesOfValues(t *testing.T) {
	const uses = "\nsteps: [{request: '/${u.id}'}]"
	for text, want := range map[string]string{
		"csv: u.csv" + uses:                                               "1:6: csv should give each file a name",
		"csv: {u: none.csv}" + uses:                                       "1:7: open ",
		"csv: {u: {per: pass}}" + uses:                                    "u needs a file",
		"csv: {u: {file: u.csv, per: user}}" + uses:                       "should be client, pass or request",
		"csv: {u: {file: u.csv, separator: ab}}" + uses:                   "one character",
		"csv: {u: u.csv, v: u.csv}" + uses:                                "no step uses v",
		"csv: {v: u.csv}" + uses:                                          "the scenario's csv has no u",
		"csv: {u: u.csv}\nsteps: [{request: '/${u}'}]":                    "${u.COLUMN}",
		"csv: {u: u.csv}\nsteps: [{request: '/${u.name}'}]":               "u.csv:1:1: there is no column name",
		"random: {client: uuid}\nsteps: [{request: /}]":                   "cannot be a placeholder",
		"random: {v: 5..1}\nsteps: [{request: /}]":                        "from the lower number",
		"random: {v: 1-5}\nsteps: [{request: /}]":                         "a range such as 1..100",
		"random: {v: uuid}\nsteps: [{request: '${v}'}]":                   "a list of /paths",
		"random: {v: uuid}\nsteps: [{request: /, capture: {v: json.id}}]": "a random value already",
	} {
		if _, err := withCSV(t, text, ids(2)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
