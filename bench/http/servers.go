package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	access_log off; keepalive_requests 1000000000;
	server {
		listen %s;
		location / { default_type application/json; return 200 '{"status": "ok"}'; }
		location /status { stub_status; }
	}
}`

// An nginx answers as cheaply as a real server can.
type nginx struct {
	url            string
	cmd            *exec.Cmd
	statusRequests int64 // our own requests for its status, which it counts too
}

func startNginx(dir string) (*nginx, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, free.Addr()), 0o644); err != nil {
		return nil, err
	}
	cmd := exec.Command("taskset", "-c", serverCore, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Env = append(cmd.Environ(), "PATH="+os.Getenv("PATH")+":/usr/sbin")
	cmd.Stderr = os.Stderr
	n := &nginx{url: fmt.Sprintf("http://%s/", free.Addr()), cmd: cmd}
	if err := n.cmd.Start(); err != nil {
		return nil, err
	}
	for range 100 {
		time.Sleep(50 * time.Millisecond)
		_, err = n.count()
		if err == nil {
			return n, nil
		}
	}
	n.stop()
	return nil, fmt.Errorf("nginx did not start: %w", err)
}

func (n *nginx) stop() {
	_ = n.cmd.Process.Kill()
	_ = n.cmd.Wait()
}

func (n *nginx) count() (int64, error) {
	resp, err := http.Get(n.url + "status")
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	n.statusRequests++
	text, _ := io.ReadAll(resp.Body) // what is missing fails below
	_, counts, _ := strings.Cut(string(text), "requests\n")
	var accepted, handled, requests int64
	_, err = fmt.Sscan(counts, &accepted, &handled, &requests)
	return requests - n.statusRequests, err
}

// A stalling server answers nothing for a while, timed from its first request.
type stalling struct {
	*httptest.Server
	requests, connections atomic.Int64
}

func startStalling() *stalling {
	s := new(stalling)
	first := sync.OnceValue(time.Now)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		s.requests.Add(1)
		if since := time.Since(first()); since >= stallFrom {
			time.Sleep(stallFrom + stallLength - since)
		}
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	return s
}

func (s *stalling) count() (int64, error) { return s.requests.Load(), nil }
