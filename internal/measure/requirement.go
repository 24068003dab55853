package measure

// A Requirement is a bound that a load was held to, and how that went.
type Requirement struct {
	Bound string `json:"bound"` // as the user wrote it, such as p99<20ms
	Met   bool   `json:"met"`
	Found string `json:"found,omitempty"` // the figure with its unit, if there was one
}

// A CapacitySearch is how a load's capacity was found. The record's figures are those of the confirming run.
type CapacitySearch struct {
	Steps []CapacityStep `json:"steps"` // in the order in which they ran

	// Limit says in words why the load itself gave out before its target did, if so.
	Limit string `json:"limit,omitempty"`
}

// A CapacityStep is a run at one rate.
type CapacityStep struct {
	Rate  float64 `json:"rate"`
	P50   float64 `json:"latency_p50_ns"`
	P99   float64 `json:"latency_p99_ns"`
	Broke string  `json:"broke,omitempty"` // what did not hold, if anything
}
