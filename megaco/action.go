package megaco

import (
	"strconv"
	"strings"
)

// An Action is the part of a request or reply that concerns one context.
type Action struct {
	Context    ContextID          `json:"context"`
	Properties *ContextProperties `json:"properties,omitzero"`
	Audit      *ContextAudit      `json:"audit,omitzero"` // in a request
	Commands   []Command          `json:"commands,omitzero"`
	Error      *Error             `json:"error,omitzero"` // in a reply
}

// A ContextID is the number that a gateway gave a context.
type ContextID uint32

// The special context IDs, with their spelling in text.
const (
	NullContext   ContextID = 0          // "-"
	ChooseContext ContextID = 0xFFFFFFFE // "$"
	AllContexts   ContextID = 0xFFFFFFFF // "*"
)

// String returns the ID as the text encoding spells it.
func (id ContextID) String() string {
	switch id {
	case NullContext:
		return "-"
	case ChooseContext:
		return "$"
	case AllContexts:
		return "*"
	}
	return strconv.FormatUint(uint64(id), 10)
}

// ContextProperties describe a context as a whole. Version 3 added the fields from IEPS on.
type ContextProperties struct {
	Priority   Opt[uint16] `json:"priority,omitzero"` // 0 to 15, though text can hold more
	Emergency  Opt[bool]   `json:"emergency,omitzero"`
	Topology   []Topology  `json:"topology,omitzero"`
	IEPS       Opt[bool]   `json:"ieps,omitzero"`
	Attributes []Parameter `json:"attributes,omitzero"`
	Contexts   []ContextID `json:"contexts,omitzero"` // in a reply, the contexts that an audit selected
}

// A Topology says how media flows between two terminations of a context.
type Topology struct {
	From   TerminationID `json:"from"`
	To     TerminationID `json:"to"`
	Flow   Flow          `json:"flow"`
	Stream Opt[uint16]   `json:"stream,omitzero"` // from version 2
}

// A Flow is the direction of a [Topology].
type Flow string

// The flows. Version 3 added the last two.
const (
	Bothway        Flow = "Bothway"
	Isolate        Flow = "Isolate"
	Oneway         Flow = "Oneway"
	OnewayExternal Flow = "OnewayExternal"
	OnewayBoth     Flow = "OnewayBoth"
)

// A Command is a command in a request, or its answer in a reply.
//
// Which descriptors it may hold depends on the verb:
//
//	                 in a request               in a reply
//	Add, Move,       Media, Modem, Mux,         those, and ObservedEvents,
//	Modify           Events, EventBuffer,       Packages and Error
//	                 Signals, DigitMap, Audit,
//	                 Statistics
//	Subtract         Audit, or none             as for Add
//	AuditValue,      Audit                      as for Add
//	AuditCapability
//	Notify           ObservedEvents, and        Error, or none
//	                 perhaps Error
//	ServiceChange    Services                   Services or Error, or none
type Command struct {
	Verb         Verb            `json:"verb"`
	Terminations []TerminationID `json:"terminations,omitzero"` // one, or several in version 3
	Descriptors  Descriptors     `json:"descriptors,omitzero"`

	Optional      bool `json:"optional,omitzero"`      // "O-": its failure does not end the transaction
	WildcardReply bool `json:"wildcardReply,omitzero"` // "W-": one reply for all that a wildcard matches

	// WholeContext marks a reply to the audit of a whole context. Terminations then lists
	// the terminations of that context, or else Descriptors holds one Error.
	WholeContext bool `json:"wholeContext,omitzero"`
}

// A Verb is the kind of a [Command].
type Verb string

// The verbs of H.248.1 7.2.
const (
	Add             Verb = "Add"
	Move            Verb = "Move"
	Modify          Verb = "Modify"
	Subtract        Verb = "Subtract"
	AuditCapability Verb = "AuditCapability"
	AuditValue      Verb = "AuditValue"
	Notify          Verb = "Notify"
	ServiceChange   Verb = "ServiceChange"
)

// A TerminationID is the name of a termination as the text encoding spells it, such as "ds/1/24" or "rtp/$".
type TerminationID string

// The special termination IDs.
const (
	Root              TerminationID = "ROOT" // the gateway itself
	ChooseTermination TerminationID = "$"
	AllTerminations   TerminationID = "*"
)

// Is reports whether two IDs are the same, ignoring letter case.
func (id TerminationID) Is(other TerminationID) bool {
	return len(id) == len(other) && strings.EqualFold(string(id), string(other))
}

// HasWildcard reports whether id holds the wildcard ALL ("*") or CHOOSE ("$").
func (id TerminationID) HasWildcard() bool {
	return strings.IndexByte(string(id), '*') >= 0 || strings.IndexByte(string(id), '$') >= 0
}
