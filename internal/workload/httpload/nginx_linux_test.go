package httpload

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/measure"
)

// nginx closes a connection after seven requests, sends what it compresses in
// chunks, and without chunks ends it by closing.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
http {
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	access_log access.log; keepalive_requests 7; gzip on; gzip_types *; root .;
	server {
		listen %s;
		location = /empty { return 204; }
		location = /unframed { chunked_transfer_encoding off; try_files /large.json =404; }
		location = /upload { client_max_body_size 1k; return 200; }
	}
}`

const nginxScenario = `
steps:
  - {request: GET /large.json, capture: {tag: header.ETag, end: json.end}}
  - {request: POST /upload, file: large.json, expect: 413}
  - {request: "HEAD /${end}"}
  - {request: GET /large.json, headers: {If-None-Match: "${tag}"}, expect: 304}
  - {request: GET /large.json, headers: {Accept-Encoding: gzip}, capture: {end: json.end}}
  - {request: POST /empty, body: a, headers: {Expect: 100-continue}, expect: 204}
  - {request: GET /large.json, headers: {Range: bytes=0-9}, expect: 206}
  - {request: GET /missing, expect: 4xx}
  - {request: GET /large.json}
  - {request: GET /unframed, headers: {Accept-Encoding: gzip}, capture: {end: json.end}}
`

func TestAgainstNginx(t *testing.T) {
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
		if err != nil {
			corpus.Missing(t, "nginx")
		}
	}
	onBothEngines(t, func(t *testing.T, run runner) {
		l, dir := must(net.Listen("tcp", "127.0.0.1:0")), t.TempDir()
		l.Close()
		for name, text := range map[string]string{
			"nginx.conf": fmt.Sprintf(nginxConfig, l.Addr()), "s.yaml": nginxScenario,
			"large.json": `{"pad": "` + strings.Repeat("x", 100_000) + `", "end": "large.json"}`,
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		nginx := exec.CommandContext(t.Context(), program, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
		nginx.Stderr = t.Output()
		if err := nginx.Start(); err != nil {
			t.Fatal(err)
		}
		for began := time.Now(); time.Since(began) < 30*time.Second; time.Sleep(5 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(dir, "nginx.pid")); err == nil { // which it writes once it listens
				break
			}
		}

		rec := run(Load{URL: l.Addr().String(), Scenario: must(ReadScenario(filepath.Join(dir, "s.yaml"), nil, nil)), Clients: 3, Requests: 4})
		_ = nginx.Process.Signal(syscall.SIGQUIT)
		_ = nginx.Wait()
		logged := bytes.Count(must(os.ReadFile(filepath.Join(dir, "access.log"))), []byte("\n"))
		wantMetrics(t, rec, measure.Metrics{"ops": 120, "errors": 0, "requests": float64(logged)})
	})
}
