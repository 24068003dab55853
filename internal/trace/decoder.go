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

// A batch is a stretch of the input, on its way from the decoder to the tracer.
type batch struct {
	items  []item
	octets []byte // of their NAS
}

// There are only so many batches, so a slow output holds the input up.
const (
	batches     = 4
	batchItems  = 256
	batchOctets = 64 << 10 // past which it is sent
)

// An item is a decoded message, or else a note whose text is in Err.
type item struct {
	note note
	description
	facts
	place     input.Place
	packet    input.Packet
	file      int
	catalogue *catalogue
}

type note uint8

const (
	warning note = iota + 1
	badInput
	fatal
)

// A decoder reads captures and decodes their messages, on a goroutine of its own.
type decoder struct {
	Options
	full, free chan *batch
	isLive     atomic.Bool // whether it has met a pipe

	done    <-chan struct{}
	filling *batch
	current item // of the message at hand

	arena      asn1.Arena
	faults     []error // of the last decoding; as a variable it would be allocated for each
	payloads   *payload.Session
	notices    transcode.Notices
	catalogues map[string]*catalogue
	gatherer   gatherer
}

// startDecoder returns one that sends batches until its input or ctx ends, and then closes their channel.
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
	d.gatherer = gatherer{limits: options.Limits, others: newCatalogue("", otherProtocol), causes: map[causeKey]string{}, seed: maphash.MakeSeed()}
	d.gatherer.limits.Arena = &d.arena
	for range batches - 1 {
		d.free <- new(batch)
	}
	go func() {
		defer close(d.full)
		copies := newCopies()
		for in := range d.read(files) {
			if ctx.Err() != nil {
				return
			}
			isCopy := len(files) > 1 && copies.note(in)
			if !isCopy {
				d.addMessage(in)
			}
		}
		if copies.count > 0 {
			d.warn(fmt.Errorf("passed over the messages that another file had too, %d in all (each was read once)", copies.count))
		}
		d.send()
	}()
	return d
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
	case <-d.done: // nobody wants it
	}
	d.filling.items, d.filling.octets = d.filling.items[:0], d.filling.octets[:0]
}

// push adds an item to a batch that has room for it.
func (d *decoder) push(it *item) {
	if len(d.filling.items) == batchItems || len(d.filling.octets) > batchOctets {
		d.send()
	}
	b := d.filling
	b.items = append(b.items, *it)
	// The message's own memory is about to be used again.
	added := &b.items[len(b.items)-1]
	start := len(b.octets)
	b.octets = append(b.octets, it.nas...)
	added.nas = b.octets[start:]
}

func (d *decoder) addNote(n note, err error) {
	d.push(&item{note: n, description: description{Err: err}})
}
func (d *decoder) warn(err error) { d.addNote(warning, err) }

func (d *decoder) addMessage(in *captured) {
	name := in.Type.Name
	if in.Packet.Protocol != nil {
		name = in.Packet.Protocol.Name
	}
	it := &d.current
	if it.catalogue == nil || it.catalogue.protocolName != name {
		it.catalogue = d.catalogueOf(name)
	}
	it.place, it.packet, it.file = in.Place, *in.Packet, in.file

	payloads := d.payloads.Next(in.Message)
	if it.catalogue.seldomCarries {
		d.describe(it, in.Message, nil)
	}
	if !it.catalogue.seldomCarries || it.hasCarrier {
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

// describe decodes a message, names it, and gathers its facts.
func (d *decoder) describe(it *item, in *traffic.Message, payloads interpret.Payloads) {
	it.description = description{}
	it.facts = facts{nas: it.nas[:0]}
	kind, body := it.catalogue.identify(d.decode(&it.description, in, payloads))
	it.kind = kind
	d.gatherer.gather(it, body, in.Rule)
}

// decode returns the value of a message, or what came before its fault. What is amiss it notes in m.
func (d *decoder) decode(m *description, in *traffic.Message, payloads interpret.Payloads) *schema.Value {
	if payloads != nil {
		if v := d.decodeOpened(m, in, payloads); v != nil {
			return v
		}
	}
	d.arena.Reset()
	d.faults, m.Problems = nil, nil
	v, err := interpret.Decode(in.Type, in.Rule, in.Bytes, nil, d.gatherer.limits, asn1.Lenient(&d.faults))
	m.Err = detached(err)
	for _, fault := range d.faults {
		m.addProblem(fault)
	}
	return v
}

// decodeOpened is decode with the payloads opened. It returns nil for a message that is broken, or very large.
func (d *decoder) decodeOpened(m *description, in *traffic.Message, payloads interpret.Payloads) *schema.Value {
	warn := func(err error) {
		_, isNotice := errors.AsType[interpret.Notice](err)
		switch {
		case errors.Is(err, payload.ErrCiphered):
			m.hidesRRC = true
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
		d.warn(transcode.WarningAt(in.Place, errors.New("the message is too large for its payloads to be opened here; see them with 'busyhour asn1 decode --nested'")))
	}
	if err != nil {
		return nil
	}
	return v
}
