package rrc

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

// SubscriberBytes is how much of the live heap one idle subscriber takes, in Go and in Erlang.
const SubscriberBytes = recordsPerSubscriber * 64

const recordsPerSubscriber = 128

// A liveHeap is the long-lived state of a cell: idle subscribers, each with a
// list of usage records. An attach never reads it. It is there for the collector to trace.
type liveHeap struct {
	subscribers []*usageRecord
	collections atomic.Int64
}

// A usageRecord takes 64 bytes, as a tuple of five numbers and its list cell do in Erlang.
type usageRecord struct {
	next     *usageRecord
	counters [5]uint64
	_        [2]uint64
}

func newLiveHeap(subscribers int) *liveHeap {
	h := &liveHeap{subscribers: make([]*usageRecord, subscribers)}
	for id := range h.subscribers {
		for n := range recordsPerSubscriber {
			record := &usageRecord{next: h.subscribers[id]}
			for i := range record.counters {
				record.counters[i] = uint64(id + i*n)
			}
			h.subscribers[id] = record
		}
	}
	return h
}

// collect starts a full collection once in each period, until ctx ends. If one takes longer, the next follows at
// once. Otherwise the collector would wait until the heap had doubled, and a short run would see no collection.
func (h *liveHeap) collect(ctx context.Context, period time.Duration) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			runtime.GC()
			h.collections.Add(1)
		case <-ctx.Done():
			return
		}
	}
}

// summary gives the sum of all counters, which shows that the whole heap was still live.
func (h *liveHeap) summary() string {
	var sum uint64
	for _, first := range h.subscribers {
		for record := first; record != nil; record = record.next {
			for _, counter := range record.counters {
				sum += counter
			}
		}
	}
	return fmt.Sprintf("%d idle subscribers with checksum %d, collected %d times", len(h.subscribers), sum, h.collections.Load())
}
