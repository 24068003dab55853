package transcode

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// maxWorkers limits the memory of a pipeline. One reader cannot keep more workers busy.
const maxWorkers = 16

// A pipeline passes batches from the reader to the workers, and on to the printer.
// The printer takes them in the order in which they were filled, and gives them back to
// the reader. Their number is fixed, so a slow output makes the reader wait.
type pipeline struct {
	out       Output
	newFormat func() format

	// Only the reader uses these.
	filling *batch // the batch that is being filled, or nil
	unmade  int    // how many more batches may be allocated

	// A full batch goes into both toDecode and toPrint, which keeps the order.
	// Each channel can hold every batch, so sending never blocks.
	toDecode, toPrint, free chan *batch

	unprinted  sync.WaitGroup // counts the batches that have been sent and not yet printed
	goroutines sync.WaitGroup

	hasFailed atomic.Bool // tells the reader that err is set
	err       error       // the output's first error; only the goroutine that is printing may use it
}

// startPipeline starts the workers and the printer. The caller is the reader, and must call stop.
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

// decodeBatches is the loop of a worker.
func (p *pipeline) decodeBatches() {
	for b := range p.toDecode {
		b.decode() // if it stops early, the printer decodes the rest
		b.decoded <- struct{}{}
	}
}

// printBatches is the loop of the printer.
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

// batchFor returns a batch that can take an item with that many octets.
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

// addDiagnostic queues a diagnostic behind the messages that came before it.
func (p *pipeline) addDiagnostic(n diagnostic) {
	b := p.batchFor(0)
	b.items = append(b.items, item{diagnostic: n})
}

// addMessage queues a copy of a small message. It writes a large one itself, before it returns.
func (p *pipeline) addMessage(m traffic.Message, settings interpret.Settings) {
	if len(m.Bytes) <= batchOctets {
		p.batchFor(len(m.Bytes)).addMessage(&m, settings)
		return
	}

	// A large message is not copied, so it must be written before the next one is read.
	p.send()
	p.unprinted.Wait()
	large := m // this copy escapes to the heap, so that m does not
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
