package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// capturedMessages is how many messages the capture has, before -scale.
const capturedMessages = 250_000

// captureDecoding measures the command asn1 decode on a capture of real NGAP messages, against the release's.
type captureDecoding struct {
	protocol
	file             string
	octets, messages int
	today            string      // the path of today's program
	released         string      // the path of the release's program, or empty
	skipped          missingTool // why released is empty, unless the user left it out
}

func buildCaptureDecoding() (*captureDecoding, error) {
	c := &captureDecoding{protocol: protocolNamed("ngap"), file: inGenerated("ngap.pcap"), messages: sizes(capturedMessages)[0]}
	var err error
	c.today, err = buildCommand(inBench())
	if err != nil {
		return nil, err
	}
	if err := c.writeFile(); err != nil {
		return nil, err
	}
	if skip.has(releasedGenerated) {
		return c, nil
	}
	release, err := releaseBench()
	if errors.As(err, &c.skipped) {
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	c.released, err = buildCommand(release)
	return c, err
}

// writeFile makes a capture that has the corpus's messages in turn, over and over.
func (c *captureDecoding) writeFile() error {
	messages, err := corpusMessages(c.protocol)
	if err != nil {
		return err
	}
	file, err := sctpCapture(ngapPort, c.messages, func(i int) []byte { return messages[i%len(messages)].octets })
	if err != nil {
		return err
	}
	c.octets = len(file)
	return os.WriteFile(c.file, file, 0o666)
}

// A captureRun is one program with one number of cores.
type captureRun struct {
	program string
	cores   int
}

func (c *captureDecoding) measure(r *report) error {
	programs := []string{c.today}
	if c.released != "" {
		programs = append(programs, c.released)
	}
	counts := []int{1}
	if all := runtime.GOMAXPROCS(0); all > 1 {
		counts = append(counts, all)
	}
	var runs []captureRun
	for _, cores := range counts {
		for _, program := range programs {
			runs = append(runs, captureRun{program, cores})
		}
	}
	if err := c.checkOutputs(runs); err != nil {
		return err
	}
	times := map[captureRun]*series{}
	for range cmp.Or(*rounds, 3) {
		for _, run := range runs {
			took, err := c.run(run, nil)
			if err != nil {
				return err
			}
			times[run] = cmp.Or(times[run], new(series))
			times[run].samples = append(times[run].samples, sample{nanoseconds: float64(took)})
		}
	}
	r.tables = append(r.tables, c.table(counts, times))
	return nil
}

// checkOutputs has each run print the capture once. All must give the same text, with a line for each message.
func (c *captureDecoding) checkOutputs(runs []captureRun) error {
	var first []byte
	for _, run := range runs {
		var lines lineCounter
		sum := sha256.New()
		if _, err := c.run(run, io.MultiWriter(sum, &lines)); err != nil {
			return err
		}
		if int(lines) != c.messages {
			return fmt.Errorf("%s printed %d lines for %d messages", run.program, lines, c.messages)
		}
		if first != nil && !bytes.Equal(first, sum.Sum(nil)) {
			return fmt.Errorf("%v and %v print %s differently", runs[0], run, c.file)
		}
		first = sum.Sum(nil)
	}
	return nil
}

// run returns how long the whole command took. If out is nil, its output goes to the null device.
func (c *captureDecoding) run(run captureRun, out io.Writer) (time.Duration, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(run.program, "asn1", "decode", "--spec", c.folder(), c.file)
	cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", run.cores))
	cmd.Stdout = out
	cmd.Stderr = &stderr
	start := (*exec.Cmd).Start
	if run.cores == 1 {
		start = startOnOneCore
	}
	began := time.Now()
	if err := start(cmd); err != nil {
		return 0, err
	}
	if err := cmd.Wait(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%.2000s", run.program, err, stderr.Bytes())
	}
	return time.Since(began), nil
}

func (c *captureDecoding) table(counts []int, times map[captureRun]*series) *table {
	t := &table{
		title: "From a capture to JSON",
		lead: fmt.Sprintf("`asn1 decode` on %s of capture, with %d messages (%s). "+
			"The time includes reading the specification, and the output goes to the null device.",
			size(float64(c.octets)), c.messages, c.title),
		header: []string{"Cores", releaseName, "Today"},
	}
	if c.skipped != "" {
		t.notes = append(t.notes, skippedNote(c.title, releaseName, c.skipped))
	}
	rate := func(program string, cores int) float64 {
		return float64(c.octets) / times[captureRun{program, cores}].median().nanoseconds * 1e9
	}
	for _, cores := range counts {
		now := rate(c.today, cores)
		row := []string{fmt.Sprint(cores), "", size(now) + "/s"}
		if c.released != "" {
			then := rate(c.released, cores)
			row[1] = size(then) + "/s"
			row[2] += fmt.Sprintf(", **%.1f×**", now/then)
		}
		t.rows = append(t.rows, row)
	}
	return t
}
