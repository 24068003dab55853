// Package rrc is an LTE attach storm: a [Cell], which is the eNodeB, and a
// [Storm] of simulated phones. docs/attach.md gives the frames and the messages.
//
// Both ends have the same shape. A link reads a connection and routes each frame
// to the inbox of its UE, and each UE is a goroutine: a context in the cell
// (context.go), a phone in the storm (ue.go).
//
// A [DeadlineTest] is a storm that times each reply (replies.go), while the cell
// copes with hogs (hogs.go) or a large heap (heap.go).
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
	OnFault func(error)   // if set, is told why a UE was released early

	// HogWork, if not 0, replaces Work for a hog: a UE whose establishment cause is mo-Data.
	HogWork int

	Subscribers  int           // idle ones, which make a live heap
	CollectEvery time.Duration // the period of full collections, if there are subscribers
}

// PeerParams gives the settings as an eNodeB in another language takes them.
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

	active                                       atomic.Int64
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
		} else if err != nil {
			// Out of descriptors, most likely: wait for some to be freed.
			c.fault(err)
			time.Sleep(50 * time.Millisecond)
			continue
		}
		c.running.Go(func() {
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			link := newLink(conn, c.config.Guard)
			link.route(func(f frame) { c.firstContact(link, f) })
		})
	}
}

// firstContact takes a frame from a UE that has no context. Off the common
// channel that is a straggler from a UE already released, and is ignored.
func (c *Cell) firstContact(l *link, f frame) {
	if f.channel != ulCCCH {
		return
	}
	l.awaitRoom()
	if c.active.Add(1) > int64(c.config.MaxUEs) {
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
	case errors.Is(err, errSilent):
		c.expired.Add(1)
		c.fault(fmt.Errorf("UE %d: %w", ue, err))
	default:
		c.failed.Add(1)
		c.fault(fmt.Errorf("UE %d: %w", ue, err))
	}
	c.active.Add(-1)
}

func (c *Cell) fault(err error) {
	if c.config.OnFault != nil {
		c.config.OnFault(err)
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
