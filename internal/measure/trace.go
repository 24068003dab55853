package measure

import "time"

// The metrics of a procedure in a capture, beside [Ops] for those that succeeded
// and [Errors] for those that failed.
const (
	Requests    = "requests"
	Unanswered  = "unanswered"
	Ciphered    = "ciphered"    // requests whose outcome may be in a ciphered message
	Unrequested = "unrequested" // outcomes whose request is not in the capture
)

// A Trace is what the record of one procedure in a capture has beside its figures.
type Trace struct {
	Files    []string  `json:"files"`
	UE       string    `json:"ue,omitempty"`       // if only one was counted
	Failures []Failure `json:"failures,omitempty"` // the most frequent first
	Ladders  []Ladder  `json:"ladders,omitempty"`
}

// A Failure is a cause, and how often a procedure failed for it.
type Failure struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
}

// A Ladder is the messages of a UE around its failure.
type Ladder struct {
	UE    string       `json:"ue"`
	Cause string       `json:"cause"`
	Nodes []string     `json:"nodes"`
	Steps []LadderStep `json:"steps"`

	// How many messages were left out at each end.
	Before int `json:"before,omitempty"`
	After  int `json:"after,omitempty"`
}

// A LadderStep is one message.
type LadderStep struct {
	Frame  int       `json:"frame"`
	Time   time.Time `json:"time"`
	From   int       `json:"from"` // among the ladder's nodes
	To     int       `json:"to"`
	Text   string    `json:"text"`
	Failed bool      `json:"failed,omitempty"` // it is a failure, or a request that was never answered
}
