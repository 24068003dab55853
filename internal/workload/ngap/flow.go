package ngap

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/load"
)

// A procedure is an exchange between a UE or a gNB and the core. Each has its own figures in the
// result. The order of the constants matters: those from register to hold are the steps of a flow.
type procedure uint8

const (
	noProcedure procedure = iota

	setup // NG Setup, which is a gNB's
	register
	session // PDU session establishment
	release // PDU session release
	idle    // UE context release, at the gNB's request
	service
	paging // the service request that answers paging
	update // periodic registration
	reset  // NG Reset of the UE's connection
	deregister
	hold // not a procedure but a pause, during which the network may still fail the UE

	closing // the wait for the AMF to release a connection that is no longer needed; it has no figures

	procedureCount
)

var procedureNames = [procedureCount]string{
	setup: "setup", register: "register", session: "session", release: "release", idle: "idle", service: "service",
	paging: "paging", update: "update", reset: "reset", deregister: "deregister", hold: "hold",
}

func (p procedure) String() string { return procedureNames[p] }

// opensConnection reports whether the procedure begins with an Initial UE Message. Any message on that
// new connection is then about this procedure.
func (p procedure) opensConnection() bool {
	return p == register || p == update || p == service || p == paging
}

// StepNames returns the names of the steps that a flow may have.
func StepNames() []string { return slices.Clone(procedureNames[register : hold+1]) }

// DefaultFlow has one of each of the procedures that a phone runs most often.
const DefaultFlow = "register,session,idle,service,deregister"

// A Flow is the steps that a UE takes, one after another.
type Flow struct {
	name   string  // its name in a scenario
	weight float64 // its share of the UEs, relative to the scenario's other flows
	steps  []step
}

// A step is one procedure of a flow, or a hold.
type step struct {
	procedure procedure
	wait      Span // how long to hold, or at most to wait for paging
}

// A Span is a range of durations, from which one is drawn uniformly each time. A fixed time has Min equal to Max.
type Span struct{ Min, Max time.Duration }

// ParseSpan reads a time such as 30s, or a range such as 10s..1m.
func ParseSpan(text string) (Span, error) {
	compact := strings.ReplaceAll(strings.ToLower(text), " ", "")
	first, second, isRange := strings.Cut(compact, "..")
	if !isRange {
		second = first
	}
	low, lowErr := time.ParseDuration(first)
	high, highErr := time.ParseDuration(second)
	if lowErr != nil || highErr != nil || low < 0 || high < low || high > load.MaxDuration {
		return Span{}, fmt.Errorf("%q should be a time with its unit, such as 30s, or a range, such as 10s..1m", text)
	}
	return Span{Min: low, Max: high}, nil
}

func (s Span) String() string {
	if s.Min == s.Max {
		return s.Max.String()
	}
	return s.Min.String() + ".." + s.Max.String()
}

func (s Span) draw(random *rand.Rand) time.Duration {
	return s.Min + time.Duration(random.Int64N(int64(s.Max-s.Min)+1))
}

// ParseFlow parses a list of steps, separated by commas.
//
// holdTime is the time of each hold that gives none itself. If it is not zero and the flow has no such
// hold, one is added: before the last step if that is a deregistration, and otherwise at the end.
func ParseFlow(text string, holdTime Span) (Flow, error) {
	const maxSteps = 10_000
	f := Flow{weight: 1}
	isHoldTimeUsed := holdTime.Max == 0
	for word := range strings.SplitSeq(text, ",") {
		s, hasTime, err := parseStep(word)
		if err != nil {
			return f, err
		}
		if s.procedure == hold && !hasTime {
			if holdTime.Max == 0 {
				return f, errors.New("hold needs a time, as in hold:30s")
			}
			s.wait = holdTime
			isHoldTimeUsed = true
		}
		f.steps = append(f.steps, s)
	}

	if len(f.steps) > maxSteps {
		return f, fmt.Errorf("a flow may have %d steps, and this has %d", maxSteps, len(f.steps))
	}
	if !isHoldTimeUsed {
		at := len(f.steps)
		if f.steps[at-1].procedure == deregister {
			at--
		}
		f.steps = slices.Insert(f.steps, at, step{procedure: hold, wait: holdTime})
	}
	return f, f.check()
}

// parseStep parses NAME or NAME:TIME.
func parseStep(word string) (s step, hasTime bool, err error) {
	name, wait, hasTime := strings.Cut(word, ":")
	name = strings.ToLower(strings.TrimSpace(name))
	i := slices.Index(StepNames(), name)
	if i < 0 {
		hint := spelling.Suggest(name, StepNames())
		if hint == "" {
			hint = "; the steps are " + strings.Join(StepNames(), ", ")
		}
		return s, false, fmt.Errorf("there is no step %q%s", name, hint)
	}

	s.procedure = register + procedure(i)
	if hasTime && s.procedure != hold && s.procedure != paging {
		return s, false, fmt.Errorf("%s takes no time; only hold and paging do", name)
	}
	if hasTime {
		s.wait, err = ParseSpan(wait)
	}
	return s, hasTime, err
}

// maxSessions is how many PDU sessions a UE can have.
const maxSessions = 15

// check returns an error for the first step that a UE could not take after the steps before it.
func (f Flow) check() error {
	var state flowState
	for i, s := range f.steps {
		if needs := state.requirement(s.procedure); needs != "" {
			return fmt.Errorf("step %d, %v, needs %s", i+1, s.procedure, needs)
		}
		state.apply(s.procedure)
	}
	if !f.has(register) {
		return errors.New("a flow needs the step register")
	}
	return nil
}

// A flowState is the state of a UE at some step of its flow, if the network has not interfered.
type flowState struct {
	isRegistered, isConnected bool
	sessions                  int
}

// requirement returns what a step needs and the state lacks, or "" if the step can be taken.
func (s *flowState) requirement(p procedure) string {
	switch {
	case p == hold || p == register:
		return ""
	case !s.isRegistered:
		return "a UE that is registered; put register before it"
	case p == session && s.sessions == maxSessions:
		return fmt.Sprintf("a UE with fewer than %d sessions", maxSessions)
	case p == release && s.sessions == 0:
		return "a PDU session; put session before it, or use idle to release the connection"
	case (p == idle || p == reset) && !s.isConnected:
		return "a UE that is connected; put service before it"
	case (p == service || p == paging || p == update) && s.isConnected:
		return "a UE that is idle; put idle before it"
	}
	return ""
}

// apply changes the state as a successful step does.
func (s *flowState) apply(p procedure) {
	switch p {
	case register:
		*s = flowState{isRegistered: true, isConnected: true}
	case deregister:
		*s = flowState{}
	case session:
		s.sessions++
		s.isConnected = true // an idle UE makes a service request first
	case release:
		s.sessions--
		s.isConnected = true
	case service, paging:
		s.isConnected = true
	case idle, reset, update:
		s.isConnected = false
	}
}

func (f Flow) has(p procedure) bool {
	return slices.ContainsFunc(f.steps, func(s step) bool { return s.procedure == p })
}

// maxHoldTime returns the most time that a UE may spend in holds and in waiting to be paged.
func (f Flow) maxHoldTime() (sum time.Duration) {
	for _, s := range f.steps {
		sum = min(sum+s.wait.Max, load.MaxDuration)
	}
	return sum
}

// meanHoldTime returns how long a UE spends in its holds, on average.
func (f Flow) meanHoldTime() (sum time.Duration) {
	for _, s := range f.steps {
		if s.procedure == hold {
			sum = min(sum+(s.wait.Min+s.wait.Max)/2, load.MaxDuration)
		}
	}
	return sum
}

// String returns the flow as [ParseFlow] reads it.
func (f Flow) String() string {
	var words []string
	for _, s := range f.steps {
		word := s.procedure.String()
		if s.procedure == hold || s.wait.Max > 0 {
			word += ":" + s.wait.String()
		}
		words = append(words, word)
	}
	return strings.Join(words, ",")
}
