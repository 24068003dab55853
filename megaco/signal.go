package megaco

// Signals lists the signals that a termination is to play at the same time. An empty Signals stops all signals.
type Signals struct {
	Signals []Signal `json:"signals,omitzero"`
}

// A Signal is one signal, such as a tone or an announcement, or it is a List of signals.
type Signal struct {
	Name       string       `json:"name,omitzero"` // such as "cg/dt"
	Stream     Opt[uint16]  `json:"stream,omitzero"`
	Type       SignalType   `json:"type,omitzero"`
	Duration   Opt[uint16]  `json:"duration,omitzero"`
	Completion []Completion `json:"completion,omitzero"` // the ways of ending that are to be reported
	KeepActive bool         `json:"keepActive,omitzero"`
	Parameters []Parameter  `json:"parameters,omitzero"`

	// Version 3 added these.
	Direction Direction      `json:"direction,omitzero"`
	RequestID Opt[RequestID] `json:"requestId,omitzero"`
	Pause     Opt[uint16]    `json:"pause,omitzero"` // before the next signal of a list

	// If List is set, all the other fields are unused.
	List *SignalList `json:"list,omitzero"`
}

// A SignalList plays signals one after another. They cannot be lists themselves.
type SignalList struct {
	ID      uint16   `json:"id"`
	Signals []Signal `json:"signals,omitzero"`
}

// A SignalType says what ends a signal.
type SignalType string

// The signal types.
const (
	Brief   SignalType = "Brief"
	OnOff   SignalType = "OnOff"
	TimeOut SignalType = "TimeOut"
)

// A Completion is a way in which a signal can end.
type Completion string

// The kinds of Completion.
const (
	OnTimeOut     Completion = "TimeOut"
	OnEvent       Completion = "IntByEvent"
	OnNewSignals  Completion = "IntBySigDescr"
	OnOtherReason Completion = "OtherReason"
	OnIteration   Completion = "Iteration" // version 3
)

// A Direction says whether a signal plays into the context or out of it.
type Direction string

// The directions.
const (
	Internal       Direction = "Internal"
	External       Direction = "External"
	BothDirections Direction = "Both"
)
