package measure

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Format is the version of the result format that this program writes.
const Format = 1

// A Status says how a trial ended.
type Status string

// The statuses. The last two come with a reason.
const (
	OK      Status = "ok"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// These are the metrics that the lab interprets. A record may have any others. Their names end
// in their unit.
const (
	Ops           = "ops" // completed and verified
	Errors        = "errors"
	Seconds       = "seconds"
	CPUSeconds    = "cpu_seconds"
	PeakRSS       = "peak_rss_bytes"
	ServerCPU     = "server_cpu_seconds"
	ServerPeakRSS = "server_peak_rss_bytes"
)

// The environment variables that the lab sets for what it runs.
const (
	EnvTrial     = "BUSYHOUR_TRIAL"
	EnvServerPID = "BUSYHOUR_SERVER_PID"
)

// A Record is one result, and one line of results.jsonl.
type Record struct {
	Format  int       `json:"format"`
	Run     string    `json:"run,omitempty"`   // the id of the run; see [NewRun]
	Trial   string    `json:"trial,omitempty"` // the id of the trial, which is the same in every run of a suite
	Time    time.Time `json:"time,omitzero"`   // when the measurement ended
	Bench   string    `json:"bench"`           // the name of the benchmark
	Impl    string    `json:"impl"`            // the name of the thing that is compared: a server, a command, or both
	Server  string    `json:"server,omitempty"`
	Command string    `json:"command,omitempty"`
	Target  string    `json:"target,omitempty"` // what a load was aimed at, without secrets
	Params  Params    `json:"params"`
	Repeat  int       `json:"repeat"` // counted from 0
	Status  Status    `json:"status"`
	Reason  string    `json:"reason,omitempty"`
	Output  string    `json:"output,omitempty"` // the end of what a failed trial printed

	Metrics    Metrics               `json:"metrics,omitempty"`
	Histograms map[string]*Histogram `json:"histograms,omitempty"`
	Series     map[string]Series     `json:"series,omitempty"` // named Y_by_X
	Env        map[string]any        `json:"env,omitempty"`
	Conditions *Conditions           `json:"conditions,omitempty"`
	Warnings   []string              `json:"warnings,omitempty"`
	View       View                  `json:"view,omitzero"`

	CommandLine  string          `json:"command_line,omitempty"` // of a load, without what may be secret
	Requirements []Requirement   `json:"requirements,omitempty"`
	Capacity     *CapacitySearch `json:"capacity,omitempty"`

	Tune    *Tuning    `json:"tune,omitempty"`
	Soak    *LeakCheck `json:"soak,omitempty"`
	Profile *Profile   `json:"profile,omitempty"`
	Trace   *Trace     `json:"trace,omitempty"`

	Parts []Part    `json:"parts,omitempty"` // who measured it, if the work was divided
	Began time.Time `json:"-"`               // when its meter started; stored only in a Part
}

// A View holds a suite's instructions for presenting a benchmark. It is stored in every
// record, so a report can be drawn without the suite.
type View struct {
	About  string   `json:"about,omitempty"`
	Op     string   `json:"op,omitempty"`     // what one operation is, such as "attach"
	Show   []string `json:"show,omitempty"`   // the metrics to tabulate, the chief one first
	Beside string   `json:"beside,omitempty"` // another benchmark, whose ratio is shown beside this one's

	Steps []string `json:"steps,omitempty"` // the steps of one operation, in order, if each has its own figures

	Baseline string `json:"baseline,omitempty"` // the implementation that the others are compared with

	Title    string   `json:"title,omitempty"` // of the whole suite
	Question Question `json:"question,omitzero"`

	// Words are the suite's own phrases for use in answers. A key is a name, a parameter, or
	// "parameter=value".
	Words map[string]string `json:"words,omitempty"`
}

// ValueInWords is the placeholder for a parameter's value in a phrase of [View.Words].
const ValueInWords = "{}"

// A Question is what a benchmark is run to find out. Benchmarks with the same Text answer it
// together. The other fields say what this benchmark contributes.
type Question struct {
	Text    string   `json:"text"`
	By      []string `json:"by,omitempty"`      // the metrics that decide; by default the chief one
	Among   string   `json:"among,omitempty"`   // what is compared: a parameter, AmongServers or AmongCommands
	Subject string   `json:"subject,omitempty"` // the contender that the question asks about

	Background bool `json:"background,omitempty"` // this benchmark only adds details; others answer the question
}

// What a question may compare, besides the values of a parameter.
const (
	AmongServers  = "servers"
	AmongCommands = "commands"
)

// Metrics are a record's numbers by name.
type Metrics map[string]float64

// UnmarshalJSON leaves out a metric that is null, which would otherwise pass
// for a measured zero.
func (m *Metrics) UnmarshalJSON(b []byte) error {
	var values map[string]json.RawMessage
	if json.Unmarshal(b, &values) != nil {
		return fmt.Errorf("metrics is %.40s, and should be an object of numbers", b)
	}
	*m = make(Metrics, len(values))
	for name, text := range values {
		var v *float64
		if json.Unmarshal(text, &v) != nil {
			return fmt.Errorf("the metric %q is %.40s, and should be a number", name, text)
		}
		if v != nil {
			(*m)[name] = *v
		}
	}
	return nil
}

// NewRun returns an id for a run that starts now. Ids sort by time.
func NewRun() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

// Complete fills in the fields that every stored record has. It also adds the mean, median,
// p99 and maximum of each histogram as metrics. Metrics and env values that the record already
// has are kept.
func (r *Record) Complete(run string, env map[string]any) {
	r.Format, r.Run = Format, run
	if r.Time.IsZero() {
		r.Time = time.Now().UTC().Truncate(time.Millisecond)
	}
	if r.Status == "" {
		r.Status = OK
	}
	if r.Env == nil {
		r.Env = map[string]any{}
	}
	for key, value := range env {
		if _, ok := r.Env[key]; !ok {
			r.Env[key] = value
		}
	}

	for name, h := range r.Histograms {
		if h.Count() == 0 {
			continue
		}
		// The unit stays last: latency_ns gives latency_p50_ns.
		stem, unit := name, ""
		if i := strings.LastIndexByte(name, '_'); i >= 0 {
			stem, unit = name[:i], name[i:]
		}
		r.Default(stem+"_mean"+unit, h.Mean())
		r.Default(stem+"_p50"+unit, h.Percentile(50))
		r.Default(stem+"_p99"+unit, h.Percentile(99))
		r.Default(stem+"_max"+unit, h.Percentile(100))
	}
}

// Default sets a metric, unless the record has it already.
func (r *Record) Default(metric string, v float64) {
	if r.Metrics == nil {
		r.Metrics = Metrics{}
	}
	if _, ok := r.Metrics[metric]; !ok {
		r.Metrics[metric] = v
	}
}

// Fail marks the record as failed.
func (r *Record) Fail(format string, args ...any) {
	r.Status, r.Reason = Failed, fmt.Sprintf(format, args...)
}

// warn adds a warning, unless the record has it already.
func (r *Record) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}
