package httpload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/yamltree"
)

// ReadBody reads a body that is to be sent as it is.
func ReadBody(r io.Reader, name string) (*Body, error) {
	const limit = 64 << 20
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	if n > limit {
		return nil, fmt.Errorf("%s: a body may have %d MiB", name, limit>>20)
	}
	return &Body{Text: text.String(), Literal: true}, nil
}

// ReadBodyFile is ReadBody for a file.
func ReadBodyFile(path string) (*Body, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadBody(f, path)
}

// body reads a step's body from its json, body or file key.
func (p *scenarioParser) body(s *step, fields map[string]*yamltree.Node) {
	given := []*yamltree.Node{fields["json"], fields["body"], fields["file"]}
	given = slices.DeleteFunc(given, func(n *yamltree.Node) bool { return n == nil })
	if len(given) == 0 {
		return
	}
	var err error
	switch n := given[0]; {
	case len(given) > 1:
		p.Errorf(given[1].Position, "a step has one body: json, body or file")
	case n == fields["json"]:
		s.body, s.bodyType = p.jsonBody(n), "application/json"
	case n == fields["body"]:
		s.bodyType = formType
		contentType := cmp.Or(fixedText(s.headers, "Content-Type"), p.contentType, formType)
		s.body, err = p.names.parseBody(p.Scalar(n, "body"), contentType)
	case p.Is(n, yamltree.Scalar, "file"):
		s.body, s.bodyType, err = p.fileBody(n.Text)
	}
	p.check(given[0], err)
}

func (p *scenarioParser) fileBody(name string) (t template, contentType string, err error) {
	path, isHere := p.locate(name)
	if !isHere {
		return nil, "application/octet-stream", nil
	}
	body, err := ReadBodyFile(path)
	if err != nil {
		return nil, "", err
	}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return literal(body.Text), "application/json", nil
	}
	return literal(body.Text), "application/octet-stream", nil
}

// jsonBody takes JSON that is written as YAML, or as one text.
func (p *scenarioParser) jsonBody(n *yamltree.Node) template {
	// YAML's aliases can make a short file expand to a huge body.
	const limit = 1 << 20
	text := n.Text
	if n.Kind != yamltree.Scalar {
		b := appendJSON(nil, n, limit)
		text = string(b)
		if len(b) > limit {
			p.Errorf(n.Position, "json may come to %d MiB; put more in a file", limit>>20)
			return nil
		}
	}
	t, err := p.names.parseJSON(strings.TrimSpace(text))
	p.check(n, err)
	if err == nil && !p.names.isJSON(t) {
		p.Errorf(n.Position, "this is not valid JSON; to send it all the same, make it the body")
	}
	return t
}

var lonePlaceholder = regexp.MustCompile(`^\$\{[^{}]*\}$`)

// yamlWords maps the spellings that YAML 1.2 has and JSON lacks. YAML's extra forms of numbers stay text, because
// 010 and +4670 are more often a code or a telephone number.
var yamlWords = map[string]string{
	"True": "true", "TRUE": "true",
	"False": "false", "FALSE": "false",
	"Null": "null", "NULL": "null", "~": "null",
}

// appendJSON appends a YAML tree as JSON, with its placeholders still in it. It stops soon after b is longer than
// limit.
func appendJSON(b []byte, n *yamltree.Node, limit int) []byte {
	if len(b) > limit {
		return b
	}
	separate := func(i int) {
		if i > 0 {
			b = append(b, ',')
		}
	}
	switch {
	case n.Kind == yamltree.Mapping:
		b = append(b, '{')
		for i, m := range n.Members {
			separate(i)
			b = asJSON.append(b, &value{text: m.Key.Text})
			b = append(b, ':')
			b = appendJSON(b, m.Value, limit)
		}
		return append(b, '}')
	case n.Kind == yamltree.List:
		b = append(b, '[')
		for i, item := range n.Items {
			separate(i)
			b = appendJSON(b, item, limit)
		}
		return append(b, ']')
	case n.Kind == yamltree.Empty:
		return append(b, "null"...)
	case !n.Quoted && yamlWords[n.Text] != "":
		return append(b, yamlWords[n.Text]...)
	}
	isLiteral := !n.Quoted && (json.Valid([]byte(n.Text)) || lonePlaceholder.MatchString(n.Text))
	return asJSON.append(b, &value{text: n.Text, literal: isLiteral})
}
