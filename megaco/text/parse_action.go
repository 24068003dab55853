package text

import (
	"math"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (p *parser) action(list *[]megaco.Action, reply bool) {
	if *list == nil {
		*list = p.memory.Actions.Room(1)
	}
	a := kit.Next(list, 1)
	p.expect('=')
	a.Context = p.contextID()
	if reply && p.peek() != '{' {
		return
	}
	for ok := p.open(); ok; ok = p.more() {
		start := p.pos
		var optional, wildcard bool
		if start+1 < len(p.src) && p.src[start+1] == '-' {
			optional, wildcard = p.flag('o'), p.flag('w')
			optional = optional || p.flag('o')
		}
		at, k := p.keyword()
		switch verb := verbOf(k); {
		case verb != "":
			if a.Commands == nil {
				a.Commands = p.memory.Commands.Room(2)
			}
			c := kit.Next(&a.Commands, 2)
			c.Verb, c.Optional, c.WildcardReply = verb, optional, wildcard
			p.command(c, reply)
			if fault := kit.CommandFault(c, reply); fault != "" {
				p.fail(start, fault)
			}
		case optional || wildcard:
			p.expected(at, "a command")
		case k == kwError && reply:
			p.once(at, a.Error != nil)
			a.Error = p.error()
		case k == kwContextAudit && !reply:
			p.once(at, a.Audit != nil)
			a.Audit = new(megaco.ContextAudit)
			p.contextAudit(a.Audit)
		default:
			if a.Properties == nil {
				a.Properties = new(megaco.ContextProperties)
			}
			p.contextProperty(a.Properties, at, k)
		}
	}
}

func verbOf(k keyword) megaco.Verb {
	switch k {
	case kwAdd, kwMove, kwModify, kwSubtract, kwAuditValue, kwAuditCapability, kwNotify, kwServiceChange:
		return megaco.Verb(spellings[k].long)
	}
	return ""
}

// flag passes a command's prefix, "O-" or "W-".
func (p *parser) flag(letter byte) bool {
	if rest := p.src[p.pos:]; len(rest) < 2 || rest[1] != '-' || rest[0]|0x20 != letter {
		return false
	}
	p.advance(p.pos + 2)
	return true
}

func (p *parser) contextID() megaco.ContextID {
	switch {
	case kit.IsDigit(p.peek()):
	case p.accept('-'):
		return megaco.NullContext
	case p.accept('$'):
		return megaco.ChooseContext
	case p.accept('*'):
		return megaco.AllContexts
	}
	return megaco.ContextID(p.number(math.MaxUint32, `"-", "$", "*" or a context ID`))
}

func (p *parser) contextProperty(c *megaco.ContextProperties, at int, k keyword) {
	switch k {
	case kwPriority:
		p.once(at, c.Priority.OK)
		c.Priority = p.uint16("a priority")
	case kwEmergency, kwEmergencyOff, kwEmergencyOffInOTP:
		p.once(at, c.Emergency.OK)
		c.Emergency = megaco.Some(k == kwEmergency)
	case kwIEPS:
		p.once(at, c.IEPS.OK)
		c.IEPS = p.onOff()
	case kwTopology:
		for ok := p.open(); ok; {
			ok = p.topology(kit.Next(&c.Topology, 2))
		}
	case kwContextAttr:
		for ok := p.open(); ok; ok = p.more() {
			switch at, k, item := p.itemOrKeyword(); {
			case item != "":
				p.parameter(kit.Next(&c.Attributes, 1), item)
			case k == kwContextList:
				p.expect('=')
				for ok := p.open(); ok; ok = p.more() {
					c.Contexts = append(c.Contexts, p.contextID())
				}
			default:
				p.expected(at, "ContextList, or a property as package/name")
			}
		}
	default:
		p.expected(at, "a command, such as Add or Notify, or a property of the context")
	}
}

// topology passes one triple, and reports whether another follows.
func (p *parser) topology(t *megaco.Topology) (more bool) {
	t.From = p.termination()
	p.expect(',')
	t.To = p.termination()
	p.expect(',')
	t.Flow = oneOf(p, kit.Flows)
	for p.more() {
		// What follows the direction may as well be the next triple's first termination.
		switch at, k := p.keyword(); {
		case k == kwStream && p.peek() == '=' && !t.Stream.OK:
			t.Stream = p.uint16("a stream ID")
		case (k == kwOnewayExternal || k == kwOnewayBoth) && !p.endsTriple():
			t.Flow = among(kit.Flows, k) // Erlang/OTP writes it after a direction, not in its place
		default:
			p.pos = at
			return true
		}
	}
	return false
}

// endsTriple reports whether a termination and a direction come next.
func (p *parser) endsTriple() bool {
	ahead := *p
	if !ahead.accept(',') || ahead.word() == "" || !ahead.accept(',') {
		return false
	}
	_, k := ahead.keyword()
	return among(kit.Flows, k) != ""
}

func (p *parser) termination() megaco.TerminationID {
	return megaco.TerminationID(p.name("a termination ID"))
}

func (p *parser) command(c *megaco.Command, reply bool) {
	p.expect('=')
	if p.accept('[') {
		for ok := true; ok; ok = p.accept(',') {
			*kit.Next(&c.Terminations, 4) = p.termination()
		}
		p.expect(']')
	} else {
		id := p.termination()
		if reply && isAudit(c.Verb) && keywordOf(string(id)) == kwContext && p.peek() == '{' && p.wholeContext(c) {
			return
		}
		c.Terminations = p.memory.Terminations.Take(1)
		c.Terminations[0] = id
	}

	var empty *megaco.Audit
	for ok := p.mayOpen(); ok; ok = p.more() {
		at, k := p.keyword()
		if c := p.peek(); reply && (c == ',' || c == '}') && k != kwEvents && k != kwSignals && k != kwEventBuffer {
			if item := among(kit.AuditItems, k); item != "" {
				if empty == nil {
					empty = new(megaco.Audit)
				}
				empty.Whole = append(empty.Whole, item)
				continue
			}
		}
		if d := p.descriptor(at, k); c.Descriptors == nil {
			c.Descriptors = p.memory.One(d)
		} else {
			c.Descriptors = append(c.Descriptors, d)
		}
	}
	if empty != nil {
		c.Descriptors = append(c.Descriptors, empty)
	}
}

func isAudit(v megaco.Verb) bool { return v == megaco.AuditValue || v == megaco.AuditCapability }

// wholeContext passes the braces after "AuditValue = Context", unless they hold
// descriptors, which makes "Context" or "C" the name of a termination.
func (p *parser) wholeContext(c *megaco.Command) bool {
	start := p.pos
	p.expect('{')
	if _, k := p.keyword(); k == kwError && p.peek() == '=' {
		if e := p.error(); p.accept('}') {
			c.WholeContext, c.Descriptors = true, megaco.Descriptors{e}
			return true
		}
	}
	p.advance(start + 1)
	var ids []megaco.TerminationID
	for ok := true; ok; ok = p.accept(',') {
		ids = append(ids, p.termination())
	}
	if !p.accept('}') {
		p.pos = start
		return false
	}
	c.WholeContext, c.Terminations = true, ids
	return true
}

func (p *parser) descriptor(at int, k keyword) megaco.Descriptor {
	switch k {
	case kwMedia:
		return p.media()
	case kwModem:
		return p.modem()
	case kwMux:
		return p.mux()
	case kwEvents:
		return p.events(false)
	case kwEventBuffer:
		return &megaco.EventBuffer{Events: p.occurrences(nil, false)}
	case kwObservedEvents:
		d, room := kit.With[megaco.ObservedEvents, megaco.Occurrence](1)
		d.RequestID, d.Events = p.requestID().V, p.occurrences(room[:0], true)
		return d
	case kwSignals:
		return p.signals()
	case kwDigitMap:
		return p.digitMap()
	case kwAudit:
		return p.audit()
	case kwStatistics:
		return p.statistics()
	case kwPackages:
		d := new(megaco.Packages)
		for ok := p.open(); ok; ok = p.more() {
			*kit.Next(&d.Packages, 4) = p.pkg()
		}
		return d
	case kwServices:
		return p.services()
	case kwError:
		return p.error()
	}
	p.expected(at, "a descriptor, such as Media, Events or Signals")
	return nil
}
