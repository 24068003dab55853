package text

import (
	"math"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// action parses an actionRequest or an actionReply, after the keyword Context, and appends it to list.
// Unlike the grammar, it allows context properties, commands and an error in any order.
//
//	Context = 7 { Priority = 1, Add = line/1, O-Modify = rtp/1 }
func (p *parser) action(list *[]megaco.Action, reply bool) {
	if *list == nil {
		*list = p.memory.Actions(1)[:0]
	}
	a := kit.Extend(&p.memory, list, 1)
	p.expect('=')
	a.Context = p.contextID()
	if reply && p.peek() != '{' {
		return // a reply may name the context and say nothing more
	}

	for ok := p.open(); ok; ok = p.more() {
		start := p.pos
		var optional, wildcard bool
		if start+1 < len(p.src) && p.src[start+1] == '-' {
			optional, wildcard = p.commandFlags()
		}

		at, k := p.keyword()
		switch verb := verbOf(k); {
		case verb != "":
			if a.Commands == nil {
				a.Commands = p.memory.Commands(2)[:0]
			}
			c := kit.Extend(&p.memory, &a.Commands, 2)
			c.Verb = verb
			c.Optional = optional
			c.WildcardReply = wildcard
			p.command(c, reply)
			if problem := kit.CommandProblem(c, reply); problem != "" {
				p.fail(start, problem)
			}
		case optional || wildcard:
			p.expected(at, "a command")
		case k == kwError && reply:
			p.checkOnce(at, a.Error != nil)
			a.Error = p.error()
		case k == kwContextAudit && !reply:
			p.checkOnce(at, a.Audit != nil)
			a.Audit = kit.New[megaco.ContextAudit](&p.memory)
			p.contextAudit(a.Audit)
		default:
			if a.Properties == nil {
				a.Properties = kit.New[megaco.ContextProperties](&p.memory)
			}
			p.contextProperty(a.Properties, at, k)
		}
	}
}

// commandFlags parses the prefixes "O-" and "W-" of a command, in either order.
func (p *parser) commandFlags() (optional, wildcard bool) {
	optional = p.acceptFlag('o')
	wildcard = p.acceptFlag('w')
	if !optional {
		optional = p.acceptFlag('o')
	}
	return optional, wildcard
}

// verbOf returns the command that k names, or "".
func verbOf(k keyword) megaco.Verb {
	switch k {
	case kwAdd, kwMove, kwModify, kwSubtract, kwAuditValue, kwAuditCapability, kwNotify, kwServiceChange:
		return megaco.Verb(spellings[k].long)
	}
	return ""
}

// acceptFlag consumes a letter and "-" if they are next, and reports whether it did. The letter is given in
// lower case.
func (p *parser) acceptFlag(letter byte) bool {
	if rest := p.src[p.pos:]; len(rest) < 2 || rest[1] != '-' || rest[0]|kit.CaseBit != letter {
		return false
	}
	p.advance(p.pos + 2)
	return true
}

// contextID parses a ContextID.
func (p *parser) contextID() megaco.ContextID {
	switch {
	case kit.IsDigit(p.peek()):
		// The usual case is tested first, and parsed below.
	case p.accept('-'):
		return megaco.NullContext
	case p.accept('$'):
		return megaco.ChooseContext
	case p.accept('*'):
		return megaco.AllContexts
	}
	return megaco.ContextID(p.number(math.MaxUint32, `"-", "$", "*" or a context ID`))
}

// contextProperty parses the rest of the contextProperty that begins with k.
//
//	Priority = 1
//	Emergency
//	IEPSCall = ON
//	Topology { a, b, Isolate }
//	ContextAttr { ccc/ea = on }
func (p *parser) contextProperty(c *megaco.ContextProperties, at int, k keyword) {
	switch k {
	case kwPriority:
		p.checkOnce(at, c.Priority.OK)
		c.Priority = p.uint16("a priority")
	case kwEmergency, kwEmergencyOff, kwEmergencyOffInOTP:
		p.checkOnce(at, c.Emergency.OK)
		c.Emergency = megaco.Some(k == kwEmergency)
	case kwIEPS:
		p.checkOnce(at, c.IEPS.OK)
		c.IEPS = p.onOff()
	case kwTopology:
		more := p.open()
		for more {
			more = p.topology(kit.Extend(&p.memory, &c.Topology, 2))
		}
	case kwContextAttr:
		for ok := p.open(); ok; ok = p.more() {
			switch at, k, item := p.itemOrKeyword(); {
			case item != "":
				p.parameter(kit.Extend(&p.memory, &c.Attributes, 1), item)
			case k == kwContextList:
				p.contextList(&c.Contexts)
			default:
				p.expected(at, "ContextList, or a property as package/name")
			}
		}
	default:
		p.expected(at, "a command, such as Add or Notify, or a property of the context")
	}
}

// contextList parses the IDs after the keyword ContextList, and appends them to list.
func (p *parser) contextList(list *[]megaco.ContextID) {
	p.expect('=')
	for ok := p.open(); ok; ok = p.more() {
		kit.Append(&p.memory, list, 2, p.contextID())
	}
}

// topology parses one topologyTriple and the "," or "}" after it. It reports whether another triple
// follows. The same comma separates the triples and their parts, so this needs to look ahead.
//
//	Topology { a, b, Oneway, Stream = 1, b, c, Isolate }
func (p *parser) topology(t *megaco.Topology) (more bool) {
	t.From = p.termination()
	p.expect(',')
	t.To = p.termination()
	p.expect(',')
	t.Flow = parseEnum(p, kit.Flows)

	for p.more() {
		// The next word either adds to this triple, or is the first termination of the next one.
		switch at, k := p.keyword(); {
		case k == kwStream && p.peek() == '=' && !t.Stream.OK:
			t.Stream = p.uint16("a stream ID")
		case (k == kwOnewayExternal || k == kwOnewayBoth) && !p.restOfTripleIsNext():
			t.Flow = enumValue(kit.Flows, k) // Erlang/OTP writes these after "Oneway", not instead of it
		default:
			p.pos = at
			return true
		}
	}
	return false
}

// restOfTripleIsNext reports whether a comma, a termination, a comma and a direction are next. If so, the word
// just read was the first termination of a triple. It consumes nothing.
func (p *parser) restOfTripleIsNext() bool {
	start := p.pos
	k := notKeyword
	if p.accept(',') && p.word() != "" && p.accept(',') {
		_, k = p.keyword()
	}
	p.pos = start
	return enumValue(kit.Flows, k) != ""
}

// termination parses a TerminationID. It accepts any word.
func (p *parser) termination() megaco.TerminationID {
	return megaco.TerminationID(p.name("a termination ID"))
}

// command parses a commandRequest or a commandReplys, after its verb. It accepts any descriptor in any
// command. The caller then checks that the descriptors suit the verb.
//
//	Modify = line/1 { Signals { cg/dt } }
//	Subtract = [line/1, rtp/1]
func (p *parser) command(c *megaco.Command, reply bool) {
	p.expect('=')
	if p.accept('[') { // version 3 allows several terminations
		for ok := true; ok; ok = p.accept(',') {
			kit.Append(&p.memory, &c.Terminations, 4, p.termination())
		}
		p.expect(']')
	} else {
		id := p.termination()
		// "AuditValue = Context {" may begin the reply about a whole context.
		if reply && isAudit(c.Verb) && keywordOf(string(id)) == kwContext && p.peek() == '{' {
			p.wholeContext(c)
			if c.WholeContext {
				return
			}
		}
		c.Terminations = p.memory.Terminations(1)
		c.Terminations[0] = id
	}

	// In a reply, the bare name of a descriptor (an auditReturnItem) says that the descriptor
	// is empty. The model collects those names in one Audit, after the other descriptors.
	var empty *megaco.Audit
	for ok := p.mayOpen(); ok; ok = p.more() {
		at, k := p.keyword()
		if next := p.peek(); reply && (next == ',' || next == '}') && !mayBeBare(k) {
			if item := enumValue(kit.AuditItems, k); item != "" {
				if empty == nil {
					empty = kit.New[megaco.Audit](&p.memory)
				}
				kit.Append(&p.memory, &empty.Whole, 2, item)
				continue
			}
		}

		d := p.descriptor(at, k)
		if c.Descriptors == nil {
			c.Descriptors = p.memory.OneDescriptor(d)
		} else {
			kit.Append(&p.memory, &c.Descriptors, 2, d)
		}
	}
	if empty != nil {
		kit.Append(&p.memory, &c.Descriptors, 1, megaco.Descriptor(empty))
	}
}

// mayBeBare reports whether k alone is a whole descriptor, as "Signals" is.
func mayBeBare(k keyword) bool { return k == kwEvents || k == kwSignals || k == kwEventBuffer }

// isAudit reports whether v is one of the two audit commands.
func isAudit(v megaco.Verb) bool { return v == megaco.AuditValue || v == megaco.AuditCapability }

// wholeContext parses the braces of a contextTerminationAudit, as in "AuditValue = Context {a, b}",
// and sets c.WholeContext. If the braces hold descriptors, then "Context" or "C" was the name of a
// termination. In that case it consumes nothing.
func (p *parser) wholeContext(c *megaco.Command) {
	start := p.pos
	p.expect('{')
	_, k := p.keyword()
	if k == kwError && p.peek() == '=' {
		e := p.error()
		if p.accept('}') {
			c.WholeContext = true
			c.Descriptors = p.memory.OneDescriptor(e)
			return
		}
	}

	// It was not an error alone, so read it again as a list of terminations.
	p.advance(start + 1)
	var ids []megaco.TerminationID
	for ok := true; ok; ok = p.accept(',') {
		kit.Append(&p.memory, &ids, 2, p.termination())
	}
	if !p.accept('}') {
		p.pos = start
		return
	}
	c.WholeContext = true
	c.Terminations = ids
}

// descriptor parses the rest of the descriptor that begins with k.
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
		d := kit.New[megaco.EventBuffer](&p.memory)
		d.Events = p.occurrences(nil, false)
		return d
	case kwObservedEvents:
		d, storage := kit.NewWithList[megaco.ObservedEvents, megaco.Occurrence](&p.memory, 1)
		d.RequestID = p.requestID().V
		d.Events = p.occurrences(storage[:0], true)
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
		d := kit.New[megaco.Packages](&p.memory)
		for ok := p.open(); ok; ok = p.more() {
			kit.Append(&p.memory, &d.Packages, 4, p.packageItem())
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
