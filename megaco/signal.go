package megaco

// Signals lists what a termination is to play at once. Empty, it stops all signals.
type Signals struct {
	Signals []Signal `json:"signals,omitzero"`
}

// A Signal is a tone, an announcement or the like, or else a List of them.
type Signal struct {
	Name       string       `json:"name,omitzero"` // such as "cg/dt"
	Stream     Opt[uint16]  `json:"stream,omitzero"`
	Type       SignalType   `json:"type,omitzero"`
	Duration   Opt[uint16]  `json:"duration,omitzero"`
	Completion []Completion `json:"completion,omitzero"` // the endings to report
	KeepActive bool         `json:"keepActive,omitzero"`
	Parameters []Parameter  `json:"parameters,omitzero"`

	// These are of version 3.
	Direction Direction      `json:"direction,omitzero"`
	RequestID Opt[RequestID] `json:"requestId,omitzero"`
	Pause     Opt[uint16]    `json:"pause,omitzero"` // before the next signal of a list

	// List stands in place of all the other fields.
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
