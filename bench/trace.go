package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/busyhour/busyhour/bench/internal/outside"
)

// How many messages the captures have, before -scale.
const (
	tracedMessages  = 200_000
	crowdedMessages = 1_000_000
)

// tracing measures the command trace against tshark, and its memory when no UE ever leaves.
type tracing struct {
	protocol
	program      string
	busy         tracedCapture // UEs that come and go
	crowd        tracedCapture // UEs that never leave
	tsharkAbsent missingTool
}

type tracedCapture struct {
	file     string
	messages int
}

func buildTracing() (*tracing, error) {
	t := &tracing{
		protocol: protocolNamed("ngap"),
		busy:     tracedCapture{inGenerated("calls.pcap"), sizes(tracedMessages)[0]},
		crowd:    tracedCapture{inGenerated("crowd.pcap"), sizes(crowdedMessages)[0]},
	}
	var err error
	t.program, err = buildCommand(inBench())
	if err != nil {
		return nil, err
	}
	_, err = versionOf("install tshark", "tshark", "--version")
	if err != nil && !errors.As(err, &t.tsharkAbsent) {
		return nil, err
	}
	c, err := readCall(t.folder())
	if err != nil {
		return nil, err
	}
	if err := c.write(t.busy, len(c.steps)); err != nil {
		return nil, err
	}
	return t, c.write(t.crowd, 1)
}

// tsharkCommand asks tshark for the fields that a line of trace has. Tshark does not follow
// UEs or look up names, so it has less work to do.
func tsharkCommand(file string) []string {
	command := []string{"tshark", "-n", "-o", "nas-5gs.null_decipher:TRUE", "-r", file, "-T", "fields"}
	for _, field := range []string{
		"frame.number", "frame.time_epoch", "ip.src", "ip.dst", "ngap.procedureCode", "ngap.RAN_UE_NGAP_ID", "ngap.AMF_UE_NGAP_ID",
		"ngap.Cause", "nas_5gs.mm.suci.msin", "nas_5gs.mm.message_type", "nas_5gs.sm.message_type", "nas_5gs.mm.5gmm_cause",
	} {
		command = append(command, "-e", field)
	}
	return command
}

func (t *tracing) command(file string, flags ...string) []string {
	return append([]string{t.program, "trace", "--spec", t.folder(), file}, flags...)
}

// A traceRun is a row of the table.
type traceRun struct {
	title   string
	command []string
	lines   int // that it must print, or 0 for any
	times   series
	memory  int64
}

func (t *tracing) measure(r *report) error {
	busy, crowd := t.busy, t.crowd
	runs := []*traceRun{
		{title: "`trace`", command: t.command(busy.file), lines: busy.messages},
		{title: "`trace --json`", command: t.command(busy.file, "--json"), lines: busy.messages},
		{title: "`trace --procedures`", command: t.command(busy.file, "--procedures")},
	}
	tshark := &traceRun{title: "`tshark -T fields`", command: tsharkCommand(busy.file), lines: busy.messages}
	if t.tsharkAbsent == "" {
		runs = append(runs, tshark)
	}
	for range cmp.Or(*rounds, 3) {
		for _, run := range runs {
			if err := run.once(); err != nil {
				return err
			}
		}
	}
	speed := &table{
		title: "Tracing",
		lead: fmt.Sprintf("%d NGAP messages of UEs that register, get a session and are released, on one core. "+
			"The time includes starting, and reading the specification.", busy.messages),
		header: []string{"Command", "Time", "Peak memory", "Speed-up"},
	}
	for _, run := range runs {
		row := run.cells()
		if run != tshark && t.tsharkAbsent == "" {
			row[3] = fmt.Sprintf("**%.0f×**", tshark.times.median().nanoseconds/run.times.median().nanoseconds)
		}
		speed.rows = append(speed.rows, row)
	}
	if t.tsharkAbsent != "" {
		speed.notes = append(speed.notes, skippedNote(t.title, "tshark", t.tsharkAbsent))
	}

	memory := &table{
		title:  "Tracing a crowd",
		lead:   fmt.Sprintf("%d Registration requests, each of a new UE that is never answered or released.", crowd.messages),
		header: speed.header[:3],
	}
	results := inGenerated("trace-results")
	for _, run := range []*traceRun{
		{title: "`trace`", command: t.command(crowd.file), lines: crowd.messages},
		{title: "`trace --out`", command: t.command(crowd.file, "--out", results)},
	} {
		if err := run.once(); err != nil {
			return err
		}
		memory.rows = append(memory.rows, run.cells()[:3])
	}
	r.tables = append(r.tables, speed, memory)
	return os.RemoveAll(results)
}

func (run *traceRun) cells() []string {
	memory := ""
	if run.memory > 0 {
		memory = size(float64(run.memory))
	}
	return []string{run.title, duration(run.times.median().nanoseconds), memory, ""}
}

// once runs the command with its output to a file, which it checks after the clock has stopped.
func (run *traceRun) once() error {
	out, err := os.Create(inGenerated("trace.txt"))
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	defer out.Close()

	var stderr bytes.Buffer
	cmd := exec.Command(run.command[0], run.command[1:]...)
	cmd.Stdout = out
	cmd.Stderr = &stderr
	began := time.Now()
	if err := startOnOneCore(cmd); err != nil {
		return err
	}
	usage, err := outside.Wait(cmd)
	if err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", run.title, err, stderr.Bytes())
	}
	run.times.samples = append(run.times.samples, sample{nanoseconds: float64(time.Since(began))})
	run.memory = max(run.memory, usage.PeakBytes)

	var lines lineCounter
	if _, err := io.Copy(&lines, io.NewSectionReader(out, 0, 1<<62)); err != nil {
		return err
	}
	if run.lines > 0 && int(lines) != run.lines {
		return fmt.Errorf("%s printed %d lines for %d messages", run.title, lines, run.lines)
	}
	return nil
}
