package rrc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// CellConfig sets up a cell.
type CellConfig struct {
	Work    int           // rounds of synthetic computation on each message received
	MaxUEs  int           // contexts at once
	Guard   time.Duration // how long a context waits for its UE
	OnError func(error)   // if set, is told why a UE was released early, or an accept failed

	// HogWork, if not 0, replaces Work for a hog: a UE whose establishment cause is mo-Data.
	HogWork int

	Subscribers  int           // how many idle subscribers to keep, as a live heap
	CollectEvery time.Duration // the period of full collections, if there are subscribers
}

// PeerParams returns the settings in the form that an eNodeB in another language takes.
func (c CellConfig) PeerParams() measure.Params {
	return measure.Params{}.With("work", c.Work).With("hog_work", c.HogWork).
		With("max_ues", c.MaxUEs).With("guard_ms", c.Guard.Milliseconds()).
		With("subscribers", c.Subscribers).With("collect_ms", c.CollectEvery.Milliseconds())
}

// A Cell is an eNodeB.
type Cell struct {
	config  CellConfig
	heap    *liveHeap // nil without idle subscribers
	running sync.WaitGroup

	active atomic.Int64 // contexts that exist now

	// These count the UEs that have left, by how they ended.
	attached, rejected, failed, expired, dropped atomic.Int64
}

// NewCell returns a cell with no UEs.
func NewCell(config CellConfig) *Cell {
	c := &Cell{config: config}
	if config.Subscribers > 0 {
		c.heap = newLiveHeap(config.Subscribers)
	}
	return c
}

// Serve serves connections until ctx ends, and then closes them and l.
func (c *Cell) Serve(ctx context.Context, l net.Listener) {
	defer c.running.Wait()
	defer context.AfterFunc(ctx, func() { l.Close() })()
	if c.heap != nil {
		collecting, stop := context.WithCancel(ctx)
		defer stop()
		c.running.Go(func() { c.heap.collect(collecting, c.config.CollectEvery) })
	}

	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Most likely the process is out of descriptors, so wait for some to be freed.
			const acceptPause = 50 * time.Millisecond
			c.reportError(err)
			time.Sleep(acceptPause)
			continue
		}
		c.running.Go(func() {
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			link := newLink(conn, c.config.Guard)
			link.route(func(f frame) { c.firstContact(link, f) })
		})
	}
}

// firstContact handles a frame from a UE that has no context: it makes one, or rejects the UE if the cell is full.
// Only UL-CCCH can begin a connection. A frame on another channel is a late one from a released UE, and is
// ignored.
func (c *Cell) firstContact(l *link, f frame) {
	if f.channel != ulCCCH {
		return
	}
	l.waitForWriter()
	active := c.active.Add(1)
	if active > int64(c.config.MaxUEs) {
		c.active.Add(-1)
		c.rejected.Add(1)
		l.transmit(f.ue, nil, rejection)
		return
	}
	ue := &ueContext{cell: c, link: l, id: f.ue, inbox: l.open(f.ue)}
	ue.inbox.put(f)
	c.running.Go(ue.run)
}

// leave frees a context's place, and counts how it ended.
func (c *Cell) leave(ue uint32, err error) {
	switch {
	case err == nil:
		c.attached.Add(1)
	case errors.Is(err, errDropped):
		c.dropped.Add(1)
	case errors.Is(err, errTimeout):
		c.expired.Add(1)
		c.reportError(fmt.Errorf("UE %d: %w", ue, err))
	default:
		c.failed.Add(1)
		c.reportError(fmt.Errorf("UE %d: %w", ue, err))
	}
	c.active.Add(-1)
}

func (c *Cell) reportError(err error) {
	if c.config.OnError != nil {
		c.config.OnError(err)
	}
}

// Summary counts the contexts so far, by how they ended. A live heap adds a second line.
func (c *Cell) Summary() string {
	summary := fmt.Sprintf("%d attached, %d rejected, %d failed, %d expired, %d dropped, %d active",
		c.attached.Load(), c.rejected.Load(), c.failed.Load(), c.expired.Load(), c.dropped.Load(), c.active.Load())
	if c.heap != nil {
		summary += "\n" + c.heap.summary()
	}
	return summary
}
