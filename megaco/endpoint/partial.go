package endpoint

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/text"
)

// This file executes a text request up to its syntax error, as H.248.1 8.2.2 asks.

// How many braces are open at a place in a transaction's text.
const (
	inTransaction = 1
	inAction      = 2
)

// A faultyRest is what follows the last whole command of a request that does not parse.
type faultyRest struct {
	refusal      *megaco.Reply // the answer if nothing is executed
	isSameAction bool          // the fault is in the action of that command
}

// split returns the whole commands before the fault as a request, or nil if none is to be executed.
// Damaged is what the decoder left, of which the last command may be incomplete.
func (f *fault) split(damaged *megaco.Request) (prefix *megaco.Request, rest *faultyRest) {
	end, depth := endOfLastCommand(f.text[:f.at])
	if end == 0 {
		return nil, nil
	}
	var m megaco.Message
	closed := slices.Concat(f.text[:end], []byte(strings.Repeat("}", depth)))
	if text.Unmarshal(closed, &m) != nil || len(m.Transactions) != 1 {
		return nil, nil
	}
	prefix, isRequest := m.Transactions[0].(*megaco.Request)
	if !isRequest {
		return nil, nil
	}
	if last := len(prefix.Actions) - 1; depth == inAction && len(prefix.Actions[last].Commands) == 0 {
		prefix.Actions = prefix.Actions[:last] // only properties of its context came before the fault
	}
	// A sender that gets an error takes its registration to have failed, so we must not take it to have succeeded.
	if len(prefix.Actions) == 0 || rootServices(prefix.Actions) != nil {
		return nil, nil
	}
	isSameAction := depth == inAction && len(prefix.Actions) == len(damaged.Actions)
	return prefix, &faultyRest{f.replyTo(damaged), isSameAction}
}

// endOfLastCommand returns the length of the text up to the end of its last whole command, or of the
// action that has it, and how many braces are open there. A command without descriptors is whole only
// once a comma or a brace follows, since "line/1" may be what is left of "line/12".
func endOfLastCommand(b []byte) (end, depthAtEnd int) {
	depth, inList := 0, false
	for i, c := range punctuation(b) {
		depth += nesting(c)
		switch {
		case c == '[' || c == ']':
			inList = c == '['
		case c == ',' && depth == inAction && !inList:
			end, depthAtEnd = i, depth
		case c == '}' && (depth == inAction || depth == inTransaction):
			end, depthAtEnd = i+1, depth
		}
	}
	return end, depthAtEnd
}

// appendError ends the handler's reply with the syntax error, unless an earlier failure has ended it.
func (r *faultyRest) appendError(executed []megaco.Action) []megaco.Action {
	last := len(executed) - 1
	if last >= 0 && executed[last].Error != nil {
		return executed
	}
	failed := megaco.Action{Context: megaco.NullContext, Error: r.refusal.Error}
	if len(r.refusal.Actions) > 0 {
		failed = r.refusal.Actions[0]
	}
	actions := slices.Clone(executed) // the handler may use its slice again
	if r.isSameAction && last >= 0 {
		actions[last].Error = failed.Error
		return actions
	}
	return append(actions, failed)
}
