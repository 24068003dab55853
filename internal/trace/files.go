package trace

import (
	"cmp"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/transcode"
)

// A captured message is valid until the next of its file is read.
type captured struct {
	*traffic.Message
	file int // its place among the files
}

// read yields the messages of all the files, in the order of their times. So captures
// of two interfaces are read side by side, and the parts of one capture in turn.
func (d *decoder) read(files []string) iter.Seq[*captured] {
	if len(files) <= 1 {
		return d.readFile(cmp.Or(cmp.Or(files...), "-"), 0)
	}
	return func(yield func(*captured) bool) {
		waiting := byStart(files)
		var open []*openFile
		defer func() {
			for _, f := range open {
				f.stop()
			}
		}()
		for len(waiting)+len(open) > 0 {
			var first *openFile
			if len(open) > 0 {
				first = slices.MinFunc(open, (*openFile).compare)
			}
			// A file is opened only when its time has come, as there may be thousands.
			if first == nil || len(waiting) > 0 && !waiting[0].start.After(first.head.Packet.Time) {
				first = new(openFile)
				first.next, first.stop = iter.Pull(d.readFile(files[waiting[0].file], waiting[0].file))
				open, waiting = append(open, first), waiting[1:]
			} else if !yield(first.head) {
				return
			}
			first.head, _ = first.next()
			open = slices.DeleteFunc(open, func(f *openFile) bool { return f.head == nil })
		}
	}
}

type openFile struct {
	head *captured // its next message
	next func() (*captured, bool)
	stop func()
}

func (f *openFile) compare(other *openFile) int {
	return cmp.Or(f.head.Packet.Time.Compare(other.head.Packet.Time), cmp.Compare(f.head.file, other.head.file))
}

type fileStart struct {
	file  int
	start time.Time
}

func byStart(files []string) []fileStart {
	starts := make([]fileStart, len(files))
	for i, name := range files {
		starts[i] = fileStart{i, startOf(name)}
	}
	slices.SortStableFunc(starts, func(a, b fileStart) int { return a.start.Compare(b.start) })
	return starts
}

// startOf returns the time of a capture's first payload. It returns zero for a pipe, which
// can be read only once, and for a file with a fault, which readFile will report.
func startOf(name string) time.Time {
	info, err := os.Stat(name)
	if name == "-" || err != nil || !info.Mode().IsRegular() {
		return time.Time{}
	}
	file, err := os.Open(name)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	options := input.Options{Format: input.Capture, Select: func(*input.Packet) bool { return true }}
	for m, err := range input.Messages(file, name, options) {
		if err == nil {
			return m.Packet.Time
		}
	}
	return time.Time{}
}

func (d *decoder) readFile(name string, index int) iter.Seq[*captured] {
	return func(yield func(*captured) bool) {
		file, label := os.Stdin, "stdin"
		if name != "-" {
			opened, err := os.Open(name)
			if err != nil {
				d.addNote(badInput, err)
				return
			}
			defer opened.Close()
			file, label = opened, name
		}
		var from io.Reader = file
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			from = liveReader{file, d}
		}

		reader := traffic.Reader{Specs: d.Specs, Type: d.Type, Rule: d.Rule, Limits: d.Limits, Format: input.Capture, Warn: d.warn}
		current := &captured{Message: new(traffic.Message), file: index}
		for m, err := range reader.Messages(from, label) {
			if err != nil {
				d.addNote(badInput, err)
				continue
			}
			if err := transcode.Check(m); err != nil {
				d.addNote(fatal, err)
				return
			}
			*current.Message = m
			if !yield(current) {
				return
			}
		}
	}
}

// A liveReader reads from a pipe. Since that may wait, it first sends on what has come.
type liveReader struct {
	io.Reader
	decoder *decoder
}

func (r liveReader) Read(b []byte) (int, error) {
	r.decoder.isLive.Store(true)
	r.decoder.send()
	return r.Reader.Read(b)
}
