package megaco

import "strings"

// Media describes a termination and its streams.
type Media struct {
	State   *TerminationState `json:"state,omitzero"`
	Streams []Stream          `json:"streams,omitzero"`
}

// TerminationState holds the properties that do not belong to any one stream.
type TerminationState struct {
	Properties []Parameter  `json:"properties,omitzero"`
	Buffer     Buffering    `json:"buffer,omitzero"`
	Service    ServiceState `json:"service,omitzero"`
}

// Buffering says whether events wait in the event buffer after one is reported.
type Buffering string

// The kinds of Buffering.
const (
	BufferOff Buffering = "OFF"
	LockStep  Buffering = "LockStep"
)

// A ServiceState says whether a termination can be used.
type ServiceState string

// The service states.
const (
	InTest       ServiceState = "Test"
	OutOfService ServiceState = "OutOfService"
	InService    ServiceState = "InService"
)

// A Stream is one two-way flow of media.
type Stream struct {
	ID         Opt[uint16]   `json:"id,omitzero"` // may be absent if the termination has only one stream
	Control    *LocalControl `json:"control,omitzero"`
	Local      *SDP          `json:"local,omitzero"`
	Remote     *SDP          `json:"remote,omitzero"`
	Statistics *Statistics   `json:"statistics,omitzero"` // version 3
}

// LocalControl holds the properties of a stream that concern only the gateway and its controller.
type LocalControl struct {
	Mode         Mode        `json:"mode,omitzero"`
	ReserveValue Opt[bool]   `json:"reserveValue,omitzero"`
	ReserveGroup Opt[bool]   `json:"reserveGroup,omitzero"`
	Properties   []Parameter `json:"properties,omitzero"`
}

// A Mode is the direction of a stream, seen from the context.
type Mode string

// The modes.
const (
	SendOnly    Mode = "SendOnly"
	ReceiveOnly Mode = "ReceiveOnly"
	SendReceive Mode = "SendReceive"
	Inactive    Mode = "Inactive"
	Loopback    Mode = "Loopback"
)

// SDP is a Local or Remote descriptor. It holds session descriptions, which are alternatives to choose from.
type SDP struct {
	Sessions []Session `json:"sessions,omitzero"`
}

// A Session is one session description. In text, each "v=" line begins a new one.
type Session []Line

// Get returns the value of the first line of a type, such as "c", or "".
func (s Session) Get(lineType string) string {
	for _, line := range s {
		if line.Type == lineType {
			return line.Value
		}
	}
	return ""
}

// String returns the description as SIP carries it, with CRLF after each line.
// ParseSDP, in package text, is the reverse.
func (s Session) String() string {
	var b strings.Builder
	for _, line := range s {
		if line.Type != "" {
			b.WriteString(line.Type + "=")
		}
		b.WriteString(line.Value + "\r\n")
	}
	return b.String()
}

// A Line is one line of SDP, of the form "Type=Value". A line without "=" has an empty Type.
type Line struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

// A Modem lists the modem types that a termination may use.
type Modem struct {
	Types       []ModemType  `json:"types,omitzero"`
	Properties  []Parameter  `json:"properties,omitzero"`
	NonStandard *NonStandard `json:"nonStandard,omitzero"` // in binary only
}

// A ModemType is a modem standard. Text also has extensions, such as "X-Foo".
type ModemType string

// The modem types.
const (
	V18       ModemType = "V18"
	V22       ModemType = "V22"
	V22bis    ModemType = "V22b"
	V32       ModemType = "V32"
	V32bis    ModemType = "V32b"
	V34       ModemType = "V34"
	V90       ModemType = "V90"
	V91       ModemType = "V91"
	SynchISDN ModemType = "SynchISDN"
)

// A Mux names the bearers that carry a multiplex.
type Mux struct {
	Type         MuxType         `json:"type"`
	Terminations []TerminationID `json:"terminations,omitzero"`
	NonStandard  *NonStandard    `json:"nonStandard,omitzero"` // in binary only
}

// A MuxType is a multiplex standard. Text also has extensions, such as "X-Foo".
type MuxType string

// The multiplex types.
const (
	H221  MuxType = "H221"
	H223  MuxType = "H223"
	H226  MuxType = "H226"
	V76   MuxType = "V76"
	Nx64K MuxType = "Nx64Kservice" // from version 2
)
