package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// Procedures pairs requests with their outcomes, and counts them. The zero value is ready to use.
//
// A request waits in the list of its connection until an outcome comes, it is sent again, or the
// connection is dropped. It is counted at that moment.
type Procedures struct {
	// Ladders says to keep the messages of the first few UEs that fail.
	Ladders bool

	tallies map[tallyKey]*tally
	order   []*tally // in the order in which they were first seen
	waiting int      // the number of waiting requests, on all connections
	ladders ladderRecorder
}

// A tallyKey identifies a procedure. A NAS procedure is counted separately for each protocol that
// carries it. Otherwise a capture of both F1AP and NGAP would count it twice.
type tallyKey struct {
	carrier *catalogue
	name    string
	nas     *nasProcedure
}

// A tally counts how the requests of one procedure ended.
type tally struct {
	protocol, name string
	nas            *nasProcedure // nil for a procedure of the ASN.1 protocol

	succeeded, failed, unanswered, ciphered int64
	unrequested                             int64 // outcomes whose request was not seen

	causes  map[string]int64
	latency *measure.Histogram
	ladders []*ladder
}

// A request waits on its connection for an outcome.
type request struct {
	*tally
	sent    int64 // in nanoseconds since 1970
	frame   int
	subject id    // the session, the bearer or the transaction, if the procedure has one
	from    uint8 // the end of the link that sent it; for NAS, a direction

	mayBeAnswered bool  // a ciphered message has come, which may have been the answer
	isAnswered    bool  // the answer has come, but may still be rejected
	latency       int64 // of that answer
}

const (
	// A request that is sent again after retryAfter is a retry. If it comes sooner, both may be answered.
	retryAfter = int64(time.Second)

	// Past these bounds, the oldest request of a connection counts as never answered.
	maxWaitingPerConnection = 1024
	maxWaiting              = 2 * DefaultMaxUEs

	maxCauses = 64 // that one procedure lists

	// noRequest stands for the index of a request that was not found, as slices.IndexFunc returns it.
	noRequest = -1
)

// tallyOf returns the tally of a procedure, and makes it if it is new. nas is nil for a procedure of
// the link's own protocol.
func (p *Procedures) tallyOf(l *link, name string, nas *nasProcedure) *tally {
	key := tallyKey{l.catalogue, name, nas}
	t := p.tallies[key]
	if t != nil {
		return t
	}
	t = &tally{protocol: l.protocolName, name: name, nas: nas, causes: map[string]int64{}, latency: measure.NewHistogram()}
	if nas != nil {
		t.protocol = "nas/" + l.protocolName
	}
	if p.tallies == nil {
		p.tallies = map[tallyKey]*tally{}
	}
	p.tallies[key] = t
	p.order = append(p.order, t)
	return t
}

// add counts a message that is being shown.
func (p *Procedures) add(m *Message) {
	if p.Ladders {
		p.ladders.add(m)
	}
	if m.kind.procedure != "" {
		p.addProtocolMessage(m, cmp.Or(m.connection, m.transaction))
	}
	if m.connection != nil && !m.kind.has(returnsNAS) {
		p.addNAS(m)
	}
}

// addProtocolMessage counts a message as the request or the outcome of a procedure of its ASN.1 protocol.
func (p *Procedures) addProtocolMessage(m *Message, c *connection) {
	t := p.tallyOf(m.route.link, m.kind.procedure, nil)
	from := uint8(m.route.from)
	if m.kind.outcome == initiating {
		earlier := c.findRequest(t, from, m.session)
		if earlier >= 0 && (m.kind.has(setsUpLink) || m.now()-c.waiting[earlier].sent > retryAfter) {
			p.giveUp(c, earlier)
		}
		p.addRequest(c, request{tally: t, sent: m.now(), frame: m.Place.Frame, subject: m.session, from: from})
		return
	}

	// The request came from the other end, if the capture tells the ends apart.
	if m.route.hasAddresses() {
		from = 1 - from
	}
	i := c.findRequest(t, from, m.session)
	if i < 0 {
		// A failure need not list the sessions that were asked for.
		i = slices.IndexFunc(c.waiting, func(r request) bool { return r.tally == t && r.from == from })
	}
	hasFailed := m.kind.outcome == unsuccessful || m.listsFailures
	switch {
	case hasFailed:
		p.fail(t, m, c, i, cmp.Or(m.Cause, "no cause given"))
	case i < 0:
		t.unrequested++
	default:
		p.succeed(c, i, m.now()-c.waiting[i].sent)
	}
}

// findRequest returns the index of the oldest waiting request that matches, or noRequest.
func (c *connection) findRequest(t *tally, from uint8, subject id) int {
	for i := range c.waiting {
		if r := &c.waiting[i]; r.tally == t && r.from == from && r.subject == subject {
			return i
		}
	}
	return noRequest
}

// addRequest lets a request wait for its outcome.
func (p *Procedures) addRequest(c *connection, r request) {
	const guaranteed = 4 // a connection may always have this many, whatever the total
	if len(c.waiting) >= maxWaitingPerConnection || (len(c.waiting) >= guaranteed && p.waiting >= maxWaiting) {
		p.giveUp(c, 0)
	}
	c.waiting = append(c.waiting, r)
	p.waiting++
}

// removeRequest removes request i from a connection, and returns it.
func (p *Procedures) removeRequest(c *connection, i int) request {
	r := c.waiting[i]
	c.waiting = slices.Delete(c.waiting, i, i+1)
	if len(c.waiting) == 0 {
		c.waiting = nil // so that an idle UE holds no memory for requests
	}
	p.waiting--
	return r
}

// succeed counts request i of a connection as a success.
func (p *Procedures) succeed(c *connection, i int, latency int64) {
	t := p.removeRequest(c, i).tally
	t.succeeded++
	t.latency.Add(latency)
}

// fail counts the failure that m reports. i is the index of its request, or noRequest if that was not captured.
func (p *Procedures) fail(t *tally, m *Message, c *connection, i int, cause string) {
	if i < 0 {
		t.unrequested++
		cause += ", of a request that was not captured"
	} else {
		t.failed++
		r := p.removeRequest(c, i)
		t.latency.Add(m.now() - r.sent)
	}

	if len(t.causes) >= maxCauses && t.causes[cause] == 0 {
		cause = "other causes"
	}
	t.causes[cause]++
	if p.Ladders {
		p.ladders.start(c, t, cause, m.Place.Frame, m.now())
	}
}

// giveUp counts request i of a connection, for which no further message will come.
func (p *Procedures) giveUp(c *connection, i int) {
	if r := &c.waiting[i]; r.isAnswered {
		p.succeed(c, i, r.latency)
		return
	}

	r := p.removeRequest(c, i)
	switch {
	case r.nas != nil && r.nas.isAnswerOptional:
	case r.mayBeAnswered:
		r.ciphered++
	default:
		r.unanswered++
		if p.Ladders {
			p.ladders.start(c, r.tally, neverAnswered, r.frame, r.sent)
		}
	}
}

const neverAnswered = "never answered"

// abandon gives up on all the requests of connections that have been dropped.
func (p *Procedures) abandon(dropped []*connection) {
	for _, c := range dropped {
		for len(c.waiting) > 0 {
			p.giveUp(c, 0)
		}
	}
}

func (t *tally) requests() int64 { return t.succeeded + t.failed + t.unanswered + t.ciphered }

// Records returns one result for each procedure that was seen. The names of the files, and the value
// of --ue, are only stored in the results.
func (p *Procedures) Records(files []string, ue string) []measure.Record {
	tallies := slices.Clone(p.order)
	slices.SortStableFunc(tallies, func(a, b *tally) int { return cmp.Compare(a.protocol, b.protocol) })
	var records []measure.Record
	for _, t := range tallies {
		if t.requests()+t.unrequested > 0 {
			records = append(records, t.record(measure.Trace{Files: files, UE: canonicalName(ue)}))
		}
	}
	return records
}

func (t *tally) record(trace measure.Trace) measure.Record {
	r := measure.Record{
		Bench:  "procedures",
		Impl:   "capture",
		Params: measure.Params{}.With("protocol", t.protocol).With("procedure", t.name),
		Metrics: measure.Metrics{
			measure.Requests:    float64(t.requests()),
			measure.Ops:         float64(t.succeeded),
			measure.Errors:      float64(t.failed),
			measure.Unanswered:  float64(t.unanswered),
			measure.Ciphered:    float64(t.ciphered),
			measure.Unrequested: float64(t.unrequested),
		},
		View: measure.View{
			Title: "Procedures in captured signalling",
			Op:    "procedure",
			Show:  []string{"latency_p50_ns", "latency_p99_ns", measure.Requests, measure.Errors, measure.Unanswered},
		},
		Trace: &trace,
	}
	if t.latency.Count() > 0 {
		r.Histograms = map[string]*measure.Histogram{"latency_ns": t.latency}
	}

	mostFrequentFirst := func(a, b string) int { return cmp.Or(cmp.Compare(t.causes[b], t.causes[a]), cmp.Compare(a, b)) }
	for _, cause := range slices.SortedFunc(maps.Keys(t.causes), mostFrequentFirst) {
		r.Trace.Failures = append(r.Trace.Failures, measure.Failure{Cause: cause, Count: t.causes[cause]})
	}
	for _, l := range t.ladders {
		r.Trace.Ladders = append(r.Trace.Ladders, l.stored())
	}
	return r
}
