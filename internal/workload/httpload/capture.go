package httpload

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/charset"
)

// maxBody is the most of a reply that is kept to check, or to capture from.
const maxBody = 4 << 20

// A capture takes a value from a reply.
type capture struct {
	source string   // as written
	from   string   // json, header or cookie
	path   []string // of names and indexes; a header or a cookie has one
	slot   int      // where the client keeps the value
	first  bool     // no earlier step captures this value
	isURL  bool     // some step's URL starts with this value
}

var (
	captureForm = regexp.MustCompile(`^(?i:(json|\$|header|cookie))((?:` + pathPart + `)*)$`)
	pathParts   = regexp.MustCompile(pathPart)
)

// pathPart matches one part of a path: .name, [0] or ["any.name"].
const pathPart = `\.([^.\[\]]+)|\[(\d+)\]|\["([^"]*)"\]`

// parseCapture reads json.PATH, header.NAME or cookie.NAME. As in JSONPath, $ may stand for json.
func parseCapture(source string) (capture, error) {
	c := capture{source: source}
	if match := captureForm.FindStringSubmatch(source); match != nil {
		c.from = strings.ToLower(strings.Replace(match[1], "$", "json", 1))
		for _, part := range pathParts.FindAllStringSubmatch(match[2], -1) {
			c.path = append(c.path, part[1]+part[2]+part[3]) // only one of the three has matched
		}
		if c.from == "json" {
			return c, nil
		}

		// A dot in the name of a header or a cookie is part of that name.
		c.path = []string{strings.Join(c.path, ".")}
		if isToken(c.path[0]) {
			return c, nil
		}
	}
	return c, fmt.Errorf("%q should be json.PATH, header.NAME or cookie.NAME, such as json.items[0].id or header.Location", source)
}

// capture takes the step's values from a client's reply. If one is missing, the request fails, but the client
// keeps the others.
func (l *loop) capture(c *client) {
	values := make([]value, len(c.step.captures))
	for i, wanted := range c.step.captures {
		v, err := wanted.take(&c.reply)
		if err == nil && wanted.isURL {
			v.reference, err = resolve(c.step.target.render(c.values), v.text)
		}
		v.set = err == nil
		if v.set {
			values[i] = v
		} else if c.reply.outcome == succeeded {
			c.reply.outcome = notCaptured
			c.reply.cause = fmt.Sprintf("cannot capture %s: %v", wanted.source, err)
		}
	}

	// The old values are replaced only now, since the step's own URL may have used them.
	l.showFailure(c)
	c.forget(c.step)
	for i, v := range values {
		if v.set {
			c.values[c.step.captures[i].slot] = v
		}
	}
}

var errNotThere = errors.New("the reply has none")

// take finds the captured value in a reply. It returns errNotThere if the reply has none.
func (c capture) take(r *reply) (value, error) {
	switch c.from {
	case "header":
		if all := r.header.Values(c.path[0]); len(all) > 0 {
			return value{text: all[0]}, nil
		}
	case "cookie":
		// The last cookie of that name counts. http.ParseSetCookie would remove its quotes, and refuse some that
		// browsers accept.
		v, err := value{}, errNotThere
		for _, line := range r.header["Set-Cookie"] {
			pair, _, _ := strings.Cut(line, ";")
			if name, text, _ := strings.Cut(pair, "="); strings.TrimSpace(name) == c.path[0] {
				v, err = value{text: strings.TrimSpace(text)}, nil
			}
		}
		return v, err
	case "json":
		body, err := plainBody(r.header, r.body)
		if err != nil {
			return value{}, err
		}
		return pick(body, c.path)
	}
	return value{}, errNotThere
}

// plainBody returns a body without its compression. It refuses one that it cannot decompress, or that is too long.
func plainBody(header http.Header, body []byte) ([]byte, error) {
	encoding := strings.ToLower(header.Get("Content-Encoding"))
	if len(body) == 0 {
		return nil, nil
	}
	// A search of compressed bytes would find nothing, and so pass a check that the body lacks a text.
	if encoding == "br" || encoding == "zstd" || encoding == "deflate" {
		return nil, fmt.Errorf("the reply is compressed with %s; accept only gzip in Accept-Encoding", encoding)
	}
	if len(body) <= maxBody && (encoding == "gzip" || encoding == "x-gzip") {
		unzipped, err := gzip.NewReader(bytes.NewReader(body))
		if err == nil {
			body, err = io.ReadAll(io.LimitReader(unzipped, maxBody+1))
		}
		if err != nil {
			return nil, errors.New("the reply is not valid gzip")
		}
	}
	if len(body) > maxBody {
		return nil, fmt.Errorf("the reply is longer than %d MiB", maxBody>>20)
	}
	// A reply is not a file: checks see its exact bytes. Only a leading mark goes, which JSON would refuse.
	return bytes.TrimPrefix(body, []byte(charset.ByteOrderMark)), nil
}

// pick returns a part of a JSON text. A number keeps all its digits.
func pick(text []byte, path []string) (value, error) {
	var raw json.RawMessage
	if json.Unmarshal(text, &raw) != nil {
		return value{}, errors.New("the reply is not JSON")
	}
	for _, key := range path {
		raw = jsonChild(raw, key)
	}
	if raw == nil || string(raw) == "null" {
		return value{}, errNotThere
	}

	var s string
	if json.Unmarshal(raw, &s) == nil {
		return value{text: s}, nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, raw)
	return value{text: compact.String(), literal: true}, err
}

// jsonChild returns an object's member or an array's item, or nil if there is none with that key.
func jsonChild(raw json.RawMessage, key string) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) == nil {
		return members[key]
	}

	i, err := strconv.Atoi(key)
	if err != nil || i < 0 {
		return nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal(raw, &items); err != nil || i >= len(items) {
		return nil
	}
	return items[i]
}

// resolve follows a reference, such as a Location, from a request's path, and returns the new path and query. It
// drops the host, so that a reply cannot send the load and its secrets elsewhere. Behind a proxy, the host is
// often wrong anyway.
func resolve(from, reference string) (string, error) {
	base, err := url.ParseRequestURI(from)
	if err == nil {
		base, err = base.Parse(reference)
	}
	if err != nil || base.Opaque != "" || reference == "" {
		return "", errors.New("it is not a URL")
	}
	return base.RequestURI(), nil
}
