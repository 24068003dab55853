package httpload

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/session"
)

// record serves as answer does, and notes each request with the named headers.
func record(t *testing.T, answer http.HandlerFunc, headers ...string) (url string, seen func() []string) {
	var (
		mu    sync.Mutex
		lines []string
	)
	url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		line := []string{r.Method, r.RequestURI}
		r.Header.Set("Host", r.Host)
		for _, name := range headers {
			line = append(line, r.Header[name]...)
		}
		mu.Lock()
		lines = append(lines, strings.TrimSpace(strings.Join(line, " ")+" "+string(must(io.ReadAll(r.Body)))))
		mu.Unlock()
		answer(w, r)
	})
	return url, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(lines)
	}
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestValuesAreEscapedForWhereTheyLand(t *testing.T) {
	scenario := must(parseScenario("s", `
headers:
  X-Token: ${odd}
setup:
  - request: POST /login
    capture:
      odd: json.a[1]["b.c"]
      big: $.n
      object: json.a.0
      up: json.up
      sid: cookie.sid
      where: header.location
steps:
  - request: PUT /é ${odd}/${up}?q=${odd}&n=${big}
    headers: {X-Token: , Cookie: "sid=${sid}; odd=${odd}"}
    json:
      text: is ${odd}
      whole: ${odd}
      typed: [1.10, 010, "1", true, FALSE, "True", no, Null, ~, "${big}", ${big}, {"n": ${big}}, u${client}, $x, '$${x}']
      n: ${big}
      o: ${object}
  - request: POST ${where}&more=${client}
    body: a=${odd}&r=${request}
  - request: POST /xml
    headers: {content-type: text/xml, X-Token: }
    body: <a>${odd}</a>
  - request: POST /text
    headers: {X-Token: }
    json: '{"q\"": ${odd}, "r": "${object}"}'
`, nil))
	onBothEngines(t, func(t *testing.T, run runner) {
		url, seen := record(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Set-Cookie"] = []string{"other=1", "sid=a=b; Path=/; HttpOnly"}
			w.Header().Set("Location", "https://elsewhere.invalid/v1/s%2F1?x=1#f")
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			_, _ = io.WriteString(zipped, `{"a": [{"k": [1, 2]}, {"b.c": "<\"/&;\r\nX: y"}], "n": 12345678901234567890, "up": ".."}`)
		}, "X-Token", "Cookie", "X")
		wantMetrics(t, run(Load{URL: url + "/api/?key=k", Scenario: scenario, Requests: 1, FirstClient: 7}), measure.Metrics{"ops": 4})
		const inURL, inJSON = "%3C%22%2F%26%3B%0D%0AX%3A%20y", `<\"/&;\u000D\u000AX: y`
		wantLines(t, seen(),
			"POST /api/login?key=k",
			"PUT /api/%C3%A9%20"+inURL+"/%2E%2E?q="+inURL+`&n=12345678901234567890&key=k sid=a=b; odd=<"/&%3B%0D%0AX: y `+
				`{"text":"is `+inJSON+`","whole":"`+inJSON+`","typed":[1.10,"010","1",true,false,"True","no",null,null,"12345678901234567890",12345678901234567890,{"n":12345678901234567890},"u7","$x","${x}"],"n":12345678901234567890,"o":{"k":[1,2]}}`,
			`POST /v1/s%2F1?x=1&more=7 <"/&;%0D%0AX: y a=`+inURL+"&r=3",
			"POST /api/xml?key=k <a>&lt;&quot;/&amp;;\r\nX: y</a>",
			`POST /api/text?key=k {"q\"": "`+inJSON+`", "r": "{\"k\":[1,2]}"}`)
	})
}

func TestCurlsFlags(t *testing.T) {
	t.Setenv("PASSWORD", `p@ss:"/`)
	for _, portable := range []bool{false, true} {
		url, seen := record(t, func(http.ResponseWriter, *http.Request) {}, "Host", "User-Agent", "Content-Type", "Content-Length", "Authorization", "A")
		run, host := runnerFor(t, portable), strings.TrimPrefix(url, "http://")
		run(Load{URL: "me:${env.PASSWORD}@" + host + "?a=b c#part", Requests: 1})
		run(Load{URL: url, Requests: 1, Request: Request{Method: "put", Headers: []string{"host: h", "User-Agent:", "A: 1", "a:2"}}})
		run(Load{URL: url, Requests: 1, Request: Request{Headers: []string{"Host: h"}, Body: &Body{Text: `{"p": "${env.PASSWORD}"}`}}})
		wantLines(t, seen(),
			"GET /?a=b%20c "+host+" busyhour Basic bWU6cEBzczoiLw==",
			"PUT / h 0 1 2",
			`POST / h busyhour application/x-www-form-urlencoded 17 {"p": "p@ss:\"/"}`)
	}
}

func TestWhatFollowsAFailedStep(t *testing.T) {
	scenario := must(parseScenario("s", `
setup:
  - {request: "POST /in/${client}", capture: {id: header.Id}}
  - {request: "POST /also/${client}", capture: {more: header.Id}}
steps:
  - {request: "POST /make/${request}", capture: {item: header.Id}}
  - {request: "DELETE /item/${item}"}
teardown:
  - {request: "DELETE /also/${more}"}
  - {request: "DELETE /in/${id}"}
`, nil))
	onBothEngines(t, func(t *testing.T, run runner) {
		for client, want := range [][]string{
			{"POST /in/0"},
			{"POST /in/1", "POST /also/1", "DELETE /in/i1"},
			{"POST /in/2", "POST /also/2", "POST /make/3", "DELETE /item/i3", "POST /make/5", "POST /make/6", "DELETE /also/i2", "DELETE /in/i2"},
		} {
			url, seen := record(t, func(w http.ResponseWriter, r *http.Request) {
				if path := r.URL.Path; path == "/in/0" || path == "/also/1" || path == "/make/5" {
					w.WriteHeader(http.StatusConflict)
				} else if path != "/make/6" {
					w.Header().Set("Id", "i"+path[len(path)-1:])
				}
			})
			rec := run(Load{URL: url, Scenario: scenario, Requests: 3, FirstClient: client})
			wantLines(t, seen(), want...)
			wantMetrics(t, rec, measure.Metrics{"errors_status": 1, "errors_capture": float64(client / 2), "skipped": float64(client)})
		}
	})
}

func TestTheModelTearsDownWhenStopped(t *testing.T) {
	for _, portable := range []bool{false, true} {
		service := session.New(session.Config{TTL: time.Hour, MaxSessions: 100})
		ctx, stop := context.WithCancel(t.Context())
		var (
			rows strings.Builder
			open int
		)
		watch := func(measuring context.Context, live measure.Live) {
			for live.Ops() < 20 {
				time.Sleep(time.Millisecond)
			}
			if n := live.Snapshot().Histograms[load.Latency].Count(); n < 20 {
				t.Errorf("a snapshot has %d requests", n)
			}
			stop()
			<-measuring.Done()
			open = service.Stats().Sessions
		}
		rec := must(Load{
			URL: serve(t, service.ServeHTTP), Scenario: must(Model()), Clients: 5, Threads: 2, Timeout: time.Minute,
			Rows: &rows, Watchers: []measure.Watcher{watch}, portable: portable,
		}.Run(ctx))
		stats := service.Stats()
		if open != 5 || stats.Deleted != 5 || rec.Status != measure.OK {
			t.Errorf("%d were open before the tear-down, and then %+v. %s", open, stats, rec.Reason)
		}
		wantMetrics(t, rec, measure.Metrics{"step_login_ops": 5, "step_logout_ops": 5, "requests": float64(strings.Count(rows.String(), "\n") - 1)})
	}
}

func TestTheLoadWaitsForItsStart(t *testing.T) {
	at := time.Now().Add(50 * time.Millisecond)
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if time.Now().Before(at) {
			w.WriteHeader(http.StatusTooEarly)
		}
	})
	wantMetrics(t, runnerFor(t, false)(Load{URL: url, Requests: 1, Settings: load.Settings{AwaitStart: func(ctx context.Context) { _, _ = measure.WaitUntil(ctx, at) }}}), measure.Metrics{"ops": 1})
}

func TestSecretsReachNoOutput(t *testing.T) {
	const secret = "hunter2"
	t.Setenv("SECRET", secret)
	t.Setenv("BROKEN", secret+"\n")
	scenario := must(parseScenario("s", `steps: [{request: "POST /${env.SECRET}?k=`+secret+`", json: ["${env.SECRET}"], capture: {a: json.a}}]`, nil))
	for _, portable := range []bool{false, true} {
		for _, answer := range []string{"", "%s\r\n\r\n", "HTTP/1.1 200 OK\r\n%s\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: %s\r\n\r\n", "HTTP/1.1 401 %s\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n%s"} {
			url, _ := serveRaw(t, func(conn net.Conn, _ int) bool { return !say(conn, strings.ReplaceAll(answer, "%s", secret)) })
			for _, s := range []*Scenario{nil, scenario} {
				var rows strings.Builder
				rec := runnerFor(t, portable)(Load{
					URL: strings.Replace(url, "//", "//me:"+secret+"@", 1) + "/${env.SECRET}?key=" + secret, Scenario: s, Requests: 1, Rows: &rows,
					Request: Request{Headers: []string{"X-Key: " + secret}, Body: &Body{Text: secret}},
				})
				if all := string(must(json.Marshal(rec))) + rows.String(); strings.Contains(all, secret) {
					t.Errorf("the secret is in %s", all)
				}
			}
		}
	}
	for _, bad := range []Load{
		{URL: "http://me:" + secret + "@/"}, {URL: "http://me:" + secret + "/x@h"}, {URL: "h/%zz" + secret}, {URL: secret + "://h"},
		{Request: Request{Headers: []string{"Bearer " + secret}}}, {Request: Request{Headers: []string{"Bearer " + secret + ":x"}}},
		{Request: Request{Headers: []string{"A: " + secret + "\r\nB: c"}}}, {Request: Request{Headers: []string{"A: ${env.BROKEN}"}}},
		{Request: Request{Body: &Body{Text: "${" + secret}}}, {Request: Request{Method: "GET /" + secret}},
	} {
		bad.Clients, bad.Timeout = 1, time.Second
		if bad.URL == "" {
			bad.URL = "127.0.0.1"
		}
		if err := bad.Check(); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%+v gives %v", bad, err)
		}
	}
}

func TestAScenarioAsPeopleSaveIt(t *testing.T) {
	pasted := regexp.MustCompile(`(?m)^ +|: `).ReplaceAllStringFunc(ModelText, strings.NewReplacer(" ", "\u00a0").Replace)
	wide := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(ModelText, "\n", "\r\n")))
	for _, text := range []string{"\ufeff" + ModelText, "My scenario\n\n" + ModelText, "```yaml\n" + ModelText + "```\n", strings.ReplaceAll(ModelText, "steps:", "Steps:"), pasted, wide,
		strings.NewReplacer("POST ", "POST\u00a0", "PATCH ", "PATCH\u00a0 ").Replace(ModelText)} {
		path := filepath.Join(t.TempDir(), "session.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadScenario(path, nil, nil); err != nil || !reflect.DeepEqual(got, must(Model())) {
			t.Errorf("%.40q gives %+v, %v", text, got, err)
		}
	}
}

func TestFaultsInAScenario(t *testing.T) {
	bomb := "steps:\n- request: /\n  json:\n    a0: &a0 [xxxxxxxxxx]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"":                                 "1:1: the scenario has no steps",
		"step: []":                         `1:1: unknown key "step"; a scenario has headers, setup, steps, teardown, csv, random; did you mean steps?`,
		"steps: [{name: a}]":               "1:9: the step needs a request",
		"steps:\n- request: GET x":         "2:12: a request should be a method and a /path",
		"steps:\n- request: GET http://h/": "2:12: a request should be",
		"steps:\n- request: /50%":          "2:12: a % in a URL",
		"steps:\n- request: /${a}\n  capture: {a: json.a}":             "2:12: no earlier step captures ${a}",
		"steps:\n- request: /${clinet}":                                "did you mean client?",
		"steps:\n- request: /${env.NOT_SET_ANYWHERE}":                  "2:12: the environment variable NOT_SET_ANYWHERE is not set",
		"steps:\n- request: /\n  name: =1+1":                           "3:9: a step's name should start",
		"steps:\n- {request: /, name: a b}\n- {request: /, name: A-b}": `3:22: line 2 has a step named "A-b" already`,
		"steps:\n- request: /\n  expect: [200, ok]":                    `3:17: "ok" is not a final status`,
		"steps:\n- request: /\n  capture: {a: body}":                   `3:16: "body" should be json.PATH`,
		"steps:\n- request: /\n  capture: {client: json}":              `3:13: "client" cannot be a placeholder`,
		"steps:\n- request: /\n  json: '{a}'":                          "3:9: this is not valid JSON",
		"steps:\n- request: /\n  json: {}\n  body: a":                  "4:9: a step has one body",
		"steps:\n- request: /\n  file: nowhere":                        "3:9: open nowhere",
		"steps:\n- request: /\n  headers: {A: \"b\\r\\nC: d\"}":        "3:13: the header A holds a line break",
		"steps:\n- request: /\n  headers: {content-length: 1}":         "3:13: the header Content-Length cannot be set",
		"steps:\n- request: /\n  headers: {A: Bearer\u00a0b}":          "3:13: the header A holds a no-break space",
		"steps: [{request: /${client}, expect: ok}]":                   `1:39: "ok" is not a final status`,
		bomb: "json may come to 1 MiB",
	} {
		if _, err := parseScenario("s.yaml", text, nil); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "s.yaml:") {
			t.Errorf("%.80q gives %v", text, err)
		}
	}
}

// FuzzScenario holds that whatever the scenario, URL and values, a request is one request, with only its own headers.
func FuzzScenario(f *testing.F) {
	f.Add(ModelText, "u:p@h:1/a?b", "\r\nX: y")
	f.Add("random: {a: 1..5, b: [/x]}\nsteps: [{request: '${b}?${a}', check: {json.a: 1, matches: x}}, pause: 1s..2s]", "h", "")
	f.Add(twoSteps, "https://[::1]/${client}", " HTTP/1.1")
	f.Fuzz(func(t *testing.T, text, url, captured string) {
		scenario, err := parseScenario("s", strings.NewReplacer("file", "body", "csv", "random").Replace(strings.ToLower(text)), nil) // so that it reads none
		if err != nil {
			return
		}
		p, err := Load{URL: url, Scenario: scenario, Clients: 1, Timeout: 1}.plan()
		if err != nil {
			return
		}
		reference, _ := resolve("/", captured)
		values := slices.Repeat([]value{{set: true, text: captured, reference: reference}}, p.slots)
		for _, s := range p.steps {
			lines := strings.Split(string(s.appendHead(nil, values, 1)), "\n")
			if len(lines) != len(s.headers)+5 || strings.Count(lines[0], " ") != 2 {
				t.Errorf("the request is %q", lines)
			}
		}
	})
}

func FuzzCapture(f *testing.F) {
	f.Add(`json.a[0]["b"]`, `{"a": [{"b": {"c": 1}}]}`)
	f.Add("cookie.a", "a=b; Path=/")
	f.Fuzz(func(t *testing.T, source, text string) {
		if c, err := parseCapture(source); err == nil {
			v, err := c.take(&reply{header: http.Header{"Set-Cookie": {text}}, body: []byte(text)})
			if err == nil && !json.Valid(asJSON.append(nil, &v)) {
				t.Errorf("%+v does not make JSON", v)
			}
		}
	})
}
