package measure

// A Requirement is a bound that a load had to meet, with the outcome.
type Requirement struct {
	Bound string `json:"bound"` // as the user wrote it, such as p99<20ms
	Met   bool   `json:"met"`
	Found string `json:"found,omitempty"` // the figure with its unit, if there was one
}

// A CapacitySearch records the search for a load's capacity. The other figures of its record
// are those of the run that confirmed the capacity.
type CapacitySearch struct {
	Steps []CapacityStep `json:"steps"` // in the order in which they ran

	// Limit is set if the load generator reached its limit before the server did. It says why.
	Limit string `json:"limit,omitempty"`
}

// A CapacityStep is a run at one rate.
type CapacityStep struct {
	Rate  float64 `json:"rate"`
	P50   float64 `json:"latency_p50_ns"`
	P99   float64 `json:"latency_p99_ns"`
	Broke string  `json:"broke,omitempty"` // why this rate failed; empty if it held
}
