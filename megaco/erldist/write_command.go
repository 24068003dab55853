package erldist

import (
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (w *writer) command(at slot, c *megaco.Command) {
	f := w.record(at, recCommandRequest, missing(1, !c.Optional)|missing(2, !c.WildcardReply))
	w.request(f.at[0], c)
	w.null(f.at[1], c.Optional)
	w.null(f.at[2], c.WildcardReply)
}

func (w *writer) request(at slot, c *megaco.Command) {
	verb := requestChoices[kit.Index(kit.Verbs, c.Verb)]
	switch c.Verb {
	case megaco.Subtract:
		audit := megaco.Find[*megaco.Audit](c.Descriptors)
		f := w.recordIn(at, verb, recSubtractRequest, missing(1, audit == nil))
		w.terminations(f.at[0], c.Terminations)
		w.audit(f.at[1], audit)
	case megaco.AuditValue, megaco.AuditCapability:
		w.auditRequest(w.choice(at, verb), c)
	case megaco.Notify:
		fault := megaco.Find[*megaco.Error](c.Descriptors)
		f := w.recordIn(at, verb, recNotifyRequest, missing(2, fault == nil))
		w.terminations(f.at[0], c.Terminations)
		w.observedEvents(f.at[1], c.Descriptors[0].(*megaco.ObservedEvents))
		w.error(f.at[2], nil, fault)
	case megaco.ServiceChange:
		f := w.recordIn(at, verb, recServiceChangeRequest, 0)
		w.terminations(f.at[0], c.Terminations)
		w.services(f.at[1], c.Descriptors[0].(*megaco.Services))
	default:
		f := w.recordIn(at, verb, recAmmRequest, descriptorsShape(c))
		w.terminations(f.at[0], c.Terminations)
		w.descriptors(f.at[1], c.Descriptors, altAuditDescriptor)
	}
}

// descriptorsShape is the shape of a record whose second field has the descriptors of c.
func descriptorsShape(c *megaco.Command) shape {
	return missing(1, len(c.Descriptors) == 0) | single(1, len(c.Descriptors))
}

func (w *writer) auditRequest(at slot, c *megaco.Command) {
	several := len(c.Terminations) > 1
	f := w.record(at, recAuditRequest, missing(2, !several))
	w.termination(f.at[0], c.Terminations[0])
	if len(c.Descriptors) == 0 {
		w.audit(f.at[1], &megaco.Audit{})
	} else {
		w.audit(f.at[1], c.Descriptors[0].(*megaco.Audit))
	}
	w.since(3, several, "an audit of several terminations")
	if w.present(f.at[2], several) {
		w.terminations(f.at[2], c.Terminations)
	}
}

func (w *writer) commandReply(at slot, c *megaco.Command) {
	verb := replyChoices[kit.Index(kit.Verbs, c.Verb)]
	switch c.Verb {
	case megaco.AuditValue, megaco.AuditCapability:
		w.auditReply(w.choice(at, verb), c)
	case megaco.Notify:
		fault := megaco.Find[*megaco.Error](c.Descriptors)
		f := w.recordIn(at, verb, recNotifyReply, missing(1, fault == nil))
		w.terminations(f.at[0], c.Terminations)
		w.error(f.at[1], nil, fault)
	case megaco.ServiceChange:
		f := w.recordIn(at, verb, recServiceChangeReply, 0)
		w.terminations(f.at[0], c.Terminations)
		if fault := megaco.Find[*megaco.Error](c.Descriptors); fault != nil {
			w.error(f.at[1], altErrorDescriptor, fault)
		} else {
			w.servicesReply(f.at[1], megaco.Find[*megaco.Services](c.Descriptors))
		}
	default:
		f := w.recordIn(at, verb, recAmmsReply, descriptorsShape(c))
		w.terminations(f.at[0], c.Terminations)
		if w.present(f.at[1], len(c.Descriptors) > 0) {
			w.descriptors(f.at[1], c.Descriptors, altEmptyDescriptors)
		}
	}
}

func (w *writer) auditReply(at slot, c *megaco.Command) {
	switch {
	case c.WholeContext && len(c.Terminations) == 0:
		w.error(at, altError, c.Descriptors[0].(*megaco.Error))
	case c.WholeContext:
		w.terminations(w.choice(at, altContextAuditResult), c.Terminations)
	case len(c.Terminations) == 1:
		f := w.recordIn(at, altAuditResult, recAuditResult, descriptorsShape(c))
		w.termination(f.at[0], c.Terminations[0])
		w.descriptors(f.at[1], c.Descriptors, altEmptyDescriptors)
	default:
		w.since(3, true, "an audit of several terminations")
		f := w.recordIn(at, altAuditResultTermList, recTermListAuditResult, 0)
		w.terminations(f.at[0], c.Terminations)
		w.descriptors(f.at[1], c.Descriptors, altEmptyDescriptors)
	}
}
