package httpload

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/yamltree"
)

// ModelText is the scenario for `http serve`, and one to start from.
//
//go:embed session.yaml
var ModelText string

// A Scenario is what each client does: a set-up, steps that it repeats, and a
// tear-down. Once read, only its place in its CSV files changes.
type Scenario struct {
	name                      string
	headers                   []header
	setup, repeated, teardown []step
	slots                     int
	sources                   []*source
}

func (s *Scenario) all() []step { return slices.Concat(s.setup, s.repeated, s.teardown) }

// Model returns the scenario of ModelText.
func Model() (*Scenario, error) { return parseScenario("session.yaml", ModelText, nil) }

// ReadScenario reads a scenario, and the environment variables and files that it names. If the scenario will run
// on another machine, isElsewhere says which files exist only there. Otherwise it is nil.
func ReadScenario(path string, env Environment, isElsewhere func(path string) bool) (*Scenario, error) {
	text, err := yamltree.ReadFile(path, "a scenario")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; 'busyhour http load --print-scenario' gives one to start from", err)
	}
	if err != nil {
		return nil, err
	}
	p := newScenarioParser(path, env)
	p.isElsewhere = isElsewhere
	return p.parse(text)
}

// A scenarioParser reads a scenario's YAML tree. It collects its errors in the Reader and goes on.
type scenarioParser struct {
	*yamltree.Reader
	path        string
	isElsewhere func(path string) bool // or nil

	names    scope
	lines    map[string]int // the line of each step so far, by its metric prefix
	urlSlots map[int]bool   // the slots with which some request's URL starts
	sources  []*source
	choices  map[int][]value // the lists of random values, by slot

	contentType string // of every step that has none of its own
}

func newScenarioParser(path string, env Environment) *scenarioParser {
	return &scenarioParser{
		Reader:   yamltree.NewReader(path, "a scenario"),
		path:     path,
		names:    newScope(env),
		lines:    map[string]int{},
		urlSlots: map[int]bool{},
		choices:  map[int][]value{},
	}
}

func parseScenario(path, text string, env Environment) (*Scenario, error) {
	return newScenarioParser(path, env).parse(text)
}

// locate returns the path of a file that the scenario names, and whether it is to be read on this machine.
func (p *scenarioParser) locate(name string) (path string, isHere bool) {
	if !filepath.IsAbs(name) {
		return filepath.Join(filepath.Dir(p.path), name), true
	}
	return name, p.isElsewhere == nil || !p.isElsewhere(name)
}

var scenarioKeys = []string{"headers", "setup", "steps", "teardown", "csv", "random"}

// parse reads a scenario. The order matters: a placeholder can name only what has been read before it.
func (p *scenarioParser) parse(text string) (*Scenario, error) {
	s := &Scenario{name: strings.TrimSuffix(filepath.Base(p.path), filepath.Ext(p.path))}
	fields := p.Fields(p.Parse(yamltree.Tidy(text), scenarioKeys...), "a scenario", scenarioKeys...)
	p.tables(fields["csv"])
	p.randoms(fields["random"])
	for _, m := range p.Entries(fields["headers"], "headers") {
		if strings.EqualFold(m.Key.Text, "Content-Type") {
			p.contentType = m.Value.Text
		}
	}

	s.setup = p.steps(fields["setup"], "setup")
	s.repeated = p.steps(fields["steps"], "steps")
	s.teardown = p.steps(fields["teardown"], "teardown")
	s.headers = p.headers(fields["headers"]) // last, since they may use what any step captures
	if len(s.repeated) == 0 && p.Err() == nil {
		p.Errorf(yamltree.Top, "the scenario has no steps to repeat; "+
			"'busyhour http load --print-scenario' gives one to start from")
	}

	for _, step := range s.all() {
		for i, c := range step.captures {
			step.captures[i].isURL = p.urlSlots[c.slot]
		}
	}
	p.finishSources(s)
	s.slots = len(p.names.slots)
	return s, p.Err()
}

// check reports err, if there is one, at the position of n.
func (p *scenarioParser) check(n *yamltree.Node, err error) {
	if err != nil {
		p.Errorf(n.Position, "%v", err)
	}
}

// steps reads one of the three lists of steps.
func (p *scenarioParser) steps(n *yamltree.Node, what string) (steps []step) {
	if n == nil || n.Kind == yamltree.Empty || !p.Is(n, yamltree.List, what) {
		return nil
	}
	for _, item := range n.Items {
		const maxSteps = 1000
		if len(p.lines) == maxSteps {
			p.Errorf(item.Position, "a scenario may have %d steps", maxSteps)
			break
		}
		switch {
		case isLonePause(item) && len(steps) == 0:
			p.Errorf(item.Position, "a pause follows a step; move it below one")
		case isLonePause(item):
			p.pause(&steps[len(steps)-1], item.Members[0].Value)
		case p.Is(item, yamltree.Mapping, "a step"):
			steps = append(steps, p.step(item))
		}
	}
	return steps
}

// step reads one step. Its captures come last, so that its own request cannot use them.
func (p *scenarioParser) step(n *yamltree.Node) step {
	fields := p.Fields(n, "a step", "name", "request", "headers", "json", "body", "file", "expect", "check", "capture", "pause")
	s := step{headers: p.headers(fields["headers"]), known: len(p.names.slots)}
	if fields["request"] == nil {
		p.Errorf(n.Position, "the step needs a request, such as: GET /path")
	} else if p.Is(fields["request"], yamltree.Scalar, "request") {
		p.request(&s, fields["request"])
	}
	p.name(&s, n, fields["name"])
	p.body(&s, fields)
	for _, status := range p.Scalars(fields["expect"], "expect") {
		more, err := parseStatuses(status.Text)
		p.check(status, err)
		s.expect = append(s.expect, more...)
	}
	s.checks = p.checks(fields["check"])
	p.pause(&s, fields["pause"])
	for _, m := range p.Entries(fields["capture"], "capture") {
		s.captures = append(s.captures, p.capture(m))
	}
	return s
}

// name gives a step its name. By default that is its method, with a number if need be. The path is not used, since
// it may hold a secret.
func (p *scenarioParser) name(s *step, whole, name *yamltree.Node) {
	s.name = p.OptionalText(name, "name")
	if s.name == "" {
		method := cmp.Or(strings.Trim(notInAName.ReplaceAllString(s.method, "-"), "-"), "step")
		s.name = method
		for i := 2; p.lines[s.prefix()] != 0; i++ {
			s.name = fmt.Sprint(method, " ", i)
		}
	} else if !stepName.MatchString(s.name) || utf8.RuneCountInString(s.name) > maxStepName {
		p.Errorf(name.Position, "a step's name should start with a letter or a digit, "+
			"and have up to %d of those, spaces and _ . / : -", maxStepName)
	} else if line := p.lines[s.prefix()]; line != 0 {
		p.Errorf(name.Position, "line %d has a step named %q already", line, s.name)
	}
	p.lines[s.prefix()] = whole.Line
}

// request reads a step's method and target.
func (p *scenarioParser) request(s *step, n *yamltree.Node) {
	s.method = http.MethodGet
	path := strings.TrimSpace(n.Text)
	if end := strings.IndexFunc(path, unicode.IsSpace); end >= 0 && isToken(path[:end]) {
		s.method = strings.ToUpper(path[:end])
		path = strings.TrimSpace(path[end:])
	}
	t, err := p.names.parseURL(path)
	p.check(n, cmp.Or(checkMethod(s.method), err))
	s.target = t
	switch {
	case err != nil, strings.HasPrefix(path, "/"):
	case len(t) > 0 && t[0].text == "" && t[0].slot >= builtInSlots:
		// The request starts with a placeholder, whose value is then a URL.
		t[0].place = asURL
		p.urlSlots[t[0].slot] = true
		p.check(n, p.checkRandomURL(t[0].slot))
	default:
		p.Errorf(n.Position, "a request should be a method and a /path, or a method and a captured ${url}; "+
			"the host comes from the command line")
	}
}

func (p *scenarioParser) headers(n *yamltree.Node) (headers []header) {
	for _, m := range p.Entries(n, "headers") {
		h, err := p.names.parseHeader(m.Key.Text, p.OptionalText(m.Value, "a header's value"))
		p.check(m.Key, err)
		headers = append(headers, h)
	}
	return headers
}

// capture reads one entry of a step's capture key, and gives its name a slot if it has none.
func (p *scenarioParser) capture(m yamltree.Member) capture {
	c, err := parseCapture(p.OptionalText(m.Value, "what to capture"))
	p.check(m.Value, err)
	slot, known := p.names.slots[m.Key.Text]
	switch {
	case !valueName.MatchString(m.Key.Text) || known && slot < builtInSlots:
		p.Errorf(m.Key.Position,
			"%q cannot be a placeholder; use letters, digits, _ and -, and neither client nor request", m.Key.Text)
	case !known:
		slot = p.names.add(m.Key.Text)
	case sourceOf(p.sources, slot) != nil:
		p.Errorf(m.Key.Position, "%s is a random value already; capture under another name", m.Key.Text)
	}
	c.slot = slot
	c.first = !known
	return c
}
