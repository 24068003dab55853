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

// Go 1.5 has five phases, and later versions three. What is between the CPU times
// and the processors has changed often, and we need none of it.
var traceLine = regexp.MustCompile(`gc (\d{1,9}) @(\d{1,9}\.\d+)s \d+%(?: \([a-z ]+\))?: ([\d.+]+) ms clock, ([\d.+/]+) ms cpu, [\w ,>-]*, ([1-9]\d{0,4}) P(?: \(forced\))?\r?\n`)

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
	c.took, c.cpu = sum(clock), sum(cpu)-cpu[len(cpu)-2]
	return c, true
}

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

// A traceSieve takes the collector's lines out of a process's output.
//
// The runtime prints a line in some thirty writes, so a service that logs on
// standard error as well tears most lines apart. But a log's line comes in one
// write, and can be let past while the collector's is still being gathered.
type traceSieve struct {
	from  io.Reader
	found func(cycle)

	buffer  [64 << 10]byte
	pending []byte // the start of a line of the collector's
	rest    bytes.Buffer
}

const longestTraceLine = 512

func (s *traceSieve) Read(p []byte) (int, error) {
	for s.rest.Len() == 0 {
		n, err := s.from.Read(s.buffer[:])
		for part := range bytes.Lines(s.buffer[:n]) {
			s.take(part)
		}
		if err != nil {
			s.giveUp()
			if s.rest.Len() == 0 {
				return 0, err
			}
		}
	}
	return s.rest.Read(p)
}

// take takes a write, or one line of it.
func (s *traceSieve) take(part []byte) {
	if len(s.pending) > longestTraceLine || bytes.HasPrefix(part, []byte("gc ")) {
		s.giveUp()
	}
	if len(s.pending) == 0 && !bytes.Contains(part, []byte("gc ")) {
		s.rest.Write(part)
		return
	}
	line := append(s.pending, part...) //nolint:gocritic // pending stays as it is, if part is a log's
	if part[len(part)-1] != '\n' {
		s.pending = line
	} else if c, ok := parseCycle(line); ok {
		s.pending = s.pending[:0]
		s.found(c)
	} else {
		if len(part) == 1 {
			s.giveUp()
		}
		s.rest.Write(part)
	}
}

func (s *traceSieve) giveUp() {
	s.rest.Write(s.pending)
	s.pending = s.pending[:0]
}
