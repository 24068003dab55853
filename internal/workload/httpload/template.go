package httpload

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// A template is text with placeholders for a client's values. An environment variable is the same for all clients,
// so it becomes part of the text when the template is parsed.
type template []piece

// A piece is a part of a template: fixed text or, if text is empty, the value in a slot.
type piece struct {
	text  string
	slot  int
	place place
}

// The slots of the values that every client has. Captured ones follow.
const (
	clientSlot = iota
	requestSlot
	builtInSlots
)

// literal returns a template without placeholders. For "" that is nil.
func literal(text string) template { return template(nil).with(text) }

// with returns the template followed by text. It does not change t's array, which other templates may share.
func (t template) with(text string) template {
	if text == "" {
		return t
	}
	if last := len(t) - 1; last >= 0 && t[last].text != "" {
		return append(t[:last:last], piece{text: t[last].text + text})
	}
	return append(slices.Clip(t), piece{text: text})
}

// append appends the template, with the given values filled in.
func (t template) append(b []byte, values []value) []byte {
	for i := range t {
		if p := &t[i]; p.text != "" {
			b = append(b, p.text...)
		} else {
			b = p.place.append(b, &values[p.slot])
		}
	}
	return b
}

func (t template) render(values []value) string {
	if len(t) == 1 && t[0].text != "" {
		return t[0].text
	}
	return string(t.append(nil, values))
}

// slots returns the slots of the template's placeholders.
func (t template) slots() (slots []int) {
	for _, p := range t {
		if p.text == "" {
			slots = append(slots, p.slot)
		}
	}
	return slots
}

// An Environment gives the value of a variable, as [os.LookupEnv] does. Nil stands for that.
type Environment func(name string) (value string, isSet bool)

// A scope holds the names that placeholders may use at some point of a scenario.
type scope struct {
	slots  map[string]int
	tables map[string]*table
	env    Environment
}

func newScope(env Environment) scope {
	if env == nil {
		env = os.LookupEnv
	}
	return scope{
		slots:  map[string]int{"client": clientSlot, "request": requestSlot},
		tables: map[string]*table{},
		env:    env,
	}
}

// add gives a name the next slot.
func (s scope) add(name string) int {
	slot := len(s.slots)
	s.slots[name] = slot
	return slot
}

var (
	placeholder = regexp.MustCompile(`\$\$\{|\$\{[^{}]*\}?`)
	valueName   = regexp.MustCompile(`^[\pL_][\pL\d_-]*$`)
)

// parse makes a template. Each stretch of plain text goes through plain, which
// returns it as it is to be sent, and the place of a placeholder that follows it.
func (s scope) parse(text string, plain func(string) (string, place)) (t template, err error) {
	for {
		at := placeholder.FindStringIndex(text)
		if at == nil {
			rest, _ := plain(text)
			return t.with(rest), nil
		}
		before, found := text[:at[0]], text[at[0]:at[1]]
		text = text[at[1]:]
		if found == "$${" {
			before, _ = plain(before + "${")
			t = t.with(before)
			continue
		}
		before, where := plain(before)
		t, err = s.substitute(t.with(before), found, where)
		if err != nil {
			return nil, err
		}
	}
}

// substitute appends the placeholder found, such as "${token}", to a template.
func (s scope) substitute(t template, found string, where place) (template, error) {
	name, closed := strings.CutSuffix(found[len("${"):], "}")
	name, fromEnv := strings.CutPrefix(strings.TrimSpace(name), "env.")
	if table, column, isColumn := strings.Cut(name, "."); isColumn && closed && !fromEnv && len(s.tables) > 0 {
		slot, err := s.columnSlot(table, column, where)
		return append(t, piece{slot: slot, place: where}), err
	}
	if !closed || !valueName.MatchString(name) {
		return nil, errors.New("a ${ should begin ${name}, ${env.NAME} or, for a file under csv, ${file.column}; " +
			"write $${ to send it as it is")
	}
	if fromEnv {
		return s.substituteEnv(t, name, where)
	}

	slot, ok := s.slots[name]
	if !ok {
		hint := spelling.Suggest(name, slices.Collect(maps.Keys(s.slots)))
		if s.tables[name] != nil {
			hint = fmt.Sprintf("; a column of that file is ${%s.COLUMN}", name)
		}
		if hint == "" {
			hint = fmt.Sprintf("; ${env.%s} is from the environment, and $${ is sent as ${", name)
		}
		return nil, fmt.Errorf("no earlier step captures ${%s}%s", name, hint)
	}
	return append(t, piece{slot: slot, place: where}), nil
}

// substituteEnv appends the value of an environment variable to a template.
func (s scope) substituteEnv(t template, name string, where place) (template, error) {
	text, ok := s.env(name)
	if !ok {
		return nil, fmt.Errorf("the environment variable %s is not set", name)
	}
	if where != inHeader && where != inCookie {
		return t.with(string(where.append(nil, &value{text: text}))), nil
	}

	// In a header the value is sent as it is, so that it can be a whole list of cookies.
	if slices.ContainsFunc([]byte(text), breaksHeader) {
		return nil, fmt.Errorf("the environment variable %s holds a line break or another control character, "+
			"which a header cannot", name)
	}
	return t.with(text), nil
}

// parseIn parses a text in which every placeholder lands in the same place.
func (s scope) parseIn(where place, text string) (template, error) {
	return s.parse(text, func(plain string) (string, place) { return plain, where })
}

// parseURL parses a path or a query, and percent-encodes what a URL cannot hold.
func (s scope) parseURL(text string) (template, error) {
	t, err := s.parse(text, func(plain string) (string, place) {
		return string(appendPercent(nil, plain, breaksURL)), inURL
	})
	if err == nil && strayPercent.MatchString(text) {
		err = errors.New("a % in a URL should be written %25")
	}
	return t, err
}

var strayPercent = regexp.MustCompile(`%[[:xdigit:]]?(?:[^[:xdigit:]]|$)`)

// parseBody parses a body, whose type decides how its values are escaped. Text that looks like JSON is treated as
// JSON, since users of curl often leave the type out.
func (s scope) parseBody(text, contentType string) (template, error) {
	contentType = strings.ToLower(contentType)
	switch {
	case strings.Contains(contentType, "json"), looksLikeJSON.MatchString(text):
		return s.parseJSON(text)
	case strings.Contains(contentType, "x-www-form-urlencoded"):
		return s.parseIn(inURL, text)
	case strings.Contains(contentType, "xml"):
		return s.parseIn(inXML, text)
	}
	return s.parseIn(inText, text)
}

var looksLikeJSON = regexp.MustCompile(`^\s*[{\[]\s*["{\[$]`)

// parseJSON makes a placeholder between quotes a part of that string, and one
// elsewhere a whole value.
func (s scope) parseJSON(text string) (template, error) {
	quoted, escaping := false, false
	return s.parse(text, func(plain string) (string, place) {
		for _, c := range []byte(plain) {
			if c == '"' && !escaping {
				quoted = !quoted
			}
			escaping = c == '\\' && !escaping
		}
		if quoted {
			return plain, inJSONString
		}
		return plain, asJSON
	})
}

// isJSON reports whether a template gives JSON, whatever the values.
func (s scope) isJSON(t template) bool {
	return json.Valid(t.append(nil, slices.Repeat([]value{{text: "x"}}, len(s.slots))))
}
