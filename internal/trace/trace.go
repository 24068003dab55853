// Package trace tells what happened in a capture: to which UE, and with what outcome.
//
// A message goes through these steps, on one goroutine and in bounded memory:
//
//   - files.go reads the captures, and merges them by time.
//   - The dynamic engine decodes it, leniently, and package payload opens what it carries.
//   - kind.go names it. plan.go works out, once for each type, where its ids, causes
//     and NAS are, and facts.go takes them out. What they look for is in protocols.go.
//   - links.go finds its SCTP association, connections.go the stay of a UE that its ids
//     name there, and ues.go the subscriber. nas.go reads its NAS for that.
//   - It is held (queue.go) while its UE may yet be named by a later message.
//   - line.go writes its line. Or else procedures.go pairs it with its request, by the
//     specification and by nas_procedures.go, and ladder.go keeps it if its UE fails.
package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/transcode"
)

// DefaultMaxUEs is the default for [Options.MaxUEs].
const DefaultMaxUEs = 200_000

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
// are called by one goroutine at a time.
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

// A tracer is one run.
type tracer struct {
	Options
	out    Output
	outErr error

	arena      asn1.Arena
	payloads   *payload.Session
	notices    transcode.Notices
	catalogues map[string]*catalogue
	gatherer   gatherer
	nas        nasReader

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
// early, after showing what it has read, if ctx ends or the output fails.
func Run(ctx context.Context, files []string, options Options, out Output) error {
	t := newTracer(options, out)
	for in := range t.read(files) {
		t.add(in, len(files) > 1)
		t.release(false)
		if t.outErr != nil || ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(t.finish(), context.Cause(ctx))
}

func newTracer(options Options, out Output) *tracer {
	options.MaxUEs = cmp.Or(options.MaxUEs, DefaultMaxUEs)
	t := &tracer{Options: options, out: out, catalogues: map[string]*catalogue{}}
	t.payloads = payload.NewSession(options.Specs, payload.Options{Nested: true, Limits: options.Limits})

	t.gatherer = gatherer{limits: options.Limits, others: newCatalogue(otherProtocol), causes: map[causeKey]string{}, seed: maphash.MakeSeed()}
	t.gatherer.limits.Arena = &t.arena

	t.connections = connections{atCore: map[coreKey]*connection{}, limit: options.MaxUEs}
	t.ues = ues{byName: map[string]*ue{}, byTMSI: map[tmsi]*ue{}, wanted: nameOf(options.UE), limit: options.MaxUEs}
	t.links = links{routes: map[routeKey]*route{}, byTag: map[tagKey]*route{}, seed: maphash.MakeSeed(), dropped: t.connections.forgetLink}
	const fewestLinks, uesPerLink = 1000, 10
	t.links.limit = max(fewestLinks, options.MaxUEs/uesPerLink)
	return t
}

// add works out all that a message says, and puts it in the queue.
func (t *tracer) add(in *captured, showsFile bool) {
	m := t.queue.push()
	m.Place, m.Time, m.showsFile = in.Place, in.Packet.Time, showsFile

	name := in.Type.Name
	if in.Packet.Protocol != nil {
		name = in.Packet.Protocol.Name
	}
	m.route = t.links.routeOf(in.Packet, in.file, name, t.catalogueOf)

	f := &t.gatherer.facts
	payloads := t.payloads.Next(in.Message)
	if m.route.link.seldomCarries {
		t.describe(m, in.Message, nil)
	}
	if !m.route.link.seldomCarries || f.hasCarrier {
		t.describe(m, in.Message, payloads)
	}

	t.links.learnCore(m.route, m.kind)
	t.connections.follow(m, f)
	t.identifyUE(m, f)
	if t.Procedures != nil && m.connection == nil && m.kind.procedure != "" {
		m.transaction = t.connections.transaction(m, f.ids[ofTransaction])
	}
	m.dropped, t.connections.dropped = t.connections.dropped, nil
}

func (t *tracer) catalogueOf(protocolName string) *catalogue {
	c := t.catalogues[protocolName]
	if c == nil {
		c = newCatalogue(cmp.Or(protocols[protocolName], otherProtocol))
		t.catalogues[protocolName] = c
	}
	return c
}

// describe decodes a message, names it, and gathers its facts.
func (t *tracer) describe(m *Message, in *traffic.Message, payloads interpret.Payloads) {
	m.Cause, m.listsFailures, m.Problems = "", false, nil // of a first decoding
	kind, body := m.route.link.identify(t.decode(m, in, payloads))
	m.kind = kind
	t.gatherer.gather(m, body, in.Rule)
}

// decode returns the value of a message, or what came before its fault. What is amiss it notes in m.
func (t *tracer) decode(m *Message, in *traffic.Message, payloads interpret.Payloads) *schema.Value {
	settings := interpret.Settings{Limits: t.Limits, Lenient: true, NoJSON: true, Payloads: payloads}
	warn := func(err error) {
		_, isNotice := errors.AsType[interpret.Notice](err)
		switch {
		case errors.Is(err, payload.ErrCiphered):
			m.hidesRRC = true
		case !isNotice:
			m.addProblem(err)
		case t.notices.IsNew(err):
			t.out.Warning(transcode.WarningAt(m.Place, err))
		}
	}
	t.arena.Reset()
	v, err := interpret.DecodeSmall(in.Type, in.Rule, in.Bytes, settings, &t.arena, warn)
	if err == nil {
		return v
	}
	// It is large or broken. Either way it is rare, and its payloads stay closed.
	var problems []error
	v, m.Err = interpret.Decode(in.Type, in.Rule, in.Bytes, nil, t.Limits, asn1.Lenient(&problems))
	m.Problems = nil
	for _, problem := range problems {
		m.addProblem(problem)
	}
	return v
}

// identifyUE reads a message's NAS, and finds out from that and from its IEs who its UE is.
func (t *tracer) identifyUE(m *Message, f *facts) {
	c := m.connection
	var before *ue
	if c != nil {
		before = c.ue.actual()
	}

	u := before
	if former := m.route.link.connectionAt(atRAN, f.oldRANID); former != nil && u != nil {
		u = t.ues.merge(u, former.ue.actual())
	}
	if f.tmsi != 0 {
		u = t.ues.withTMSI(u, f.tmsi)
	}
	if len(f.imsi) > 0 {
		u = t.ues.withName(u, f.imsi)
	}
	for _, pdu := range f.nas {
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
	if t.outErr != nil {
		return t.outErr
	}
	if t.Procedures != nil {
		t.connections.dropAll()
		t.Procedures.abandon(t.connections.dropped)
	}
	if t.problems > mostWarnings {
		t.out.Warning(fmt.Errorf("warning: %d more problems in messages are not listed; --json has them on each line", t.problems-mostWarnings))
	}
	if forgotten := max(t.connections.forgotten, t.ues.forgotten); forgotten > 0 {
		t.out.Warning(fmt.Errorf("warning: over %d UEs were in use at once, so the %d that had been quiet for longest were forgotten; "+
			"if they came back they count as new. Raise the limit with --max-ues", t.MaxUEs, forgotten))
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
