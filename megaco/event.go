package megaco

import "time"

// Events lists what a termination is to detect and report. Empty, it ends detection.
type Events struct {
	RequestID Opt[RequestID] `json:"requestId,omitzero"`
	Events    []Event        `json:"events,omitzero"`
}

// A RequestID ties a notification to the request for it.
type RequestID uint32

// AllRequests is the request ID "*".
const AllRequests RequestID = 0xFFFFFFFF

// An Event is something to detect, and what to do then.
type Event struct {
	Name       string      `json:"name"` // such as "al/of"
	Stream     Opt[uint16] `json:"stream,omitzero"`
	Parameters []Parameter `json:"parameters,omitzero"`
	KeepActive bool        `json:"keepActive,omitzero"` // signals play on
	DigitMap   *DigitMap   `json:"digitMap,omitzero"`   // by name or by value, not both
	Embed      *Embed      `json:"embed,omitzero"`      // of an embedded event, only Signals

	// These are of version 3.
	Notify      NotifyBehaviour `json:"notify,omitzero"`
	Regulated   *Embed          `json:"regulated,omitzero"` // with NotifyRegulated, for when a notification is held back
	ResetEvents bool            `json:"resetEvents,omitzero"`
}

// An Embed holds the descriptors that take over when an event occurs.
type Embed struct {
	Signals *Signals `json:"signals,omitzero"`
	Events  *Events  `json:"events,omitzero"`
}

// A NotifyBehaviour says when an event is reported.
type NotifyBehaviour string

// The kinds of NotifyBehaviour.
const (
	NotifyImmediate NotifyBehaviour = "ImmediateNotify"
	NotifyRegulated NotifyBehaviour = "RegulatedNotify"
	NotifyNever     NotifyBehaviour = "NeverNotify"
)

// EventBuffer lists the events to buffer under [LockStep]. They have no Time.
type EventBuffer struct {
	Events []Occurrence `json:"events,omitzero"`
}

// ObservedEvents reports what was detected.
type ObservedEvents struct {
	RequestID RequestID    `json:"requestId"`
	Events    []Occurrence `json:"events,omitzero"`
}

// An Occurrence is an event that was observed, or that is to be buffered.
type Occurrence struct {
	Time       Timestamp   `json:"time,omitzero"`
	Name       string      `json:"name"`
	Stream     Opt[uint16] `json:"stream,omitzero"`
	Parameters []Parameter `json:"parameters,omitzero"`
}

// A Timestamp is a time to a hundredth of a second, as "yyyymmddThhmmssss".
// It stays text because gateways whose clock is not set send impossible dates.
type Timestamp string

const timestampLayout = "20060102T150405.00"

// At returns the timestamp of t, in t's zone.
func At(t time.Time) Timestamp {
	s := t.Format(timestampLayout)
	return Timestamp(s[:len(s)-3] + s[len(s)-2:])
}

// Time returns the time, taking it for UTC.
func (t Timestamp) Time() (time.Time, error) {
	seconds := max(len(t)-2, 0)
	return time.Parse(timestampLayout, string(t[:seconds]+"."+t[seconds:]))
}

// A DigitMap is a dialling plan: its name, its value, or both to define the name.
type DigitMap struct {
	Name string `json:"name,omitzero"`
	Body string `json:"body,omitzero"` // such as "(0|[1-7]xxx)"

	// The timers go with a Body. They are in seconds, up to 99.
	Start    Opt[uint8] `json:"start,omitzero"`
	Short    Opt[uint8] `json:"short,omitzero"`
	Long     Opt[uint8] `json:"long,omitzero"`
	Duration Opt[uint8] `json:"duration,omitzero"` // in tenths of a second; from version 2
}
