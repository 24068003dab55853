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

// A procedure is something that a UE or a gNB does with the core, and that has figures of its own.
type procedure uint8

const (
	noProcedure procedure = iota

	setup // NG Setup, which is a gNB's
	register
	session // PDU session establishment
	release // PDU session release
	idle    // UE context release, at the gNB's request
	service
	paging // the service request that answers it
	update // periodic registration
	reset  // NG Reset of the UE's connection
	deregister
	hold // no procedure, but a step of a flow, in which the network may fail the UE

	closing // the wait for the AMF to release a connection that has no more use; it has no figures

	procedures
)

var procedureNames = [procedures]string{
	setup: "setup", register: "register", session: "session", release: "release", idle: "idle", service: "service",
	paging: "paging", update: "update", reset: "reset", deregister: "deregister", hold: "hold",
}

func (p procedure) String() string { return procedureNames[p] }

// opensConnection reports whether all that comes on the UE's connection is about this procedure.
func (p procedure) opensConnection() bool {
	return p == register || p == update || p == service || p == paging
}

// StepNames returns what a flow may be made of.
func StepNames() []string { return slices.Clone(procedureNames[register : hold+1]) }

// DefaultFlow has each of the procedures that a phone runs most.
const DefaultFlow = "register,session,idle,service,deregister"

// A Flow is the steps that a UE takes, one after another.
type Flow struct {
	name   string // in a scenario
	weight float64
	steps  []step
}

type step struct {
	procedure procedure
	wait      Span // how long to hold, or at most to wait for paging
}

// A Span is a length of time, or a range from which each is drawn evenly.
type Span struct{ Least, Most time.Duration }

// ParseSpan reads a time such as 30s, or a range such as 10s..1m.
func ParseSpan(text string) (Span, error) {
	first, second, isRange := strings.Cut(strings.ReplaceAll(strings.ToLower(text), " ", ""), "..")
	if !isRange {
		second = first
	}
	least, badLeast := time.ParseDuration(first)
	most, badMost := time.ParseDuration(second)
	if badLeast != nil || badMost != nil || least < 0 || most < least || most > load.MaxDuration {
		return Span{}, fmt.Errorf("%q should be a time with its unit, such as 30s, or a range, such as 10s..1m", text)
	}
	return Span{least, most}, nil
}

func (s Span) String() string {
	if s.Least == s.Most {
		return s.Most.String()
	}
	return s.Least.String() + ".." + s.Most.String()
}

func (s Span) draw(random *rand.Rand) time.Duration {
	return s.Least + time.Duration(random.Int64N(int64(s.Most-s.Least)+1))
}

// ParseFlow reads steps with commas between them. The holding time is that of each hold that has
// none of its own. If there is no such hold, the UE holds before its last deregistration, or else at the end.
func ParseFlow(text string, holding Span) (Flow, error) {
	const mostSteps = 10_000
	f := Flow{weight: 1}
	isHoldingUsed := holding.Most == 0
	for word := range strings.SplitSeq(text, ",") {
		s, hasTime, err := parseStep(word)
		if err != nil {
			return f, err
		}
		if s.procedure == hold && !hasTime {
			if holding.Most == 0 {
				return f, errors.New("hold needs a time, as in hold:30s")
			}
			s.wait = holding
			isHoldingUsed = true
		}
		f.steps = append(f.steps, s)
	}
	if len(f.steps) > mostSteps {
		return f, fmt.Errorf("a flow may have %d steps, and this has %d", mostSteps, len(f.steps))
	}
	if !isHoldingUsed {
		at := len(f.steps)
		if f.steps[at-1].procedure == deregister {
			at--
		}
		f.steps = slices.Insert(f.steps, at, step{hold, holding})
	}
	return f, f.check()
}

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

// mostSessions is how many PDU sessions a UE can have.
const mostSessions = 15

// check finds a step that the UE could not take where it stands.
func (f Flow) check() error {
	var isRegistered, isConnected bool
	var sessions int
	for i, s := range f.steps {
		var needs string
		switch p := s.procedure; {
		case p == hold:
			continue
		case p == register:
			isRegistered, isConnected, sessions = true, true, 0
		case !isRegistered:
			needs = "a UE that is registered; put register before it"
		case p == deregister:
			isRegistered, isConnected = false, false
		case p == session && sessions == mostSessions:
			needs = fmt.Sprintf("a UE with fewer than %d sessions", mostSessions)
		case p == session:
			sessions++
			isConnected = true
		case p == release && sessions == 0:
			needs = "a PDU session; put session before it, or use idle to release the connection"
		case p == release:
			sessions--
			isConnected = true
		case (p == idle || p == reset) && !isConnected:
			needs = "a UE that is connected; put service before it"
		case p == idle || p == reset:
			isConnected = false
		case isConnected:
			needs = "a UE that is idle; put idle before it"
		default:
			isConnected = p != update
		}
		if needs != "" {
			return fmt.Errorf("step %d, %v, needs %s", i+1, s.procedure, needs)
		}
	}
	if !f.has(register) {
		return errors.New("a flow needs the step register")
	}
	return nil
}

func (f Flow) has(p procedure) bool {
	return slices.ContainsFunc(f.steps, func(s step) bool { return s.procedure == p })
}

// longestHolding returns how long a UE may spend between its procedures.
func (f Flow) longestHolding() (sum time.Duration) {
	for _, s := range f.steps {
		sum = min(sum+s.wait.Most, load.MaxDuration)
	}
	return sum
}

// meanHolding returns how long a UE spends in its holds, on average.
func (f Flow) meanHolding() (sum time.Duration) {
	for _, s := range f.steps {
		if s.procedure == hold {
			sum = min(sum+(s.wait.Least+s.wait.Most)/2, load.MaxDuration)
		}
	}
	return sum
}

// String returns the flow as [ParseFlow] reads it.
func (f Flow) String() string {
	var words []string
	for _, s := range f.steps {
		word := s.procedure.String()
		if s.procedure == hold || s.wait.Most > 0 {
			word += ":" + s.wait.String()
		}
		words = append(words, word)
	}
	return strings.Join(words, ",")
}
