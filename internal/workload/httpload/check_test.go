package httpload

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestChecks(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			_, _ = io.WriteString(zipped, `{"user": "hunter0", "price": 1.50, "id": 9007199254740993, "ok": true, "items": [{"n": 1}], "error": null}`)
		})
		for check, want := range map[string]string{
			"contains: [hunter${client}, price]": "", "contains: [price, hunter${request}]": "(contains) failed: the body lacks the text",
			"lacks: Exception": "", "lacks: hunter": "the body has the text",
			`matches: 'hunter\d'`: "", `matches: ^hunter`: "does not match",
			"json.user: hunter${client}": "", "json.user: hunter2": "line 4 (json.user) failed: the reply has another value",
			"json.price: 1.5": "", "json.price: '1.5'": "another value",
			"json.id: 9007199254740993": "", "json.id: 9007199254740992": "another value",
			"json.ok: True": "", "json.items[0].n:": "", "json.items[1]:": "the reply has none",
			"json.error: null": "", "json.user: null": "the reply has one",
			"header.Content-Encoding: gzip": "", "cookie.id:": "the reply has none",
		} {
			rec := run(Load{URL: url, Scenario: must(parseScenario("s", "steps:\n- request: /\n  check:\n    "+check, nil)), Requests: 1})
			failed := rec.Metrics["errors_check"] == 1 && rec.Metrics["ops"] == 0
			if failed != (want != "") || !strings.Contains(rec.Reason, want) || strings.Contains(rec.Reason, "hunter") {
				t.Errorf("%s: the record is %s: %s", check, rec.Status, rec.Reason)
			}
		}
	})
}

func TestABodyThatCannotBeReadPassesNoCheck(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "br")
			_, _ = io.WriteString(w, "\x1b\x04")
		})
		rec := run(Load{URL: url, Scenario: must(parseScenario("s", "steps: [{request: /, check: {lacks: error}}]", nil)), Requests: 1})
		if rec.Metrics["errors_check"] != 1 || !strings.Contains(rec.Reason, "compressed with br") {
			t.Errorf("the record is %s: %s", rec.Status, rec.Reason)
		}
	})
}

func TestASetUpThatFailsItsCheckIsTornDown(t *testing.T) {
	const text = "setup: [{request: /in, check: {contains: welcome}, capture: {id: json.id}}]\nsteps: [{request: /}]\nteardown: [{request: '/out/${id}'}]"
	onBothEngines(t, func(t *testing.T, run runner) {
		url, seen := record(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"id": 7}`) })
		run(Load{URL: url, Scenario: must(parseScenario("s", text, nil)), Requests: 1})
		wantLines(t, seen(), "GET /in", "GET /out/7")
	})
}

func TestFaultsInACheck(t *testing.T) {
	for check, want := range map[string]string{
		"ok": "should say what to look for", "{has: x}": `unknown check "has"`, "{matches: '('}": "missing closing )",
		"{contains: ''}": "would check nothing", "{matches: '${client}'}": "takes no placeholder", "{json.a: '${b}'}": "no earlier step captures",
	} {
		if _, err := parseScenario("s", "steps: [{request: /, check: "+check+"}]", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", check, err, want)
		}
	}
}

func TestTheFirstFailureIsShownAndNotRecorded(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url, _ := serveRaw(t, func(conn net.Conn, n int) bool {
			if n == 1 {
				return say(conn, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
			}
			return say(conn, "HTTP/1.1 403 No\r\nWhy: hunter3\r\nContent-Length: 12\r\n\r\nhunter4\n\x1b[2J")
		})
		var shown []string
		l := Load{URL: url + "/${request}", Request: Request{Headers: []string{"Host: h", "Key: hunter1"}, Body: &Body{Text: "hunter2"}}, Requests: 4}
		l.OnFailure = func(exchange string) { shown = append(shown, exchange) }
		rec := run(l)
		wantLines(t, shown, `The first request to fail, of client 0: the status was 403 Forbidden, not `+statuses(nil).String()+`
> POST /2 HTTP/1.1
> Host: h
> User-Agent: busyhour
> Content-Type: application/x-www-form-urlencoded
> Key: hunter1
> Content-Length: 7
>
> hunter2
< 403 Forbidden
< Content-Length: 12
< Why: hunter3
<
< hunter4
< `+"\ufffd[2J\n")
		wantMetrics(t, rec, measure.Metrics{"ops": 1, "errors_status": 3})
		if text := string(must(json.Marshal(rec))); strings.Contains(text, "hunter") {
			t.Error(text)
		}
	})
}

func TestAReplyThatIsCutShortIsShownAsFarAsItCame(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url, _ := serveRaw(t, func(conn net.Conn, _ int) bool {
			say(conn, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")
			return false
		})
		var shown string
		rec := run(Load{URL: url, Requests: 1, OnFailure: func(exchange string) { shown = exchange }})
		wantMetrics(t, rec, measure.Metrics{"errors_closed": 1, "status_200": 0})
		if !strings.HasSuffix(shown, "< 200 OK\n< Content-Length: 99\n<\n< half\n") {
			t.Error(shown)
		}
	})
}
