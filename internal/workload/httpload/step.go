package httpload

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/load"
)

// A step is one request of a scenario.
type step struct {
	name     string
	method   string
	target   template // the path and query
	headers  []header
	body     template
	bodyType string // its Content-Type, unless a header gives one; "" if there is no body
	expect   statuses
	checks   []check
	captures []capture
	pause    pause
	known    int // how many slots had names before this step's own captures

	// A plan fills in the rest.
	index       int
	host        template
	needs       []int     // the slots of the captured values that it uses
	numbered    bool      // it uses ${request}
	sources     []*source // where its other values come from
	keepsHeader bool      // the engine must keep the reply's headers
	keepsBody   int       // how many bytes of the reply's body the engine must keep
	closes      bool      // it asks the server to close the connection
	replayable  bool      // sending it twice does no harm
	fixed       []byte    // its HTTP/1.1 form, if that has no placeholders
}

// A header is one header of a request. One with a nil value removes a header of that name.
type header struct {
	name  string // in canonical form
	value template
}

// maxStepName is how many characters a step's name may have.
const maxStepName = 64

// A step's name goes into CSV as it is, so it has no comma or quote, and does not start as a formula does.
var (
	notInAName = regexp.MustCompile(`[^\pL\pM\d]+`)
	stepName   = regexp.MustCompile(`^[\pL\d][\pL\pM\d _./:-]*$`)
)

func (s *step) prefix() string { return load.StepPrefix(s.name) }

// requestSlots returns the slots that the request uses.
func (s *step) requestSlots() []int {
	slots := slices.Concat(s.target.slots(), s.host.slots(), s.body.slots())
	for _, h := range s.headers {
		slots = append(slots, h.value.slots()...)
	}
	return slots
}

// checkSlots returns the slots that the checks use.
func (s *step) checkSlots() (slots []int) {
	for _, c := range s.checks {
		slots = append(slots, c.text.slots()...)
	}
	return slots
}

func checkMethod(method string) error {
	if !isToken(method) || method == http.MethodConnect {
		return errors.New("the method should be one word, such as GET or PATCH, and not CONNECT")
	}
	return nil
}

// parseHeader reads a header. Its errors never quote the value, nor an invalid name, which may be part of a value.
func (s scope) parseHeader(name, text string) (h header, err error) {
	if !isToken(name) {
		return h, errors.New("a header's name should be one word, as in 'Accept: text/plain'")
	}
	h.name = http.CanonicalHeaderKey(name)
	text = strings.TrimSpace(text)

	where := inHeader
	switch h.name {
	case "Content-Length", "Transfer-Encoding", "Upgrade":
		return h, fmt.Errorf("the header %s cannot be set, since it changes how messages are framed", h.name)
	case "Cookie":
		where = inCookie
	}
	if slices.ContainsFunc([]byte(text), breaksHeader) {
		return h, fmt.Errorf("the header %s holds a line break or another control character", h.name)
	}
	// Text that is copied from a web page may have no-break spaces. They are invisible, so nothing would explain
	// the 401.
	if strings.Contains(text, "\u00a0") {
		return h, fmt.Errorf("the header %s holds a no-break space; "+
			"type a plain one, or if it is meant, give the value as ${env.NAME}", h.name)
	}
	h.value, err = s.parseIn(where, text)
	if err != nil {
		return h, fmt.Errorf("in the header %s, %w", h.name, err)
	}
	return h, nil
}

func findHeader(headers []header, name string) (template, bool) {
	for _, h := range headers {
		if h.name == name {
			return h.value, true
		}
	}
	return nil, false
}

// fixedText returns the text of a header, without its placeholders.
func fixedText(headers []header, name string) (text string) {
	t, _ := findHeader(headers, name)
	for _, p := range t {
		text += p.text
	}
	return text
}

// overlay merges lists of headers. A later list replaces all earlier headers of the names that it has.
func overlay(lists ...[]header) (all []header) {
	for _, list := range lists {
		all = slices.DeleteFunc(all, func(h header) bool {
			_, replaced := findHeader(list, h.name)
			return replaced
		})
		all = append(all, list...)
	}
	return all
}

// hasLength reports whether the request says how long its body is. The rule is net/http's.
func (s *step) hasLength(body int) bool {
	return body > 0 || s.method == http.MethodPost || s.method == http.MethodPut || s.method == http.MethodPatch
}

// appendHead appends the request line and the headers in HTTP/1.1, for a body of the given length.
func (s *step) appendHead(b []byte, values []value, body int) []byte {
	b = append(b, s.method...)
	b = append(b, ' ')
	b = s.target.append(b, values)
	b = append(b, " HTTP/1.1\r\nHost: "...)
	b = s.host.append(b, values)
	for _, h := range s.headers {
		b = append(b, "\r\n"...)
		b = append(b, h.name...)
		b = append(b, ": "...)
		b = h.value.append(b, values)
	}
	if s.hasLength(body) {
		b = append(b, "\r\nContent-Length: "...)
		b = strconv.AppendInt(b, int64(body), 10)
	}
	return append(b, "\r\n\r\n"...)
}
