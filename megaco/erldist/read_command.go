package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// commands reads the commands of an action, in a request or in a reply.
func (r *reader) commands(at slot, reply bool) []megaco.Command {
	n := r.list(at)
	list := r.memory.Commands(initialCapacity(n))[:0]
	for range n {
		c := kit.Extend(&r.memory, &list, initialCapacity(n))
		if reply {
			r.commandReply(c)
		} else {
			r.command(c)
		}
	}
	r.endList(at)
	return list
}

// verb consumes the head of the alternative that names a command. choices is requestChoices or replyChoices.
func (r *reader) verb(choices []*symbol) megaco.Verb {
	alt := r.choice()
	return kit.Verbs[r.indexOf(alt.offset, choices, alt.name)]
}

// command reads a CommandRequest, which is a command with its two flags.
func (r *reader) command(c *megaco.Command) {
	f := r.record(recCommandRequest)
	r.request(c)
	c.Optional = r.null(f.field[1])
	c.WildcardReply = r.null(f.field[2])
}

// request reads the command inside a CommandRequest.
func (r *reader) request(c *megaco.Command) {
	c.Verb = r.verb(requestChoices)
	switch c.Verb {
	case megaco.Subtract:
		f := r.record(recSubtractRequest)
		c.Terminations = r.terminationList()
		if r.present(f.field[1]) {
			c.Descriptors = r.memory.OneDescriptor(r.audit())
		}
	case megaco.AuditValue, megaco.AuditCapability:
		r.auditRequest(c)
	case megaco.Notify:
		f := r.record(recNotifyRequest)
		c.Terminations = r.terminationList()
		c.Descriptors = r.memory.OneDescriptor(r.observedEvents())
		if r.present(f.field[2]) {
			kit.Append(&r.memory, &c.Descriptors, 2, megaco.Descriptor(r.error()))
		}
	case megaco.ServiceChange:
		r.record(recServiceChangeRequest)
		c.Terminations = r.terminationList()
		c.Descriptors = r.memory.OneDescriptor(r.services())
	default: // Add, Move and Modify
		f := r.record(recAmmRequest)
		c.Terminations = r.terminationList()
		c.Descriptors = r.descriptors(f.field[1])
	}
}

// auditRequest reads an AuditRequest. In version 3 it may end in a list of terminations, which
// replaces the single one.
func (r *reader) auditRequest(c *megaco.Command) {
	f := r.record(recAuditRequest)
	r.oneTermination(c)
	if r.present(f.field[1]) {
		c.Descriptors = r.memory.OneDescriptor(r.audit())
	}
	if r.present(f.field[2]) {
		c.Terminations = r.terminationList()
	}
}

// oneTermination reads a termination ID, and makes it the only termination of c.
func (r *reader) oneTermination(c *megaco.Command) {
	c.Terminations = r.memory.Terminations(1)
	c.Terminations[0] = r.termination()
}

// commandReply reads a command of a reply. Unlike a request, it has no record of flags around it.
func (r *reader) commandReply(c *megaco.Command) {
	c.Verb = r.verb(replyChoices)
	switch c.Verb {
	case megaco.AuditValue, megaco.AuditCapability:
		r.auditReply(c)
	case megaco.Notify:
		f := r.record(recNotifyReply)
		c.Terminations = r.terminationList()
		if r.present(f.field[1]) {
			c.Descriptors = r.memory.OneDescriptor(r.error())
		}
	case megaco.ServiceChange:
		r.serviceChangeReply(c)
	default: // Add, Move, Modify and Subtract
		f := r.record(recAmmsReply)
		c.Terminations = r.terminationList()
		if r.present(f.field[1]) {
			c.Descriptors = r.descriptors(f.field[1])
		}
	}
}

// serviceChangeReply reads a ServiceChangeReply. If its parameters are all absent, c gets no descriptor.
func (r *reader) serviceChangeReply(c *megaco.Command) {
	r.record(recServiceChangeReply)
	c.Terminations = r.terminationList()
	alt := r.choice()
	switch alt.name {
	case "errorDescriptor":
		c.Descriptors = r.memory.OneDescriptor(r.error())
	case "serviceChangeResParms":
		s := r.servicesReply()
		if kit.HasReplyParameters(s) {
			c.Descriptors = r.memory.OneDescriptor(s)
		}
	default:
		r.expected(alt.offset, "serviceChangeResParms or errorDescriptor")
	}
}

// auditReply reads the reply to an audit. It is about one termination, several, or the whole context.
func (r *reader) auditReply(c *megaco.Command) {
	alt := r.choice()
	switch alt.name {
	case "auditResult":
		f := r.record(recAuditResult)
		r.oneTermination(c)
		c.Descriptors = r.descriptors(f.field[1])
	case "auditResultTermList":
		f := r.record(recTermListAuditResult)
		c.Terminations = r.terminationList()
		c.Descriptors = r.descriptors(f.field[1])
	case "contextAuditResult", "error":
		c.WholeContext = true
		if r.atRecord() { // OTP's text parser puts the error under the first of these names
			c.Descriptors = r.memory.OneDescriptor(r.error())
		} else {
			c.Terminations = r.terminationList()
		}
	default:
		r.expected(alt.offset, "the result of an audit")
	}
}
