// Package mg is the media gateway of the examples. It keeps contexts, and carries no media.
package mg

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/endpoint"
	"github.com/busyhour/busyhour/megaco/text"
)

// The endpoint bounds its own memory. These bound the gateway's.
const (
	maxTerminations = 250_000
	maxPerContext   = 64
	maxNameLength   = 64
)

// The errors of H.248.8 that the gateway gives.
var (
	errIdentifier     = &megaco.Error{Code: 410, Text: "Incorrect identifier"}
	errNoContext      = &megaco.Error{Code: 411, Text: "No such context"}
	errIllegalAction  = &megaco.Error{Code: 421, Text: "Illegal action"}
	errNoMatch        = &megaco.Error{Code: 431, Text: "No termination matched"}
	errNoTermination  = &megaco.Error{Code: 432, Text: "Out of terminations"}
	errAlreadyAdded   = &megaco.Error{Code: 433, Text: "Already in the context"}
	errContextFull    = &megaco.Error{Code: 434, Text: "The context is full"}
	errNotInContext   = &megaco.Error{Code: 435, Text: "Not in the context"}
	errNotImplemented = &megaco.Error{Code: 501, Text: "Not implemented"}
)

// A Gateway has every line that a controller names, and makes RTP streams on demand.
type Gateway struct {
	mu           sync.Mutex // requests run at once, each on its own goroutine
	contexts     map[megaco.ContextID][]megaco.TerminationID
	terminations int
	lastContext  megaco.ContextID
	lastStream   uint32
}

// New returns a gateway without contexts.
func New() *Gateway { return &Gateway{contexts: map[megaco.ContextID][]megaco.TerminationID{}} }

// Handle is an [endpoint.Handler]. It stops at the first command that fails, unless that is optional.
func (g *Gateway) Handle(_ context.Context, _ *endpoint.Peer, request *megaco.Request) ([]megaco.Action, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var replies []megaco.Action
	for _, action := range request.Actions {
		first := len(replies)
		for _, id := range g.contextsFor(action) {
			reply := g.execute(id, action.Commands)
			replies = append(replies, reply)
			if reply.Error != nil {
				return replies, nil
			}
		}
		if wantsOneReply(action) {
			replies = append(replies[:first], union(replies[first:]))
		}
	}
	return replies, nil
}

// wantsOneReply reports whether an action is for all contexts, and each of its commands has the prefix "W-".
func wantsOneReply(action megaco.Action) bool {
	wantsEach := func(c megaco.Command) bool { return !c.WildcardReply || listsContexts(c) }
	return action.Context == megaco.AllContexts && !slices.ContainsFunc(action.Commands, wantsEach)
}

// union makes the replies of several contexts into one, without duplicates (H.248.1 6.2.2).
func union(replies []megaco.Action) megaco.Action {
	type result struct {
		verb        megaco.Verb
		termination megaco.TerminationID
		failure     *megaco.Error
	}
	seen := map[result]bool{}
	all := megaco.Action{Context: megaco.AllContexts}
	for _, reply := range replies {
		for _, c := range reply.Commands {
			r := result{c.Verb, c.Terminations[0], megaco.Find[*megaco.Error](c.Descriptors)}
			if !seen[r] {
				seen[r] = true
				all.Commands = append(all.Commands, c)
			}
		}
	}
	return all
}

// contextsFor expands "*" to the contexts that the first command matches, if there are any.
func (g *Gateway) contextsFor(action megaco.Action) []megaco.ContextID {
	var ids []megaco.ContextID
	if action.Context == megaco.AllContexts && len(action.Commands) > 0 {
		ids = slices.DeleteFunc(slices.Sorted(maps.Keys(g.contexts)), func(id megaco.ContextID) bool {
			first := action.Commands[0]
			return !listsContexts(first) && g.match(id, first.Terminations[0]) == nil
		})
	}
	if len(ids) == 0 {
		return []megaco.ContextID{action.Context}
	}
	return ids
}

// listsContexts reports whether a command is an audit of the root, which every context answers (H.248.1 7.2.5).
func listsContexts(c megaco.Command) bool {
	return (c.Verb == megaco.AuditValue || c.Verb == megaco.AuditCapability) && c.Terminations[0].Is(megaco.Root)
}

func (g *Gateway) execute(id megaco.ContextID, commands []megaco.Command) megaco.Action {
	reply := megaco.Action{Context: id}
	switch {
	case id == megaco.AllContexts:
		reply.Error = errNoMatch
	case id != megaco.NullContext && id != megaco.ChooseContext && g.contexts[id] == nil:
		reply.Error = errNoContext
	case len(commands) == 0:
		reply.Error = errNotImplemented
	}
	if reply.Error != nil {
		return reply
	}
	for _, c := range commands {
		for _, termination := range c.Terminations {
			err := g.apply(&reply, c, termination)
			if err != nil && !c.Optional {
				reply.Error = err
				return reply
			}
			if err != nil {
				reply.Commands = append(reply.Commands, Command(c.Verb, termination, err))
			}
		}
	}
	return reply
}

// apply executes a command on one termination ID, and adds its results to the reply.
func (g *Gateway) apply(reply *megaco.Action, c megaco.Command, id megaco.TerminationID) *megaco.Error {
	switch {
	case c.Verb == megaco.Move || c.Verb == megaco.Notify:
		return errNotImplemented
	case reply.Context == megaco.NullContext && (c.Verb == megaco.Add || c.Verb == megaco.Subtract):
		return errIllegalAction
	case reply.Context == megaco.NullContext || listsContexts(c): // the root, or an idle line
		reply.Commands = append(reply.Commands, Command(c.Verb, id))
		return nil
	case c.Verb == megaco.Add:
		return g.add(reply, c, id)
	}
	matches := g.match(reply.Context, id)
	if matches == nil && id.HasWildcard() {
		return errNoMatch
	}
	if matches == nil {
		return errNotInContext
	}
	if c.WildcardReply {
		reply.Commands = append(reply.Commands, Command(c.Verb, id))
	}
	for _, match := range matches {
		if !c.WildcardReply {
			reply.Commands = append(reply.Commands, Command(c.Verb, match))
		}
		if c.Verb == megaco.Subtract {
			g.subtract(reply.Context, match)
		}
	}
	return nil
}

// match returns the terminations of a context that have this ID or, if it ends in "*", begin like it.
func (g *Gateway) match(context megaco.ContextID, pattern megaco.TerminationID) (matches []megaco.TerminationID) {
	prefix, isWildcard := strings.CutSuffix(string(pattern), "*")
	for _, id := range g.contexts[context] {
		if id.Is(pattern) || isWildcard && id[:min(len(id), len(prefix))].Is(megaco.TerminationID(prefix)) {
			matches = append(matches, id)
		}
	}
	return matches
}

func (g *Gateway) add(reply *megaco.Action, c megaco.Command, id megaco.TerminationID) *megaco.Error {
	switch {
	case len(id) > maxNameLength || id.Is(megaco.Root) || strings.Contains(string(id), "*"):
		return errIdentifier
	case g.terminations >= maxTerminations:
		return errNoTermination
	case len(g.contexts[reply.Context]) >= maxPerContext:
		return errContextFull
	case g.match(reply.Context, id) != nil:
		return errAlreadyAdded
	}
	// Copy the name, or it would keep the whole request in memory.
	added := Command(megaco.Add, megaco.TerminationID(strings.Clone(string(id))))
	if id.HasWildcard() {
		added = g.newStream(megaco.Find[*megaco.Media](c.Descriptors))
	}
	if reply.Context == megaco.ChooseContext {
		reply.Context = g.newContext()
	}
	g.contexts[reply.Context] = append(g.contexts[reply.Context], added.Terminations[0])
	g.terminations++
	reply.Commands = append(reply.Commands, added)
	return nil
}

func (g *Gateway) newContext() megaco.ContextID {
	for {
		g.lastContext = g.lastContext%(megaco.ChooseContext-1) + 1
		if g.contexts[g.lastContext] == nil {
			return g.lastContext
		}
	}
}

// newStream answers the Add of "$" with a name, and with where the stream would receive.
func (g *Gateway) newStream(offer *megaco.Media) megaco.Command {
	g.lastStream++
	port := 10000 + 2*(g.lastStream%20000)
	var offered megaco.Stream
	if offer != nil && len(offer.Streams) > 0 {
		offered = offer.Streams[0]
	}
	media, protocol, format := firstFormat(offered.Local)
	answer := fmt.Sprintf("v=0\nc=IN IP4 192.0.2.21\nm=%s %d %s %s", media, port, protocol, format)
	stream := megaco.Stream{ID: offered.ID, Local: text.ParseSDP(answer)}
	id := megaco.TerminationID(fmt.Sprint("rtp/", g.lastStream))
	return Command(megaco.Add, id, &megaco.Media{Streams: []megaco.Stream{stream}})
}

// firstFormat returns the first choice of an offer, or G.711 A-law if that is left to the gateway.
func firstFormat(offer *megaco.SDP) (media, protocol, format string) {
	if offer != nil && len(offer.Sessions) > 0 {
		fields := strings.Fields(offer.Sessions[0].Get("m")) // such as "audio $ RTP/AVP 0 8"
		if len(fields) >= 4 && !strings.Contains(fields[0]+fields[2]+fields[3], "$") {
			return fields[0], fields[2], fields[3]
		}
	}
	return "audio", "RTP/AVP", "8"
}

// subtract removes a termination, and with the last one its context.
func (g *Gateway) subtract(context megaco.ContextID, id megaco.TerminationID) {
	before := len(g.contexts[context])
	g.contexts[context] = slices.DeleteFunc(g.contexts[context], id.Is)
	g.terminations -= before - len(g.contexts[context])
	if len(g.contexts[context]) == 0 {
		delete(g.contexts, context)
	}
}

// Command returns a command, or its reply, for one termination.
func Command(verb megaco.Verb, id megaco.TerminationID, descriptors ...megaco.Descriptor) megaco.Command {
	return megaco.Command{Verb: verb, Terminations: []megaco.TerminationID{id}, Descriptors: descriptors}
}
