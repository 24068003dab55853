package megaco

import (
	"strings"
	"time"
)

// Events lists what a termination is to detect and report. An empty Events stops all detection.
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
	KeepActive bool        `json:"keepActive,omitzero"` // the event does not stop the signals that are playing
	DigitMap   *DigitMap   `json:"digitMap,omitzero"`   // by name or by value, not both
	Embed      *Embed      `json:"embed,omitzero"`      // an event that is itself embedded may embed only Signals

	// Version 3 added these.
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

// EventBuffer lists the events to buffer under [LockStep]. Their Time must be empty.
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

// A Timestamp is a time to a hundredth of a second, as "yyyymmddThhmmssss". It is kept as text,
// because gateways whose clock is not set send impossible dates.
type Timestamp string

// timestampLayout is the layout of a Timestamp, except for the point, which package time needs before a fraction.
const timestampLayout = "20060102T150405.00"

// At returns the timestamp of t, in t's zone.
func At(t time.Time) Timestamp {
	return Timestamp(strings.Replace(t.Format(timestampLayout), ".", "", 1))
}

// Time parses the timestamp. A timestamp has no zone, so the result is in UTC.
func (t Timestamp) Time() (time.Time, error) {
	hundredths := max(len(t)-2, 0) // where the last two digits begin
	return time.Parse(timestampLayout, string(t[:hundredths]+"."+t[hundredths:]))
}

// A DigitMap is a dialling plan. It has a name, or a value, or both. With both, it defines that name.
type DigitMap struct {
	Name string `json:"name,omitzero"`
	Body string `json:"body,omitzero"` // such as "(0|[1-7]xxx)"

	// The timers go with a Body. They are in seconds, up to 99.
	Start    Opt[uint8] `json:"start,omitzero"`
	Short    Opt[uint8] `json:"short,omitzero"`
	Long     Opt[uint8] `json:"long,omitzero"`
	Duration Opt[uint8] `json:"duration,omitzero"` // in tenths of a second; from version 2
}
