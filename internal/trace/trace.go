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

// MemoryFor returns the most bytes that a trace needs to follow the given number of UEs. That includes
// headroom for the garbage collector.
func MemoryFor(ues int) int64 {
	const fixed, perUE = 80e6, 700
	return fixed + perUE*min(int64(ues), math.MaxInt32)
}

// Options say what to trace.
type Options struct {
	Specs  *schema.Schema
	Type   *schema.Type // for traffic whose capture does not tell its protocol, or nil
	Rule   asn1.Rule    // the encoding rule of that traffic, or 0
	Limits asn1.Option

	UE     string // if not empty, only this UE's messages are shown
	MaxUEs int    // how many UEs are remembered at once; 0 means DefaultMaxUEs

	// Procedures, if not nil, counts the procedures of the messages that are shown.
	Procedures *Procedures
}

// An Output receives the messages of a trace, and its warnings. Its methods are called on the
// goroutine that calls [Run].
type Output interface {
	// Message gets each message, in the order of their times. An error ends the trace.
	Message(*Message) error
	// Flush is called before a wait for more input.
	Flush() error

	// Warning reports something that was skipped or tolerated.
	Warning(error)
	// BadInput reports a file, a frame or a message that cannot be read.
	BadInput(error)
}

// A tracer is the half of a trace that has state: it remembers links, connections and UEs.
type tracer struct {
	Options
	out       Output
	err       error // the error that ends the trace
	showsFile bool  // there are several files, so each line names its own

	// quietTimeout is how long a live input may be silent before the held messages are shown.
	quietTimeout time.Duration

	nas         nasReader
	links       linkTable
	connections connectionTable
	ues         ueTable
	queue       queue

	numbered int      // the UEs that have been shown without a name
	problems int      // the problems in the messages that were shown
	shown    int      // the messages that were shown
	others   []string // the first few UEs that --ue did not select
}

// Run traces the captures in the given files. No file, or "-", means standard input. It returns early
// if the output fails. If ctx ends, it shows what it has read and returns.
func Run(ctx context.Context, files []string, options Options, out Output) error {
	t := newTracer(options, out)
	t.follow(ctx, files)
	return cmp.Or(t.finish(), context.Cause(ctx))
}

func newTracer(options Options, out Output) *tracer {
	options.MaxUEs = cmp.Or(options.MaxUEs, DefaultMaxUEs)
	t := &tracer{Options: options, out: out, quietTimeout: defaultQuietTimeout}
	t.connections = connectionTable{atCore: map[coreKey]*connection{}, limit: options.MaxUEs}
	t.ues = ueTable{byName: map[string]*ue{}, byTMSI: map[tmsi]*ue{}, wanted: canonicalName(options.UE), limit: options.MaxUEs}

	const minLinks, uesPerLink = 1000, 10
	t.links = linkTable{
		routes: map[routeKey]*route{},
		byTag:  map[tagKey]*route{},
		seed:   maphash.MakeSeed(),
		limit:  max(minLinks, options.MaxUEs/uesPerLink),
		onDrop: t.connections.evictLink,
	}
	return t
}

// follow starts a decoder, and handles its batches until the input ends.
func (t *tracer) follow(ctx context.Context, files []string) {
	// The decoder may be blocked in reading a pipe, so we tell it to stop but do not wait for it.
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	d := startDecoder(ctx, files, t.Options)
	t.showsFile = len(files) > 1
	for t.err == nil {
		b := t.nextBatch(ctx, d)
		if b == nil {
			return
		}
		for i := range b.items {
			if t.err != nil {
				break
			}
			t.addItem(&b.items[i])
		}
		d.free <- b
	}
}

// nextBatch waits for a batch, and returns nil at the end of the input. If a live input stays quiet,
// it shows the messages that are being held.
func (t *tracer) nextBatch(ctx context.Context, d *decoder) *batch {
	var quiet <-chan time.Time
	for ctx.Err() == nil && t.err == nil {
		if d.isLive.Load() && len(d.full) == 0 {
			t.err = t.out.Flush()
		}
		if t.queue.length > 0 {
			quiet = time.After(t.quietTimeout)
		}
		select {
		case b := <-d.full:
			return b
		case <-quiet:
			t.showReady(d.isLive.Load())
		case <-ctx.Done():
		}
	}
	return nil
}

func (t *tracer) addItem(it *item) {
	switch it.noteKind {
	case warning:
		t.out.Warning(it.Err)
	case badInput:
		t.out.BadInput(it.Err)
	case fatal:
		t.err = it.Err
	default:
		t.add(it)
		t.showReady(false)
	}
}

// add finds a message's link, connection and UE, and puts it in the queue.
func (t *tracer) add(it *item) {
	m := t.queue.push()
	m.description = it.description
	m.Place = it.place
	m.Time = it.packet.Time
	m.showsFile = t.showsFile

	m.route = t.links.routeOf(&it.packet, it.file, it.catalogue)
	t.links.learnCore(m.route, m.kind)
	t.connections.assign(m, &it.facts)
	t.identifyUE(m, &it.facts)
	if t.Procedures != nil && m.connection == nil && m.kind.procedure != "" {
		m.transaction = t.connections.transaction(m, it.ids[ofTransaction])
	}

	// The dropped connections travel with this message. Their requests can be counted as
	// unanswered only when it is shown, because an earlier message in the queue may answer them.
	m.dropped = t.connections.dropped
	t.connections.dropped = nil
}

// identifyUE reads a message's NAS, and uses the identities in that and in its IEs to find its UE.
// That may merge two UEs that had seemed to be different.
func (t *tracer) identifyUE(m *Message, f *facts) {
	c := m.connection
	var before *ue
	if c != nil {
		before = c.ue.resolve()
	}

	u := before
	// After an RRC re-establishment, the message gives the id of the UE's old connection.
	switch former := m.route.link.connectionAt(atRAN, f.oldRANID); {
	case former == nil:
	case u == nil:
		u = former.ue.resolve()
	case u.name == "":
		u = t.ues.merge(u, former.ue.resolve())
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
		m.previousNumber = before.number
	}
}

// finish shows the messages that are still held, and gives the warnings that concern the whole trace.
func (t *tracer) finish() error {
	t.showReady(true)
	if t.err != nil {
		return t.err
	}
	if t.Procedures != nil {
		t.connections.dropAll()
		t.Procedures.abandon(t.connections.dropped)
	}

	if t.problems > maxWarnings {
		t.out.Warning(fmt.Errorf("warning: %d more problems in messages are not listed; --json has them on each line",
			t.problems-maxWarnings))
	}
	if evicted := max(t.connections.evicted, t.ues.evicted); evicted > 0 {
		t.out.Warning(fmt.Errorf("warning: a trace remembers at most %d UEs and %d associations, "+
			"so the %d UEs that had been quiet for longest were forgotten; "+
			"if they came back they count as new. Raise the limit with --max-ues", t.MaxUEs, t.links.limit, evicted))
	}
	if t.UE != "" && t.shown == 0 {
		return t.noSuchUE()
	}
	return nil
}

// badMessage reports a message that cannot be read to its end.
func (t *tracer) badMessage(m *Message) {
	err := fmt.Errorf("%w; see what came before with 'busyhour asn1 decode --explain'", m.Err)
	t.out.BadInput(&input.Error{Place: m.Place, Err: err})
}
