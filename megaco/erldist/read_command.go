package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (r *reader) commands(at slot, reply bool) []megaco.Command {
	n := r.list(at)
	list := r.memory.Commands(initialCapacity(n))[:0]
	for range n {
		c := kit.Next(&r.memory, &list, initialCapacity(n))
		if reply {
			r.commandReply(c)
		} else {
			r.command(c)
		}
	}
	r.end(at)
	return list
}

func (r *reader) verb(among []*symbol) megaco.Verb {
	alt := r.choice()
	return kit.Verbs[r.indexOf(alt.at, among, alt.name)]
}

func (r *reader) command(c *megaco.Command) {
	f := r.record(recCommandRequest)
	r.request(c)
	c.Optional = r.null(f.at[1])
	c.WildcardReply = r.null(f.at[2])
}

func (r *reader) request(c *megaco.Command) {
	c.Verb = r.verb(requestChoices)
	switch c.Verb {
	case megaco.Subtract:
		f := r.record(recSubtractRequest)
		c.Terminations = r.terminationList()
		if r.present(f.at[1]) {
			c.Descriptors = r.memory.One(r.audit())
		}
	case megaco.AuditValue, megaco.AuditCapability:
		r.auditRequest(c)
	case megaco.Notify:
		f := r.record(recNotifyRequest)
		c.Terminations = r.terminationList()
		c.Descriptors = r.memory.One(r.observedEvents())
		if r.present(f.at[2]) {
			kit.Push(&r.memory, &c.Descriptors, 2, megaco.Descriptor(r.error()))
		}
	case megaco.ServiceChange:
		r.record(recServiceChangeRequest)
		c.Terminations = r.terminationList()
		c.Descriptors = r.memory.One(r.services())
	default:
		f := r.record(recAmmRequest)
		c.Terminations = r.terminationList()
		c.Descriptors = r.descriptors(f.at[1])
	}
}

func (r *reader) auditRequest(c *megaco.Command) {
	f := r.record(recAuditRequest)
	r.oneTermination(c)
	if r.present(f.at[1]) {
		c.Descriptors = r.memory.One(r.audit())
	}
	if r.present(f.at[2]) {
		c.Terminations = r.terminationList()
	}
}

func (r *reader) oneTermination(c *megaco.Command) {
	c.Terminations = r.memory.Terminations(1)
	c.Terminations[0] = r.termination()
}

func (r *reader) commandReply(c *megaco.Command) {
	c.Verb = r.verb(replyChoices)
	switch c.Verb {
	case megaco.AuditValue, megaco.AuditCapability:
		r.auditReply(c)
	case megaco.Notify:
		f := r.record(recNotifyReply)
		c.Terminations = r.terminationList()
		if r.present(f.at[1]) {
			c.Descriptors = r.memory.One(r.error())
		}
	case megaco.ServiceChange:
		r.serviceChangeReply(c)
	default:
		f := r.record(recAmmsReply)
		c.Terminations = r.terminationList()
		if r.present(f.at[1]) {
			c.Descriptors = r.descriptors(f.at[1])
		}
	}
}

func (r *reader) serviceChangeReply(c *megaco.Command) {
	r.record(recServiceChangeReply)
	c.Terminations = r.terminationList()
	alt := r.choice()
	switch alt.name {
	case "errorDescriptor":
		c.Descriptors = r.memory.One(r.error())
	case "serviceChangeResParms":
		s := r.servicesReply()
		if kit.Answers(s) {
			c.Descriptors = r.memory.One(s)
		}
	default:
		r.expected(alt.at, "serviceChangeResParms or errorDescriptor")
	}
}

func (r *reader) auditReply(c *megaco.Command) {
	alt := r.choice()
	switch alt.name {
	case "auditResult":
		f := r.record(recAuditResult)
		r.oneTermination(c)
		c.Descriptors = r.descriptors(f.at[1])
	case "auditResultTermList":
		f := r.record(recTermListAuditResult)
		c.Terminations = r.terminationList()
		c.Descriptors = r.descriptors(f.at[1])
	case "contextAuditResult", "error":
		c.WholeContext = true
		if r.atRecord() { // OTP's text parser puts the error under the first of these names
			c.Descriptors = r.memory.One(r.error())
		} else {
			c.Terminations = r.terminationList()
		}
	default:
		r.expected(alt.at, "the result of an audit")
	}
}
