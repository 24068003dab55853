package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync/atomic"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/transcode"
)

// A batch is a run of decoded messages on its way from the decoder to the tracer.
type batch struct {
	items  []item
	octets []byte // the items' NAS, copied out of the decoder's arena
}

// A fixed number of batches goes round, so a slow output slows the input and memory stays bounded.
const (
	batches     = 4
	batchItems  = 256
	batchOctets = 64 << 10 // a batch with more NAS than this is sent early
)

// An item is a decoded message. If noteKind is not zero, it is a note instead, whose text is in Err.
// Notes travel with the messages so that they are shown in order.
type item struct {
	noteKind noteKind
	description
	facts
	place     input.Place
	packet    input.Packet
	file      int
	catalogue *catalogue
}

// A noteKind says what the tracer should do with a note.
type noteKind uint8

const (
	warning  noteKind = iota + 1 // pass it to Output.Warning
	badInput                     // pass it to Output.BadInput
	fatal                        // end the trace
)

// A decoder reads captures and decodes their messages, on its own goroutine.
type decoder struct {
	Options
	full   chan *batch // batches for the tracer
	free   chan *batch // batches that the tracer has finished with
	isLive atomic.Bool // some input is a pipe

	// Only the decoder's goroutine uses the rest.

	done    <-chan struct{}
	filling *batch
	current item // reused for each message

	arena      asn1.Arena
	problems   []error // of the last decoding; a local variable would escape to the heap
	payloads   *payload.Session
	notices    transcode.Notices
	catalogues map[string]*catalogue // by the protocol's name
	extractor  extractor
}

// startDecoder starts a decoder. It sends batches until its input or ctx ends, and then closes their channel.
func startDecoder(ctx context.Context, files []string, options Options) *decoder {
	d := &decoder{
		Options:    options,
		full:       make(chan *batch, batches),
		free:       make(chan *batch, batches),
		done:       ctx.Done(),
		filling:    new(batch),
		payloads:   payload.NewSession(options.Specs, payload.Options{Nested: true, Limits: options.Limits}),
		catalogues: map[string]*catalogue{},
	}
	d.extractor = extractor{
		limits: options.Limits,
		others: newCatalogue("", otherProtocol),
		causes: map[causeKey]string{},
		seed:   maphash.MakeSeed(),
	}
	d.extractor.limits.Arena = &d.arena
	for range batches - 1 {
		d.free <- new(batch)
	}
	go d.run(ctx, files)
	return d
}

// run decodes the messages of all the files.
func (d *decoder) run(ctx context.Context, files []string) {
	defer close(d.full)
	duplicates := newDuplicateFinder()
	for in := range d.read(files) {
		if ctx.Err() != nil {
			return
		}
		isDuplicate := len(files) > 1 && duplicates.check(in)
		if !isDuplicate {
			d.addMessage(in)
		}
	}
	if duplicates.count > 0 {
		d.warn(fmt.Errorf("passed over the messages that another file had too, %d in all (each was read once)", duplicates.count))
	}
	d.send()
}

// send passes on the batch that is being filled, unless it is empty.
func (d *decoder) send() {
	if len(d.filling.items) == 0 {
		return
	}
	select {
	case next := <-d.free:
		d.full <- d.filling
		d.filling = next
	case <-d.done: // the tracer has stopped, so drop the batch
	}
	d.filling.items = d.filling.items[:0]
	d.filling.octets = d.filling.octets[:0]
}

// push adds a copy of an item to the batch. If the batch is full, it sends that first.
func (d *decoder) push(it *item) {
	if len(d.filling.items) == batchItems || len(d.filling.octets) > batchOctets {
		d.send()
	}
	b := d.filling
	b.items = append(b.items, *it)

	// Copy the NAS too, since its buffer is reused for the next message.
	added := &b.items[len(b.items)-1]
	start := len(b.octets)
	b.octets = append(b.octets, it.nas...)
	added.nas = b.octets[start:]
}

func (d *decoder) addNote(n noteKind, err error) {
	d.push(&item{noteKind: n, description: description{Err: err}})
}

func (d *decoder) warn(err error) { d.addNote(warning, err) }

// addMessage decodes a message and adds it to the batch.
func (d *decoder) addMessage(in *captured) {
	name := in.Type.Name
	if in.Packet.Protocol != nil {
		name = in.Packet.Protocol.Name
	}
	it := &d.current
	if it.catalogue == nil || it.catalogue.protocolName != name {
		it.catalogue = d.catalogueOf(name)
	}
	it.place = in.Place
	it.packet = *in.Packet
	it.file = in.file

	// Decoding is faster without payloads. So where they are rare, try without them first.
	payloads := d.payloads.Next(in.Message)
	if it.catalogue.payloadsAreRare {
		d.describe(it, in.Message, nil)
	}
	if !it.catalogue.payloadsAreRare || it.mayHavePayload {
		d.describe(it, in.Message, payloads)
	}
	d.push(it)
	if it.kind.has(transfersRRC) && !d.payloads.HasNRRRC() && d.notices.IsNew(errNoRRC) {
		d.warn(transcode.WarningAt(in.Place, errNoRRC))
	}
}

const errNoRRC interpret.Notice = "F1AP carries RRC and NAS, which name the UEs too; to see them, add --spec with NR RRC (TS 38.331)"

func (d *decoder) catalogueOf(protocolName string) *catalogue {
	c := d.catalogues[protocolName]
	if c == nil {
		c = newCatalogue(protocolName, cmp.Or(protocols[protocolName], otherProtocol))
		d.catalogues[protocolName] = c
	}
	return c
}

// describe decodes a message, names it, and extracts its facts. If payloads is nil, its payloads are not opened.
func (d *decoder) describe(it *item, in *traffic.Message, payloads interpret.Payloads) {
	it.description = description{}
	it.facts = facts{nas: it.nas[:0]}
	pdu := d.decode(&it.description, in, payloads)
	kind, body := it.catalogue.identify(pdu)
	it.kind = kind
	d.extractor.extract(it, body, in.Rule)
}

// decode returns the value of a message. If the message is broken, that is the part before the error.
// It notes the error and any problems in m.
func (d *decoder) decode(m *description, in *traffic.Message, payloads interpret.Payloads) *schema.Value {
	if payloads != nil {
		v := d.decodeOpened(m, in, payloads)
		if v != nil {
			return v
		}
	}
	d.arena.Reset()
	d.problems = nil
	m.Problems = nil // decodeOpened may have noted some, which are found again here
	v, err := interpret.Decode(in.Type, in.Rule, in.Bytes, nil, d.extractor.limits, asn1.Lenient(&d.problems))
	m.Err = copyError(err)
	for _, problem := range d.problems {
		m.addProblem(problem)
	}
	return v
}

var errTooLargeToOpen = errors.New("the message is too large for its payloads to be opened here; " +
	"see them with 'busyhour asn1 decode --nested'")

// decodeOpened is like decode, but also opens the payloads. It returns nil for a message that is
// broken or very large.
func (d *decoder) decodeOpened(m *description, in *traffic.Message, payloads interpret.Payloads) *schema.Value {
	warn := func(err error) {
		_, isNotice := errors.AsType[interpret.Notice](err)
		switch {
		case errors.Is(err, payload.ErrCiphered):
			m.hasCipheredRRC = true
		case !isNotice:
			m.addProblem(err)
		case d.notices.IsNew(err):
			d.warn(transcode.WarningAt(in.Place, err))
		}
	}
	d.arena.Reset()
	settings := interpret.Settings{Limits: d.Limits, Lenient: true, NoJSON: true, Payloads: payloads}
	v, err := interpret.DecodeSmall(in.Type, in.Rule, in.Bytes, settings, &d.arena, warn)
	if errors.Is(err, interpret.ErrNotSmall) {
		d.warn(transcode.WarningAt(in.Place, errTooLargeToOpen))
	}
	if err != nil {
		return nil
	}
	return v
}
