package httpload

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// Needs returns what another machine must be given to run the load. It takes the bodies and the scenario's path as
// the command line gave them, because their variables and files may exist only on that machine.
func (l Load) Needs(bodies []string, scenario string) load.Needs {
	var n needs
	n.addURL(l.URL)
	n.addScenario(scenario)
	for _, header := range l.Headers {
		name, value, _ := strings.Cut(header, ":")
		n.addHeader(name, value)
	}
	for _, text := range bodies {
		n.addText(text)
	}
	return n.Needs
}

// ScenarioNeeds returns what a scenario needs. It ignores mistakes in the file, which ReadScenario reports.
func ScenarioNeeds(path string) load.Needs {
	var n needs
	n.addScenario(path)
	return n.Needs
}

// These look inside words too, since one may be a whole line for sh -c.
var (
	headerInCommand = regexp.MustCompile(`(?:^|\s)(?:-H|--header)[=\s]*['"]?([\w-]+):([^'"\n]*)`)
	urlInCommand    = regexp.MustCompile(`(?:\w+://|\?)[^\s'"]+`)
)

// LiteralsIn returns the headers and the parts of URLs among the words of any command, such as curl.
func LiteralsIn(words []string) []load.Literal {
	var n needs
	text := strings.Join(words, "\n")
	for _, header := range headerInCommand.FindAllStringSubmatch(text, -1) {
		n.addHeader(header[1], header[2])
	}
	for _, url := range urlInCommand.FindAllString(text, -1) {
		n.addURL(url)
	}
	// A shell may fill these in.
	return slices.DeleteFunc(n.Literals, func(l load.Literal) bool { return strings.Contains(l.Value, "$") })
}

// needs collects a load's variables, files and literals.
type needs struct{ load.Needs }

// addText notes the variables that a text names.
func (n *needs) addText(text string) {
	for _, found := range placeholder.FindAllString(text, -1) {
		name, ok := strings.CutPrefix(strings.TrimSpace(strings.Trim(found, "${}")), "env.")
		if ok && !slices.Contains(n.Variables, name) {
			n.Variables = append(n.Variables, name)
		}
	}
}

// addHeader notes a header's variables, or notes the header as a literal if it has no placeholder.
func (n *needs) addHeader(name, value string) {
	n.addText(value)
	if !strings.Contains(value, "${") {
		n.Literals = append(n.Literals, load.Literal{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
	}
}

// addURL notes the variables of a URL or of a step's request. Its password and its query's values count as
// literals.
func (n *needs) addURL(url string) {
	n.addText(url)
	parts := urlParts.FindStringSubmatch(strings.TrimSpace(url))
	if _, password, ok := strings.Cut(parts[urlCredentials], ":"); ok {
		n.addHeader("password", password)
	}
	for pair := range strings.SplitSeq(parts[urlQuery], "&") {
		name, value, _ := strings.Cut(pair, "=")
		n.addHeader(name, value)
	}
}

// addScenario notes all that a scenario file needs. It walks the YAML tree itself, so that it works without the
// values of the variables.
func (n *needs) addScenario(path string) {
	text, _ := yamltree.ReadFile(path, "")
	seen := map[*yamltree.Node]bool{} // aliases can make a short file stand for a great deal
	var walk func(node *yamltree.Node, depth int)
	walk = func(node *yamltree.Node, depth int) {
		if node == nil || seen[node] {
			return
		}
		seen[node] = true
		n.addText(node.Text)
		for _, item := range node.Items {
			walk(item, depth+1)
		}
		const inStep = 2 // the depth of a step: below the top mapping and a list
		for _, m := range node.Members {
			switch key := strings.ToLower(m.Key.Text); {
			case key == "headers" && depth <= inStep:
				for _, h := range m.Value.Members {
					n.addHeader(h.Key.Text, h.Value.Text)
				}
			case key == "csv" && depth == 0:
				n.addTables(path, text)
			case key == "request" && depth == inStep:
				n.addURL(m.Value.Text)
			case key == "file" && depth == inStep && isStep(node) && !filepath.IsAbs(m.Value.Text):
				n.Files = append(n.Files, filepath.Join(filepath.Dir(path), m.Value.Text))
			}
			n.addText(m.Key.Text)
			walk(m.Value, depth+1)
		}
	}
	walk(yamltree.NewReader(path, "").Parse(yamltree.Tidy(text), scenarioKeys...), 0)
}

func isStep(node *yamltree.Node) bool {
	return slices.ContainsFunc(node.Members, func(m yamltree.Member) bool { return strings.EqualFold(m.Key.Text, "request") })
}

// addTables notes the CSV files beside a scenario. They are copied whole, so any of their columns may leak a
// secret.
func (n *needs) addTables(path, text string) {
	p := newScenarioParser(path, func(string) (string, bool) { return "0", true })
	p.isElsewhere = func(string) bool { return true }
	scenario, err := p.parse(text)
	for _, s := range scenario.sources {
		if s.table == nil || s.table.file == "" || filepath.IsAbs(s.table.file) {
			continue
		}
		file, _ := p.locate(s.table.file)
		n.Files = append(n.Files, file)
		if s.table.header == nil {
			n.ReadErr = err
		}
		for _, name := range s.table.header {
			n.Literals = append(n.Literals, load.Literal{Name: name, Value: "a column", File: file})
		}
	}
}
