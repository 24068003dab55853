package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// command writes a CommandRequest, which is a command with its two flags.
func (w *writer) command(at slot, c *megaco.Command) {
	f := w.record(at, recCommandRequest, missing(1, !c.Optional)|missing(2, !c.WildcardReply))
	w.request(f.field[0], c)
	w.null(f.field[1], c.Optional)
	w.null(f.field[2], c.WildcardReply)
}

// request writes the command inside a CommandRequest. kit.CheckAction has run, so the type assertions are safe.
func (w *writer) request(at slot, c *megaco.Command) {
	verb := requestChoices[kit.Index(kit.Verbs, c.Verb)]
	switch c.Verb {
	case megaco.Subtract:
		audit := megaco.Find[*megaco.Audit](c.Descriptors)
		f := w.recordIn(at, verb, recSubtractRequest, missing(1, audit == nil))
		w.terminations(f.field[0], c.Terminations)
		w.audit(f.field[1], audit)
	case megaco.AuditValue, megaco.AuditCapability:
		w.auditRequest(w.choice(at, verb), c)
	case megaco.Notify:
		failure := megaco.Find[*megaco.Error](c.Descriptors)
		f := w.recordIn(at, verb, recNotifyRequest, missing(2, failure == nil))
		w.terminations(f.field[0], c.Terminations)
		w.observedEvents(f.field[1], c.Descriptors[0].(*megaco.ObservedEvents))
		w.error(f.field[2], nil, failure)
	case megaco.ServiceChange:
		f := w.recordIn(at, verb, recServiceChangeRequest, 0)
		w.terminations(f.field[0], c.Terminations)
		w.services(f.field[1], c.Descriptors[0].(*megaco.Services))
	default: // Add, Move and Modify
		f := w.recordIn(at, verb, recAmmRequest, descriptorsShape(c))
		w.terminations(f.field[0], c.Terminations)
		w.descriptors(f.field[1], c.Descriptors, altAuditDescriptor)
	}
}

// descriptorsShape returns the shape of a record that has the descriptors of c in field 1.
func descriptorsShape(c *megaco.Command) shape {
	return missing(1, len(c.Descriptors) == 0) | single(1, len(c.Descriptors))
}

// auditRequest writes an AuditRequest. The first termination always has a field of its own. If there
// are several, a list that version 3 added has them all.
func (w *writer) auditRequest(at slot, c *megaco.Command) {
	several := len(c.Terminations) > 1
	f := w.record(at, recAuditRequest, missing(2, !several))
	w.termination(f.field[0], c.Terminations[0])
	if len(c.Descriptors) == 0 {
		w.audit(f.field[1], &megaco.Audit{})
	} else {
		w.audit(f.field[1], c.Descriptors[0].(*megaco.Audit))
	}
	w.requireVersion(3, several, "an audit of several terminations")
	if w.present(f.field[2], several) {
		w.terminations(f.field[2], c.Terminations)
	}
}

// commandReply writes a command of a reply. Unlike a request, it has no record of flags around it.
func (w *writer) commandReply(at slot, c *megaco.Command) {
	verb := replyChoices[kit.Index(kit.Verbs, c.Verb)]
	switch c.Verb {
	case megaco.AuditValue, megaco.AuditCapability:
		w.auditReply(w.choice(at, verb), c)
	case megaco.Notify:
		failure := megaco.Find[*megaco.Error](c.Descriptors)
		f := w.recordIn(at, verb, recNotifyReply, missing(1, failure == nil))
		w.terminations(f.field[0], c.Terminations)
		w.error(f.field[1], nil, failure)
	case megaco.ServiceChange:
		f := w.recordIn(at, verb, recServiceChangeReply, 0)
		w.terminations(f.field[0], c.Terminations)
		if failure := megaco.Find[*megaco.Error](c.Descriptors); failure != nil {
			w.error(f.field[1], altErrorDescriptor, failure)
		} else {
			w.servicesReply(f.field[1], megaco.Find[*megaco.Services](c.Descriptors))
		}
	default: // Add, Move, Modify and Subtract
		f := w.recordIn(at, verb, recAmmsReply, descriptorsShape(c))
		w.terminations(f.field[0], c.Terminations)
		if w.present(f.field[1], len(c.Descriptors) > 0) {
			w.descriptors(f.field[1], c.Descriptors, altEmptyDescriptors)
		}
	}
}

// auditReply writes the reply to an audit. It is about the whole context, one termination or several.
func (w *writer) auditReply(at slot, c *megaco.Command) {
	switch {
	case c.WholeContext && len(c.Terminations) == 0:
		w.error(at, altError, c.Descriptors[0].(*megaco.Error))
	case c.WholeContext:
		w.terminations(w.choice(at, altContextAuditResult), c.Terminations)
	case len(c.Terminations) == 1:
		f := w.recordIn(at, altAuditResult, recAuditResult, descriptorsShape(c))
		w.termination(f.field[0], c.Terminations[0])
		w.descriptors(f.field[1], c.Descriptors, altEmptyDescriptors)
	default:
		w.requireVersion(3, true, "an audit of several terminations")
		f := w.recordIn(at, altAuditResultTermList, recTermListAuditResult, 0)
		w.terminations(f.field[0], c.Terminations)
		w.descriptors(f.field[1], c.Descriptors, altEmptyDescriptors)
	}
}
