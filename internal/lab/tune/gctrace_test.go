package tune

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

const us = time.Microsecond

// One cycle in the form of each version of Go that changed it.
var traceLines = map[string]string{
	"1.5":    "gc 7 @1.250s 3%: 0.010+0.5+0+1.5+0.030 ms clock, 0.040+0+0+0.2/1.0/3.0+0.12 ms cpu, 4->5->2 MB, 5 MB goal, 4 P\n",
	"1.6":    "gc 7 @1.250s 3%: 0.010+2.0+0.030 ms clock, 0.040+0.2/1.0/3.0+0.12 ms cpu, 4->5->2 MB, 5 MB goal, 4 P\n",
	"1.18":   "gc 7 @1.250s 3%: 0.010+2.0+0.030 ms clock, 0.040+0.2/1.0/3.0+0.12 ms cpu, 4->5->2 MB, 5 MB goal, 0 MB stacks, 0 MB globals, 4 P (forced)\r\n",
	"1.26":   "gc 7 @1.250s 3% (checking for goroutine leaks): 0.010+2.0+0.030 ms clock, 0.040+0.2/1.0/3.0+0.12 ms cpu, 4->5->2 MB, 17592186044415 MB goal, 0 MB stacks, 0 MB globals, 4 P\n",
	"tagged": "api | gc 7 @1.250s 3%: 0.010+2.0+0.030 ms clock, 0.040+0.2/1.0/3.0+0.12 ms cpu, 4->5->2 MB, 5 MB goal, 4 P\n",
}

var seventh = cycle{number: 7, at: 1250 * time.Millisecond, took: 2040 * us, pauses: [2]time.Duration{10 * us, 30 * us}, cpu: 1360 * us, procs: 4}

// writes is an output that keeps writes apart.
type writes []string

func (w *writes) Read(p []byte) (int, error) {
	if len(*w) == 0 {
		return 0, io.EOF
	}
	n := copy(p, (*w)[0])
	*w = (*w)[1:]
	return n, nil
}

func filterTrace(output io.Reader) (cycles []cycle, rest string) {
	text, _ := io.ReadAll(&traceFilter{from: output, found: func(c cycle) { cycles = append(cycles, c) }})
	return cycles, string(text)
}

func TestEachVersionsLine(t *testing.T) {
	for version, line := range traceLines {
		cycles, rest := filterTrace(strings.NewReader("gc is a word\n" + line + "panic: the end"))
		if len(cycles) != 1 || cycles[0] != seventh || rest != "gc is a word\npanic: the end" {
			t.Errorf("%s: got %+v, leaving %q", version, cycles, rest)
		}
	}
}

func TestLogLinesWithinTheCollectors(t *testing.T) {
	const log = "2026/01/02 15:04:05 GET / 200\n"
	var output writes
	for _, piece := range strings.SplitAfter(strings.Replace(traceLines["1.6"], "\n", "|\n", 1), " ") {
		for part := range strings.SplitSeq(piece, "|") {
			output = append(output, part, log)
		}
	}
	want := strings.Repeat(log, len(output)/2)
	if cycles, rest := filterTrace(&output); len(cycles) != 1 || cycles[0] != seventh || rest != want {
		t.Errorf("got %+v, leaving %q", cycles, rest)
	}
}

func FuzzOutputFilter(f *testing.F) {
	for _, line := range traceLines {
		f.Add(line + line[:40] + "\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, output := range []io.Reader{strings.NewReader(text), iotest.HalfReader(strings.NewReader(text)), iotest.OneByteReader(strings.NewReader(text))} {
			cycles, rest := filterTrace(output)
			if len(cycles) == 0 && len(rest) != len(text) {
				t.Errorf("no cycle was found, and %q became %q", text, rest)
			}
			for _, c := range cycles {
				if c.procs < 1 || min(c.at, c.took, c.cpu, c.pauses[0], c.pauses[1]) < 0 {
					t.Errorf("%q gives %+v", text, c)
				}
			}
		}
	})
}

func TestOnlyTheServicesCyclesWithinTheLoadCount(t *testing.T) {
	zero := time.Now()
	at := func(ms int) time.Time { return zero.Add(time.Duration(ms) * time.Millisecond) }
	var gc trace
	collect := func(started, number, when int) {
		gc.add(cycle{number: number, at: at(when).Sub(at(started)), pauses: [2]time.Duration{us, 2 * us}, cpu: time.Millisecond, procs: 2}, at(when+1))
	}
	const goRun, service = 0, 500
	collect(goRun, 1, 100)
	collect(service, 1, 600)
	gc.setLoad(at(1000), at(2000))
	for n := 2; n < 20; n++ {
		collect(goRun, n, 1000+10*n)
		if n < 6 && n != 4 { // that line is lost
			collect(service, n, 1005+10*n)
		}
	}
	collect(service, 6, 2100)

	rec := measure.Record{Histograms: map[string]*measure.Histogram{}, Series: map[string]measure.Series{}}
	gc.busiest(at(service)).addTo(&rec, time.Second)
	if m := rec.Metrics; m[Cycles] != 4 || m[Paused] != 12000 || m[CollectorShare] < 0.199 || m[CollectorShare] > 0.201 || len(rec.Series[Collections]) != 3 {
		t.Errorf("got %v and %v", m, rec.Series)
	}
	if gc.busiest(at(700)) != nil {
		t.Error("an older process's cycles passed for the service's")
	}
}
