package httpload

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/yamltree"
)

// A check is something that a reply must satisfy, beside its status.
type check struct {
	key  string // as written
	line int
	kind checkKind

	text    template       // what the body must contain or lack, or the part must equal
	quoted  bool           // the text was quoted, so it is never compared as a number
	pattern *regexp.Regexp // what the body must match
	part    capture        // the part of the reply to look at
}

// A checkKind says what a check asks. Those before equals look at the whole body, and the others at one part.
type checkKind int

const (
	contains checkKind = iota
	lacks
	matches
	equals
	present
	absent
)

var checksOfTheBody = map[string]checkKind{"contains": contains, "lacks": lacks, "matches": matches}

// checks reads a step's check key.
func (p *scenarioParser) checks(n *yamltree.Node) (checks []check) {
	if n != nil && n.Kind == yamltree.Scalar {
		p.Errorf(n.Position, "check should say what to look for, as in check: {contains: Welcome} or check: {json.status: ok}")
		return nil
	}
	for _, m := range p.Entries(n, "check") {
		kind, isOfBody := checksOfTheBody[strings.ToLower(m.Key.Text)]
		if !isOfBody {
			checks = append(checks, p.partCheck(m))
			continue
		}
		for _, item := range p.Scalars(m.Value, m.Key.Text) {
			checks = append(checks, p.bodyCheck(m.Key.Text, kind, item))
		}
	}
	return checks
}

// bodyCheck reads one item of contains, lacks or matches.
func (p *scenarioParser) bodyCheck(key string, kind checkKind, n *yamltree.Node) check {
	c := check{key: key, line: n.Line, kind: kind}
	var err error
	switch {
	case n.Text == "":
		err = fmt.Errorf("%s is empty, and would check nothing", key)
	case kind != matches:
		c.text, err = p.names.parseIn(inText, n.Text)
	case strings.Contains(n.Text, "${"):
		err = errors.New("matches takes no placeholder; use contains")
	default:
		c.pattern, err = regexp.Compile(n.Text)
	}
	p.check(n, err)
	return c
}

// partCheck reads a check such as json.status: ok.
func (p *scenarioParser) partCheck(m yamltree.Member) check {
	c := check{key: m.Key.Text, line: m.Key.Line, kind: equals, quoted: m.Value.Quoted}
	var err error
	c.part, err = parseCapture(m.Key.Text)
	if err != nil {
		p.Errorf(m.Key.Position,
			"unknown check %q; there are contains, lacks, matches, json.PATH, header.NAME and cookie.NAME", m.Key.Text)
	}
	if m.Value.Kind == yamltree.Empty {
		c.kind = present
		return c
	}
	text := p.Scalar(m.Value, m.Key.Text)
	if word := yamlWords[text]; word != "" && !c.quoted && c.part.from == "json" {
		text = word
	}
	if (text == "null" || text == "~") && !c.quoted {
		c.kind = absent
	}
	c.text, err = p.names.parseIn(inText, text)
	p.check(m.Value, err)
	return c
}

func (c *check) needsBody() bool { return c.kind < equals || c.part.from == "json" }

// checkReply applies a step's checks to a client's reply. It describes the first that fails, or returns "". The
// description quotes neither the reply nor the expected text.
func checkReply(c *client) string {
	for i := range c.step.checks {
		wanted := &c.step.checks[i]
		if err := wanted.apply(&c.reply, c.values); err != nil {
			return fmt.Sprintf("the check on line %d (%s) failed: %v%s", wanted.line, wanted.key, err, showHint)
		}
	}
	return ""
}

func (c *check) apply(r *reply, values []value) error {
	if c.kind >= equals {
		return c.applyToPart(r, values)
	}
	body, err := plainBody(r.header, r.body)
	switch {
	case err != nil:
		return err
	case c.kind == matches && !c.pattern.Match(body):
		return errors.New("the body does not match")
	case c.kind == contains && !bytes.Contains(body, c.text.append(nil, values)):
		return errors.New("the body lacks the text")
	case c.kind == lacks && bytes.Contains(body, c.text.append(nil, values)):
		return errors.New("the body has the text")
	}
	return nil
}

func (c *check) applyToPart(r *reply, values []value) error {
	got, err := c.part.take(r)
	switch {
	case c.kind == absent && errors.Is(err, errNotThere):
		return nil
	case err != nil:
		return err
	case c.kind == absent:
		return errors.New("the reply has one")
	case c.kind == present:
		return nil
	}
	want := c.text.render(values)
	if got.text == want || got.literal && !c.quoted && sameNumber(got.text, want) {
		return nil
	}
	return errors.New("the reply has another value")
}

// sameNumber reports whether two texts are the same number, as 1.50 and 1.5 are. It says no for numbers that are
// too large for a float to hold exactly, such as long ids.
func sameNumber(a, b string) bool {
	const exact = 1 << 53
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y && x > -exact && x < exact
}
