package transcode

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// maxWorkers bounds the memory of a pipeline. One reader cannot feed more.
const maxWorkers = 16

// A pipeline takes batches from the reader to the workers, and on to the printer.
// The printer gets them in the order in which they were filled, and gives them back
// to the reader. There are only so many, so a slow output holds the reader up.
type pipeline struct {
	out       Output
	newFormat func() format

	filling *batch // or nil; the reader's own
	unmade  int    // how many more batches the reader may make

	toDecode, toPrint, free chan *batch

	unprinted  sync.WaitGroup // counts batches
	goroutines sync.WaitGroup

	hasFailed atomic.Bool
	err       error // of the output; whoever prints owns it
}

func startPipeline(out Output, newFormat func() format) *pipeline {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	batches := 2 * workers
	p := &pipeline{
		out:       out,
		newFormat: newFormat,
		unmade:    batches,
		toDecode:  make(chan *batch, batches),
		toPrint:   make(chan *batch, batches),
		free:      make(chan *batch, batches),
	}
	for range workers {
		p.goroutines.Go(p.decodeBatches)
	}
	p.goroutines.Go(p.printBatches)
	return p
}

func (p *pipeline) decodeBatches() {
	for b := range p.toDecode {
		b.decode() // what it leaves, the printer does
		b.decoded <- struct{}{}
	}
}

func (p *pipeline) printBatches() {
	for b := range p.toPrint {
		<-b.decoded
		p.print(func() error { return b.finish(p.out) })
		b.reset()
		p.free <- b
		p.unprinted.Done()
	}
}

// print calls write and flushes the output, unless that has failed before.
func (p *pipeline) print(write func() error) {
	if p.err == nil {
		p.err = write()
	}
	if p.err == nil {
		p.err = p.out.Flush()
	}
	p.hasFailed.Store(p.err != nil)
}

// batchFor returns a batch that has room for an item of so many octets.
func (p *pipeline) batchFor(octets int) *batch {
	if p.filling != nil && p.filling.hasRoom(octets) {
		return p.filling
	}
	p.send()
	if len(p.free) == 0 && p.unmade > 0 {
		p.unmade--
		p.filling = newBatch(p.newFormat())
	} else {
		p.filling = <-p.free
	}
	return p.filling
}

// send passes on the batch that is being filled, if there is one.
func (p *pipeline) send() {
	if p.filling == nil {
		return
	}
	p.unprinted.Add(1)
	p.toPrint <- p.filling
	p.toDecode <- p.filling
	p.filling = nil
}

func (p *pipeline) addNote(n note) {
	b := p.batchFor(0)
	b.items = append(b.items, item{note: n})
}

func (p *pipeline) addMessage(m traffic.Message, settings interpret.Settings) {
	if len(m.Bytes) <= batchOctets {
		p.batchFor(len(m.Bytes)).addMessage(&m, settings)
		return
	}
	// A large message is not copied, so it must be done before the next is read.
	p.send()
	p.unprinted.Wait()
	large := m
	p.print(func() error { return writeStreamed(p.out, p.newFormat(), &large, settings) })
}

// stop prints all that is left, and returns the output's error.
func (p *pipeline) stop() error {
	p.send()
	close(p.toDecode)
	close(p.toPrint)
	p.goroutines.Wait()
	return p.err
}
