package ngap

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// A Scenario is a weighted mix of flows. Each UE that arrives runs one of them.
type Scenario struct {
	Name  string  // the name of its file, or "" for the single flow of --flow
	Rate  float64 // UEs per second, or 0 if the file does not say
	Flows []Flow
}

// ExampleScenario is a scenario file to start from.
const ExampleScenario = `# Each UE that arrives runs one of these flows, chosen by weight.
rate: 200                # UEs a second, unless --rate is given
flows:
  - name: phone
    weight: 70
    flow: register, session, idle, hold, service, idle, hold, deregister
    hold: 1s..3s         # drawn anew for each hold
  - name: sensor
    weight: 25
    flow: register, session, release, idle, hold, update, deregister
    hold: 2s
  - name: passer-by
    weight: 5
    flow: register, deregister
`

// ReadScenario reads a scenario file.
func ReadScenario(path string) (Scenario, error) {
	text, err := yamltree.ReadFile(path, "a scenario")
	if err != nil {
		return Scenario{}, err
	}
	return parseScenario(path, text)
}

func parseScenario(path, text string) (Scenario, error) {
	s := Scenario{Name: filepath.Base(path)}
	r := yamltree.NewReader(path, "a scenario")
	keys := []string{"flows", "rate"}
	root := r.Parse(text, keys...)
	if root == nil {
		return s, cmp.Or(r.Err(), fmt.Errorf("%s:1:1: the scenario is empty; --print-scenario shows one", path))
	}

	fields := r.Fields(root, "a scenario", keys...)
	s.Rate = readNumber(r, fields["rate"], "rate", "/s", load.MinRate)
	if r.Is(fields["flows"], yamltree.List, "flows") {
		for _, item := range fields["flows"].Items {
			s.addFlow(r, item)
		}
	}
	if r.Err() == nil && !slices.ContainsFunc(s.Flows, func(f Flow) bool { return f.weight > 0 }) {
		r.Errorf(root.Position, "a scenario needs flows, and one with a weight above 0; --print-scenario shows one")
	}
	return s, r.Err()
}

// addFlow adds one item of the list of flows. It reports errors to r.
func (s *Scenario) addFlow(r *yamltree.Reader, item *yamltree.Node) {
	const maxFlows = 1000
	if len(s.Flows) == maxFlows {
		r.Errorf(item.Position, "a scenario may have %d flows", maxFlows)
		return
	}
	fields := r.Fields(item, "a flow", "name", "weight", "flow", "hold")
	if fields["flow"] == nil {
		if item.Kind == yamltree.Mapping {
			r.Errorf(item.Position, "this needs its steps, as in flow: register, session, deregister")
		}
		return
	}

	var holdTime Span
	if text := r.Scalar(fields["hold"], "hold"); text != "" {
		var err error
		holdTime, err = ParseSpan(text)
		if err != nil {
			r.Errorf(fields["hold"].Position, "hold: %v", err)
			return
		}
	}

	var words []string
	for _, word := range r.Scalars(fields["flow"], "flow") {
		words = append(words, word.Text)
	}
	f, err := ParseFlow(strings.Join(words, ","), holdTime)
	if err != nil {
		r.Errorf(fields["flow"].Position, "%v", err)
	}

	if fields["weight"] != nil {
		f.weight = readNumber(r, fields["weight"], "weight", "%", 0)
	}
	f.name = cmp.Or(r.Scalar(fields["name"], "name"), strconv.Itoa(len(s.Flows)+1))

	// The names become parts of the names of metrics, so they must differ in that form too.
	if slices.ContainsFunc(s.Flows, func(other Flow) bool { return metricKey(other.name) == metricKey(f.name) }) {
		r.Errorf(item.Position, "two flows are named %q; rename one", f.name)
	}
	s.Flows = append(s.Flows, f)
}

// readNumber reads a number, which may be followed by its unit. It returns 0 if the node is absent.
func readNumber(r *yamltree.Reader, n *yamltree.Node, what, unit string, lowest float64) float64 {
	text := r.Scalar(n, what)
	if text == "" {
		return 0
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, unit)), 64)
	if err != nil || math.IsNaN(number) || number < lowest || number > load.MaxRate {
		r.Errorf(n.Position, "%s is %q, and should be a number from %g to 1e9", what, text, lowest)
	}
	return number
}

// WaitsForPaging reports whether any flow has a paging step.
func (s Scenario) WaitsForPaging() bool { return s.has(paging) }

func (s Scenario) has(p procedure) bool {
	return slices.ContainsFunc(s.Flows, func(f Flow) bool { return f.has(p) })
}

// A mix chooses the flow of each arriving UE. It is deterministic, so each flow has close to its share
// even in a short run. A random choice would give that only in a long one.
type mix struct {
	flows  []Flow
	credit []float64
}

func newMix(flows []Flow) mix { return mix{flows, make([]float64, len(flows))} }

// next returns the index of a flow, by smooth weighted round robin. On each turn every flow earns its
// weight in credit. The flow with the most credit is chosen, and pays the sum of all the weights.
func (m mix) next() int {
	best, total := 0, 0.0
	for i := range m.flows {
		m.credit[i] += m.flows[i].weight
		total += m.flows[i].weight
		if m.credit[i] > m.credit[best] {
			best = i
		}
	}
	m.credit[best] -= total
	return best
}
