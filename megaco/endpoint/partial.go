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

// An unparsedRest describes what follows the last complete command of a request that does not parse.
type unparsedRest struct {
	refusal      *megaco.Reply // the reply to send if nothing is executed
	isSameAction bool          // whether the error is in the same action as that command
}

// split returns the complete commands before the error, as a request to execute. It returns nil if
// nothing is to be executed. damaged is what the decoder left, in which the last command may be incomplete.
func (f *parseFailure) split(damaged *megaco.Request) (prefix *megaco.Request, rest *unparsedRest) {
	end, depth := endOfLastCommand(f.text[:f.at])
	if end == 0 {
		return nil, nil
	}

	// Cut the text there, close the open braces, and parse it again.
	var m megaco.Message
	closed := slices.Concat(f.text[:end], []byte(strings.Repeat("}", depth)))
	err := text.Unmarshal(closed, &m)
	if err != nil || len(m.Transactions) != 1 {
		return nil, nil
	}
	prefix, isRequest := m.Transactions[0].(*megaco.Request)
	if !isRequest {
		return nil, nil
	}
	if last := len(prefix.Actions) - 1; depth == inAction && len(prefix.Actions[last].Commands) == 0 {
		prefix.Actions = prefix.Actions[:last] // only properties of its context came before the error
	}

	// A ServiceChange of the root is not executed. Its sender will get an error, and will
	// conclude that the registration failed. The handler must not conclude otherwise.
	if len(prefix.Actions) == 0 || rootServices(prefix.Actions) != nil {
		return nil, nil
	}
	isSameAction := depth == inAction && len(prefix.Actions) == len(damaged.Actions)
	return prefix, &unparsedRest{f.refusal(damaged), isSameAction}
}

// endOfLastCommand returns the offset in b after the last complete command, or after the action that
// holds it. It also returns how many braces are open there.
//
// A command without descriptors is complete only when a comma or a brace follows, because "line/1" may
// be what is left of "line/12".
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

// appendError adds the syntax error to the end of the handler's actions. If those end in an error
// already, it returns them unchanged, because execution stopped there.
func (r *unparsedRest) appendError(executed []megaco.Action) []megaco.Action {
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
