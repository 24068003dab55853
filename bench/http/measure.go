package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/busyhour/busyhour/bench/internal/outside"
)

// A job is a load that every tool can be asked for.
type job struct {
	url, dir string
	duration time.Duration
	rate     int // 0 for as fast as replies come
}

// A claim is what a tool reports.
type claim struct {
	requests int64
	p99      time.Duration
}

// A result is a claim, and what was seen from outside.
type result struct {
	claim
	outside.Usage
	served int64
}

// The tool has one core, and nginx another.
const toolCore, serverCore = "1", "0"

// measure runs the tool once. Served returns the server's own count of requests so far.
func (t tool) measure(j job, served func() (int64, error)) (r result, err error) {
	before, err := served()
	if err != nil {
		return r, err
	}
	args, script := t.command(j)
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("taskset", append([]string{"-c", toolCore, t.program}, args...)...)
	cmd.Dir = j.dir
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := os.WriteFile(j.dir+"/"+scriptFile, []byte(script), 0o644); err != nil {
		return r, err
	}
	if err := cmd.Start(); err != nil {
		return r, err
	}
	r.Usage, err = outside.Wait(cmd)
	if err == nil {
		r.claim, err = t.read(j, stdout.Bytes())
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w\n%s%s", t.name, err, &stdout, &stderr)
	}
	after, err := served()
	r.served = after - before
	return r, err
}
