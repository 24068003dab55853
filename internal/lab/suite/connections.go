package suite

import (
	_ "embed" // for the suite
	"strings"
	"text/template"
)

// Connections are the settings of the suite behind `tcp sweep`. It times round trips as a
// server holds more and more connections.
type Connections struct {
	Conns          []int
	Engines        []string
	Active         string // how many of the connections talk, as `tcp load` takes it
	Size, Requests int
	Repeat         int
}

//go:embed connections.yaml.tmpl
var connectionsText string

// Text returns the suite as a file would have it.
func (c Connections) Text() (string, error) {
	var text strings.Builder
	// The usual delimiters would clash with the suite's placeholders.
	t, err := template.New("connections").Delims("<<", ">>").Parse(connectionsText)
	if err == nil {
		err = t.Execute(&text, c)
	}
	return text.String(), err
}

// Load returns the suite.
func (c Connections) Load() (*Suite, error) {
	text, err := c.Text()
	if err != nil {
		return nil, err
	}
	return parse("the suite of tcp sweep", "", text, Options{})
}
