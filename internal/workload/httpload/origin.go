package httpload

import (
	"net"
	"net/http"
	"net/url"
	"strconv"
)

// Origin returns what it takes to send the service another request, such as one for a profile: its scheme, host
// and port, and those of the command line's headers that are the same for every client.
func (l Load) Origin() (*url.URL, http.Header, error) {
	p, err := l.plan()
	if err != nil {
		return nil, nil, err
	}
	given, err := p.givenHeaders(newScope(l.Env))
	fixed := http.Header{}
	for _, h := range given {
		if text := fixedText(given, h.name); text != "" && len(h.value.slots()) == 0 {
			fixed.Set(h.name, text)
		}
	}
	return p.target.origin(), fixed, err
}

// origin returns the scheme, host and port, which hold no secret.
func (t *target) origin() *url.URL {
	origin := &url.URL{Scheme: "http", Host: net.JoinHostPort(t.name, strconv.Itoa(t.port))}
	if t.secure {
		origin.Scheme = "https"
	}
	return origin
}
