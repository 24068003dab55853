package profile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	pprof "github.com/google/pprof/profile"

	"github.com/busyhour/busyhour/internal/measure"
)

// CollectorShare is the metric for the collector's part of a CPU profile.
const CollectorShare = "profile_gc_percent"

// maxCPUSeconds bounds a CPU profile. It is taken one second at a time, because a load may end at any moment:
// pprof must be told the length beforehand, and returns nothing if it is cut short.
const maxCPUSeconds = 30

// A Dir is a folder for one measurement's files, within a result folder.
type Dir struct {
	folder, name string

	mu      sync.Mutex
	files   []string
	unsaved error // the first error in writing a file
}

// NewDir makes the folder profiles/NAME-N, with the first N that is free.
func NewDir(folder, name string) (*Dir, error) {
	if err := os.MkdirAll(filepath.Join(folder, "profiles"), 0o777); err != nil {
		return nil, err
	}
	for n := 1; ; n++ {
		d := &Dir{folder: folder, name: fmt.Sprintf("profiles/%s-%d", name, n)}
		if err := os.Mkdir(filepath.Join(folder, d.name), 0o777); !errors.Is(err, fs.ErrExist) {
			return d, err
		}
	}
}

// Save creates a file, and fills it by calling write. If that fails, it leaves no file.
func (d *Dir) Save(name string, write func(io.Writer) error) error {
	err := writeFile(filepath.Join(d.folder, d.name, name), write)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil {
		d.files = append(d.files, path.Join(d.name, name))
	}
	// Any other error is the service's, which may not offer this profile.
	if diskErr, ok := errors.AsType[*fs.PathError](err); ok && d.unsaved == nil {
		d.unsaved = fmt.Errorf("cannot save a profile: %w", diskErr)
	}
	return err
}

func writeFile(name string, write func(io.Writer) error) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	err = write(file)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name)
		return err
	}
	return nil
}

// AddTo lists the files in a record.
func (d *Dir) AddTo(rec *measure.Record) {
	if rec.Profile == nil {
		rec.Profile = new(measure.Profile)
	}
	rec.Profile.Files = append(rec.Profile.Files, d.files...)
	rec.Profile.Unsaved = errors.Join(rec.Profile.Unsaved, d.unsaved)
}

// A Capture profiles a service during one load.
type Capture struct {
	From *Endpoint
	Dir  *Dir

	cpu, allocated            *pprof.Profile
	cpuErr, heapErr, traceErr error
}

// Watch profiles until the load ends, or for half a minute. The execution trace
// covers the first second.
func (c *Capture) Watch(loading context.Context, _ measure.Live) {
	var tracing sync.WaitGroup
	defer tracing.Wait()
	ctx := context.WithoutCancel(loading)
	// A heap profile covers the time up to the last collection, so force one at the start and one at the end.
	before, err := c.From.profile(ctx, "heap", "gc=1")
	c.heapErr = err
	tracing.Go(func() {
		c.traceErr = c.Dir.Save("trace.out", func(w io.Writer) error { return c.From.copy(ctx, w, "trace", "seconds=1") })
	})
	c.cpuErr = c.profileCPU(loading)
	if c.heapErr == nil {
		c.heapErr = c.profileHeap(ctx, before)
	}
}

// profileCPU takes at least one second of CPU profile. If a later second fails, it keeps the earlier ones.
func (c *Capture) profileCPU(loading context.Context) error {
	var seconds []*pprof.Profile
	var failed error
	for len(seconds) == 0 || len(seconds) < maxCPUSeconds && loading.Err() == nil {
		var second *pprof.Profile
		second, failed = c.From.profile(context.WithoutCancel(loading), "profile", "seconds=1")
		if failed != nil {
			break
		}
		seconds = append(seconds, second)
	}
	if len(seconds) == 0 {
		return failed
	}
	var err error
	c.cpu, err = pprof.Merge(seconds)
	if err != nil {
		return err
	}
	return errors.Join(failed, c.Dir.Save("cpu.pprof", c.cpu.Write))
}

// profileHeap saves the heap's profile, and subtracts the one from before the load to find what the load
// allocated.
func (c *Capture) profileHeap(ctx context.Context, before *pprof.Profile) error {
	after, err := c.From.profile(ctx, "heap", "gc=1")
	if err != nil {
		return err
	}
	before.Scale(-1)
	c.allocated, err = pprof.Merge([]*pprof.Profile{after, before})
	return errors.Join(err, c.Dir.Save("heap.pprof", after.Write))
}

// AddTo adds the profiles to the load's record. One that could not be taken is a warning.
func (c *Capture) AddTo(rec *measure.Record) {
	c.Dir.AddTo(rec)
	if c.cpu != nil {
		var collector int64
		rec.Profile.CPU, collector = callTree(c.cpu, "cpu")
		if rec.Profile.CPU != nil {
			rec.Default(CollectorShare, 100*float64(collector)/float64(rec.Profile.CPU.Value))
		}
	}
	if c.allocated != nil {
		rec.Profile.Allocations, _ = callTree(c.allocated, "alloc_space")
	}

	rec.Warnings = append(rec.Warnings, "The service was profiled during this load, which slows it.")
	warn := func(what string, err error) {
		if err != nil {
			rec.Warnings = append(rec.Warnings, fmt.Sprintf("The %s is missing or cut short: %v.", what, err))
		}
	}
	warn("CPU profile", c.cpuErr)
	warn("heap profile", c.heapErr)
	warn("execution trace", c.traceErr)
}
