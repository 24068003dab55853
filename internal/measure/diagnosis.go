package measure

// A Tuning marks a record as a trial of one setting of the Go runtime. The setting
// itself is in the parameters GOGC, GOMEMLIMIT and GOMAXPROCS.
type Tuning struct {
	MemoryBudget int64 `json:"memory_budget_bytes,omitempty"`
}

// A Verdict is the outcome of a leak check.
type Verdict string

// The verdicts.
const (
	Leak     Verdict = "leak"
	NoLeak   Verdict = "no leak"
	TooShort Verdict = "too short to tell"
)

// A LeakCheck is the result of a soak, which is a long load followed by an idle period.
type LeakCheck struct {
	Verdict  Verdict   `json:"verdict"`
	Findings []Finding `json:"findings"` // memory first
	Sites    []Site    `json:"sites,omitempty"`
}

// A Finding says how one quantity, such as the live heap, behaved in a soak.
type Finding struct {
	Of      string  `json:"of"` // as in the name of its series
	Verdict Verdict `json:"verdict"`
	Course  Course  `json:"course"`
	Before  float64 `json:"before"` // its level before the load
	Loaded  float64 `json:"loaded"` // at the end of the load
	After   float64 `json:"after"`  // at the end of the soak

	// PerOp is the growth per operation in the second half of the load. LeastPerOp is the
	// smallest such growth that the soak could have detected.
	PerOp      float64 `json:"per_op"`
	LeastPerOp float64 `json:"least_per_op"`
}

// A Course is the pattern that a quantity followed. It is the reason for a finding's verdict.
type Course string

// The courses.
const (
	Brief     Course = "brief"      // too little time, or too few samples
	Faint     Course = "faint"      // flat, but over so few requests that a leak could hide
	Flat      Course = "flat"       // over the second half of the load
	GivenBack Course = "given back" // it grew, and fell again after the load
	Falling   Course = "falling"    // still falling when the soak ended
	Uneven    Course = "uneven"     // it grew, but more and more slowly, or in bursts
	Garbage   Course = "garbage"    // resident memory grew, but no more than uncollected garbage may
	Growing   Course = "growing"    // it grew steadily to the end, and stayed up
)

// A Site is a place in a program where memory or goroutines piled up.
type Site struct {
	Of     string   `json:"of"`
	Growth float64  `json:"growth"`
	PerOp  float64  `json:"per_op"`
	Stack  []string `json:"stack"` // "function file:line", the innermost first
}

// A Profile is what a report shows of a service's profiles.
type Profile struct {
	// Unsaved says why a file could not be written. It fails the command, and not the record.
	Unsaved error `json:"-"`

	Files       []string `json:"files"`                 // relative to the result folder
	CPU         *Frame   `json:"cpu,omitempty"`         // in nanoseconds
	Allocations *Frame   `json:"allocations,omitempty"` // in bytes
}

// A Frame is a function in a tree of calls. Its value includes that of its calls.
type Frame struct {
	Name      string   `json:"name"`
	Value     int64    `json:"value"`
	Collector bool     `json:"collector,omitempty"` // it works for the garbage collector
	Calls     []*Frame `json:"calls,omitempty"`
}
