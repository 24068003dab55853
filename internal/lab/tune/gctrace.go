package tune

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A cycle is one collection, as GODEBUG=gctrace=1 prints it.
type cycle struct {
	number   int
	at, took time.Duration    // at counts from the start of the process
	pauses   [2]time.Duration // the world stops to end the sweep, and to end the mark
	cpu      time.Duration    // without what idle processors did, which cost nothing
	procs    int
}

// traceLine matches a line of gctrace. Go 1.5 has five phases, and later versions have three. The text between the
// CPU times and the number of processors has changed often, and is not needed.
var traceLine = regexp.MustCompile(`gc (\d{1,9}) @(\d{1,9}\.\d+)s \d+%(?: \([a-z ]+\))?: ` +
	`([\d.+]+) ms clock, ([\d.+/]+) ms cpu, [\w ,>-]*, ([1-9]\d{0,4}) P(?: \(forced\))?\r?\n`)

// parseCycle reads a line of gctrace, with its line end.
func parseCycle(line []byte) (c cycle, ok bool) {
	match := traceLine.FindSubmatch(line)
	if match == nil {
		return c, false
	}
	c.number, _ = strconv.Atoi(string(match[1]))
	c.at, _ = time.ParseDuration(string(match[2]) + "s")
	c.procs, _ = strconv.Atoi(string(match[5]))
	clock, cpu := milliseconds(match[3]), milliseconds(match[4])
	// The mark phase has three CPU times: of assists, of workers, and of idle processors.
	if len(clock) < 3 || len(clock) > 5 || len(cpu) != len(clock)+2 {
		return c, false
	}
	c.pauses = [2]time.Duration{clock[0], clock[len(clock)-1]}
	c.took = sum(clock)
	idle := cpu[len(cpu)-2]
	c.cpu = sum(cpu) - idle
	return c, true
}

// milliseconds reads a list of times such as "0.1+2/3/4+0.2". It returns nil if one is not plausible.
func milliseconds(list []byte) []time.Duration {
	var all []time.Duration
	for number := range strings.SplitSeq(strings.ReplaceAll(string(list), "/", "+"), "+") {
		d, err := time.ParseDuration(number + "ms")
		if err != nil || d > 24*time.Hour {
			return nil
		}
		all = append(all, d)
	}
	return all
}

func sum(all []time.Duration) (total time.Duration) {
	for _, d := range all {
		total += d
	}
	return total
}

// A traceFilter is a reader that takes the collector's lines out of a process's output.
//
// The runtime prints one line in about thirty writes. So if the service logs to standard error too, its lines land
// in the middle of the collector's. But a log line comes in one write. The filter lets it pass, and goes on
// gathering the collector's line.
type traceFilter struct {
	from  io.Reader
	found func(cycle)

	buffer  [64 << 10]byte
	pending []byte       // the start of one of the collector's lines
	rest    bytes.Buffer // other output, which waits to be read
}

const maxTraceLine = 512

func (f *traceFilter) Read(p []byte) (int, error) {
	for f.rest.Len() == 0 {
		n, err := f.from.Read(f.buffer[:])
		for part := range bytes.Lines(f.buffer[:n]) {
			f.take(part)
		}
		if err != nil {
			f.giveUp()
			if f.rest.Len() == 0 {
				return 0, err
			}
		}
	}
	return f.rest.Read(p)
}

// take handles one line of a read, or a part without a line end.
func (f *traceFilter) take(part []byte) {
	if len(f.pending) > maxTraceLine || bytes.HasPrefix(part, []byte("gc ")) {
		f.giveUp()
	}
	if len(f.pending) == 0 && !bytes.Contains(part, []byte("gc ")) {
		f.rest.Write(part)
		return
	}

	line := append(f.pending, part...) //nolint:gocritic // pending must stay as it is if part is a log line
	if part[len(part)-1] != '\n' {
		f.pending = line
		return
	}
	if c, ok := parseCycle(line); ok {
		f.pending = f.pending[:0]
		f.found(c)
		return
	}

	// This is a log line. A bare line end, though, ends what is pending, which was not the collector's after all.
	if len(part) == 1 {
		f.giveUp()
	}
	f.rest.Write(part)
}

// giveUp passes on what is pending as ordinary output.
func (f *traceFilter) giveUp() {
	f.rest.Write(f.pending)
	f.pending = f.pending[:0]
}
