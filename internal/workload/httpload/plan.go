package httpload

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// A Request is a single request, as curl's flags describe it.
type Request struct {
	Method  string   // by default GET, or POST if there is a body
	Headers []string // each "Name: value"; one with no value is left out
	Body    *Body
	Expect  string // statuses, such as "200,404" or "3xx"
}

// A Body is what a request carries.
type Body struct {
	Text    string
	Literal bool // it has no placeholders, whatever it looks like
}

const formType = "application/x-www-form-urlencoded"

// A plan is a Load whose URL, headers and steps have been parsed and joined. All loops of a run share it.
type plan struct {
	Load
	target                    *target
	steps                     []*step // setup, repeated and teardown together
	setup, repeated, teardown []*step
	slots                     int // how many values each client has
	sources                   []*source

	failureShown atomic.Bool
}

func (p *plan) stepsOf(ph phase) []*step {
	return [...][]*step{settingUp: p.setup, warmingUp: p.repeated, measured: p.repeated, tearingDown: p.teardown}[ph]
}

// usesEpoll reports whether the epoll engine can carry the load.
func (p *plan) usesEpoll() bool { return hasEpoll && !p.portable && p.protocol() == "" }

// plan checks the load and prepares it for running. It does not touch the network.
func (l Load) plan() (p *plan, err error) {
	p = &plan{Load: l}
	if l.Clients < 1 || l.Timeout <= 0 {
		return nil, errors.New("a load needs a client and a timeout")
	}
	p.target, err = parseTarget(l.URL)
	if err != nil {
		return nil, err
	}
	if err := p.target.override(l.Resolve); err != nil {
		return nil, err
	}
	names := newScope(l.Env)

	path, pathErr := names.parseURL(p.target.path)
	query, queryErr := names.parseURL(p.target.query)
	if err := cmp.Or(pathErr, queryErr); err != nil {
		return nil, fmt.Errorf("in the URL, %w", err)
	}
	given, err := p.givenHeaders(names)
	if err != nil {
		return nil, err
	}

	scenario := l.Scenario
	if scenario == nil {
		scenario, err = l.oneStep(names, given)
	} else {
		path, err = names.parseURL(strings.TrimRight(p.target.path, "/"))
	}
	if err != nil {
		return nil, err
	}
	p.sources = scenario.sources
	if err := l.checkShares(p.sources); err != nil {
		return nil, err
	}

	for i, s := range scenario.all() {
		s.index = i
		s.target = joinTarget(path, s.target, query)
		p.steps = append(p.steps, p.complete(s, scenario.headers, given))
	}
	first := len(scenario.setup)
	end := first + len(scenario.repeated)
	p.setup = p.steps[:first]
	p.repeated = p.steps[first:end]
	p.teardown = p.steps[end:]
	p.slots = scenario.slots
	return p, l.Settings.Check(l.Steps())
}

// givenHeaders returns the command line's headers. A user and password in the URL become an Authorization header,
// unless one is given.
func (p *plan) givenHeaders(names scope) ([]header, error) {
	var headers []header
	for i, line := range p.Headers {
		name, text, ok := strings.Cut(line, ":")
		if !ok {
			return nil, fmt.Errorf("header %d has no colon; write it as 'Name: value'", i+1)
		}
		h, err := names.parseHeader(strings.TrimSpace(name), text)
		if err != nil {
			return nil, err
		}
		headers = append(headers, h)
	}
	if p.target.credentials == "" {
		return headers, nil
	}

	t, err := scope{env: names.env}.parseURL(p.target.credentials)
	if err != nil {
		return nil, fmt.Errorf("in the URL's user and password, %w", err)
	}
	user, password, _ := strings.Cut(t.render(nil), ":")
	pair, _ := url.PathUnescape(user + ":" + password) // parseURL has checked the escapes
	basic := header{"Authorization", literal("Basic " + base64.StdEncoding.EncodeToString([]byte(pair)))}
	return overlay([]header{basic}, headers), nil
}

// oneStep returns the scenario of a load that repeats a single request.
func (l Load) oneStep(names scope, given []header) (_ *Scenario, err error) {
	s := step{method: cmp.Or(strings.ToUpper(l.Method), http.MethodGet)}
	if l.Body != nil {
		s.method = cmp.Or(strings.ToUpper(l.Method), http.MethodPost)
		s.body = literal(l.Body.Text)
		s.bodyType = formType
		if !l.Body.Literal {
			s.body, err = names.parseBody(l.Body.Text, cmp.Or(fixedText(given, "Content-Type"), formType))
			if err != nil {
				return nil, fmt.Errorf("in the body, %w", err)
			}
		}
	}
	s.expect, err = parseStatuses(l.Expect)
	return &Scenario{repeated: []step{s}, slots: builtInSlots}, cmp.Or(err, checkMethod(s.method))
}

// joinTarget puts a step's target between the URL's path and query, unless it is
// a captured URL, which is whole.
func joinTarget(path, own, query template) template {
	if len(own) > 0 && own[0].place == asURL {
		return own
	}
	if len(query) == 0 {
		return slices.Concat(path, own)
	}
	separator := "?"
	if slices.ContainsFunc(own, func(p piece) bool { return strings.Contains(p.text, "?") }) {
		separator = "&"
	}
	return slices.Concat(path, own, literal(separator), query)
}

// complete gives a step all its headers, and works out what follows from them.
func (p *plan) complete(s step, common, given []header) *step {
	usual := []header{{"User-Agent", literal("busyhour")}, {"Content-Type", literal(s.bodyType)}}
	// A common header is left out of the steps that come before its value is captured. So a login does not wait
	// for the token that it is about to fetch.
	common = slices.DeleteFunc(slices.Clone(common), func(h header) bool {
		return slices.ContainsFunc(h.value.slots(), func(slot int) bool {
			return slot >= s.known && sourceOf(p.sources, slot) == nil
		})
	})
	all := overlay(usual, common, given, s.headers)

	s.host, _ = findHeader(all, "Host")
	if s.host == nil {
		s.host = literal(p.target.host)
	}
	s.headers = slices.DeleteFunc(all, func(h header) bool { return h.value == nil || h.name == "Host" })

	slots := s.requestSlots()
	if len(slots) == 0 && p.usesEpoll() {
		body := s.body.render(nil)
		s.fixed = append(s.appendHead(nil, nil, len(body)), body...)
	}
	for _, slot := range slices.Concat(slots, s.checkSlots()) {
		switch from := sourceOf(p.sources, slot); {
		case slot == requestSlot:
			s.numbered = true
		case from == nil && slot >= builtInSlots:
			s.needs = append(s.needs, slot)
		case from != nil && !slices.Contains(s.sources, from):
			s.sources = append(s.sources, from)
		}
	}

	s.keep(p.OnFailure != nil)
	if p.skipPauses {
		s.pause = pause{}
	}
	s.closes = strings.EqualFold(fixedText(s.headers, "Connection"), "close")
	s.replayable = s.isIdempotent()
	return &s
}

// isIdempotent reports whether a request may be sent twice. The rule is net/http's, so that both engines resend
// the same requests.
func (s *step) isIdempotent() bool {
	switch s.method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	_, keyed := findHeader(s.headers, "Idempotency-Key")
	_, xKeyed := findHeader(s.headers, "X-Idempotency-Key")
	return keyed || xKeyed
}
