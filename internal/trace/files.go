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

// A captured is a message from a file. It is valid until the next message of that file is read.
type captured struct {
	*traffic.Message
	file int // the file's index
}

// read yields the messages of all the files, in the order of their times. So captures of two
// interfaces are read side by side, and the parts of one capture are read in turn.
func (d *decoder) read(files []string) iter.Seq[*captured] {
	if len(files) <= 1 {
		name := cmp.Or(files...)
		return d.readFile(cmp.Or(name, "-"), 0)
	}
	return func(yield func(*captured) bool) { d.merge(files, yield) }
}

// merge yields the earliest message among the open files, again and again. It opens a file
// only when the trace has reached that file's start, because there may be thousands.
func (d *decoder) merge(files []string, yield func(*captured) bool) {
	unopened := byStart(files)
	var open []*openFile
	defer func() {
		for _, f := range open {
			f.stop()
		}
	}()

	for len(unopened)+len(open) > 0 {
		var f *openFile
		if len(open) > 0 {
			f = slices.MinFunc(open, (*openFile).compare)
		}

		mustOpen := f == nil || (len(unopened) > 0 && !unopened[0].start.After(f.head.Packet.Time))
		if mustOpen {
			index := unopened[0].file
			unopened = unopened[1:]
			f = new(openFile)
			f.next, f.stop = iter.Pull(d.readFile(files[index], index))
			open = append(open, f)
		} else if !yield(f.head) {
			return
		}

		f.head, _ = f.next()
		open = slices.DeleteFunc(open, func(f *openFile) bool { return f.head == nil })
	}
}

// An openFile is a file that is being merged with others.
type openFile struct {
	head *captured // its next message, or nil at its end
	next func() (*captured, bool)
	stop func()
}

// compare orders files by the time of their next message, and then by their order on the command line.
func (f *openFile) compare(other *openFile) int {
	return cmp.Or(f.head.Packet.Time.Compare(other.head.Packet.Time), cmp.Compare(f.head.file, other.head.file))
}

type fileStart struct {
	file  int
	start time.Time
}

// byStart returns the files in the order of their first messages.
func byStart(files []string) []fileStart {
	starts := make([]fileStart, len(files))
	for i, name := range files {
		starts[i] = fileStart{i, startOf(name)}
	}
	slices.SortStableFunc(starts, func(a, b fileStart) int { return a.start.Compare(b.start) })
	return starts
}

// startOf returns the time of a capture's first payload. It returns the zero time for a pipe, which
// can be read only once, and for a bad file, which readFile will report.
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

// readFile yields the messages of one file, whose index among the files is given. It turns errors into notes.
func (d *decoder) readFile(name string, index int) iter.Seq[*captured] {
	return func(yield func(*captured) bool) {
		file := os.Stdin
		label := "stdin"
		if name != "-" {
			opened, err := os.Open(name)
			if err != nil {
				d.addNote(badInput, err)
				return
			}
			defer opened.Close()
			file = opened
			label = name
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

// A liveReader reads from a pipe. A read may block for long, so it first sends the messages that have
// been decoded so far.
type liveReader struct {
	io.Reader
	decoder *decoder
}

func (r liveReader) Read(b []byte) (int, error) {
	r.decoder.isLive.Store(true)
	r.decoder.send()
	return r.Reader.Read(b)
}
