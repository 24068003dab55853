// Package trace tells what happened in a capture: to which UE, and with what outcome.
//
// One goroutine, the decoder (decoder.go), finds out what each message says by itself:
//
//   - files.go reads the captures, and merges them by time. copies.go finds what two of them share.
//   - The dynamic engine decodes the message, leniently, and package payload opens what it carries.
//   - kind.go names it. plan.go works out, once for each type, where its ids, causes
//     and NAS are, and facts.go takes them out. What they look for is in protocols.go.
//
// Another, the tracer, puts it in its context, in memory that is bounded:
//
//   - links.go finds its SCTP association, connections.go the stay of a UE that its ids
//     name there, and ues.go the subscriber. nas.go reads its NAS for that.
//   - It is held (queue.go) while its UE may yet be named by a later message.
//   - line.go writes its line. Or else procedures.go pairs it with its request, by the
//     specification and by nas_procedures.go, and ladder.go keeps it if its UE fails.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"math"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
)

// DefaultMaxUEs is the default for [Options.MaxUEs].
const DefaultMaxUEs = 200_000

// MemoryFor returns the most bytes that following so many UEs takes, with room for the collector to work in.
func MemoryFor(ues int) int64 {
	const fixed, perUE = 80e6, 700
	return fixed + perUE*min(int64(ues), math.MaxInt32)
}

// Options say what to trace.
type Options struct {
	Specs  *schema.Schema
	Type   *schema.Type // for traffic whose capture does not tell its protocol, or nil
	Rule   asn1.Rule    // likewise, or 0
	Limits asn1.Option

	UE     string // if not empty, the only one to follow
	MaxUEs int    // how many are followed at once

	// Procedures, if not nil, counts the messages.
	Procedures *Procedures
}

// An Output takes the messages, and all else that there is to say. Its methods
// are called by the goroutine that calls [Run].
type Output interface {
	// Message is called in the order of time. An error ends the trace.
	Message(*Message) error
	// Flush is called before a wait for more input.
	Flush() error

	// Warning is for what was passed over, or read past.
	Warning(error)
	// BadInput is for a file, a frame or a message that cannot be read.
	BadInput(error)
}

// A tracer is the part of a run that remembers UEs.
type tracer struct {
	Options
	out       Output
	err       error // that ends the trace
	showsFile bool

	nas         nasReader
	links       links
	connections connections
	ues         ues
	queue       queue

	numbered int      // UEs that were shown without a name
	problems int      // in the messages that were shown
	shown    int      // messages
	others   []string // the first few UEs that were not selected
}

// Run traces the captures in some files, where "-" is standard input. It returns
// early if the output fails or, after showing what it has read, if ctx ends.
func Run(ctx context.Context, files []string, options Options, out Output) error {
	t := newTracer(options, out)
	t.follow(ctx, files)
	return cmp.Or(t.finish(), context.Cause(ctx))
}

func newTracer(options Options, out Output) *tracer {
	options.MaxUEs = cmp.Or(options.MaxUEs, DefaultMaxUEs)
	t := &tracer{Options: options, out: out}
	t.connections = connections{atCore: map[coreKey]*connection{}, limit: options.MaxUEs}
	t.ues = ues{byName: map[string]*ue{}, byTMSI: map[tmsi]*ue{}, wanted: nameOf(options.UE), limit: options.MaxUEs}
	t.links = links{routes: map[routeKey]*route{}, byTag: map[tagKey]*route{}, seed: maphash.MakeSeed(), dropped: t.connections.forgetLink}
	const fewestLinks, uesPerLink = 1000, 10
	t.links.limit = max(fewestLinks, options.MaxUEs/uesPerLink)
	return t
}

// follow takes what a decoder sends, until that ends.
func (t *tracer) follow(ctx context.Context, files []string) {
	// The decoder may be waiting for a pipe, so it is told to stop and is not waited for.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := startDecoder(ctx, files, t.Options)
	t.showsFile = len(files) > 1
	for t.err == nil {
		b := t.nextBatch(ctx, d)
		if b == nil {
			return
		}
		for i := 0; i < len(b.items) && t.err == nil; i++ {
			t.take(&b.items[i])
		}
		d.free <- b
	}
}

// nextBatch returns nil at the end. While a live input is quiet, it shows all that came so far.
func (t *tracer) nextBatch(ctx context.Context, d *decoder) *batch {
	var quiet <-chan time.Time
	for ctx.Err() == nil && t.err == nil {
		if d.isLive.Load() && len(d.full) == 0 {
			t.err = t.out.Flush()
		}
		if t.queue.length > 0 {
			quiet = time.After(longestQuiet)
		}
		select {
		case b := <-d.full:
			return b
		case <-quiet:
			t.release(d.isLive.Load())
		case <-ctx.Done():
		}
	}
	return nil
}

func (t *tracer) take(it *item) {
	switch it.note {
	case warning:
		t.out.Warning(it.Err)
	case badInput:
		t.out.BadInput(it.Err)
	case fatal:
		t.err = it.Err
	default:
		t.add(it)
		t.release(false)
	}
}

// add works out whose a message is, and puts it in the queue.
func (t *tracer) add(it *item) {
	m := t.queue.push()
	m.description = it.description
	m.Place, m.Time, m.showsFile = it.place, it.packet.Time, t.showsFile

	m.route = t.links.routeOf(&it.packet, it.file, it.catalogue)
	t.links.learnCore(m.route, m.kind)
	t.connections.follow(m, &it.facts)
	t.identifyUE(m, &it.facts)
	if t.Procedures != nil && m.connection == nil && m.kind.procedure != "" {
		m.transaction = t.connections.transaction(m, it.ids[ofTransaction])
	}
	m.dropped, t.connections.dropped = t.connections.dropped, nil
}

// identifyUE reads a message's NAS, and finds out from that and from its IEs who its UE is.
func (t *tracer) identifyUE(m *Message, f *facts) {
	c := m.connection
	var before *ue
	if c != nil {
		before = c.ue.actual()
	}

	u := before
	switch former := m.route.link.connectionAt(atRAN, f.oldRANID); {
	case former == nil:
	case u == nil:
		u = former.ue.actual()
	case u.name == "":
		u = t.ues.merge(u, former.ue.actual())
	}
	if f.tmsi != 0 {
		u = t.ues.withTMSI(u, f.tmsi)
	}
	if len(f.imsi) > 0 {
		u = t.ues.withName(u, f.imsi)
	}
	for pdu := range f.nasPDUs {
		u = t.nas.read(m, pdu, u, &t.ues)
	}

	switch {
	case c == nil:
		m.paged = u
	case u == nil:
		c.ue = new(ue)
	default:
		c.ue = u
	}
	if before != nil && before != u && before.name == "" {
		m.formerly = before.number
	}
}

// finish shows what is held, and says what the user must know of the whole trace.
func (t *tracer) finish() error {
	t.release(true)
	if t.err != nil {
		return t.err
	}
	if t.Procedures != nil {
		t.connections.dropAll()
		t.Procedures.abandon(t.connections.dropped)
	}
	if t.problems > mostWarnings {
		t.out.Warning(fmt.Errorf("warning: %d more problems in messages are not listed; --json has them on each line", t.problems-mostWarnings))
	}
	if forgotten := max(t.connections.forgotten, t.ues.forgotten); forgotten > 0 {
		t.out.Warning(fmt.Errorf("warning: a trace remembers at most %d UEs and %d associations, so the %d UEs that had been quiet for longest were forgotten; "+
			"if they came back they count as new. Raise the limit with --max-ues", t.MaxUEs, t.links.limit, forgotten))
	}
	if t.UE != "" && t.shown == 0 {
		return t.noSuchUE()
	}
	return nil
}

// badMessage reports a message that cannot be read to its end.
func (t *tracer) badMessage(m *Message) {
	t.out.BadInput(&input.Error{Place: m.Place, Err: fmt.Errorf("%w; see what came before with 'busyhour asn1 decode --explain'", m.Err)})
}
