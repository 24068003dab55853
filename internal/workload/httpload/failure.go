package httpload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxShown is how much of each body is shown.
	maxShown = 4 << 10
	// maxKeptToShow is more, so that a gzipped reply is mostly whole and can be read.
	maxKeptToShow = 64 << 10

	showHint = "; --show-failure prints the reply"
)

// showFailure passes the exchange that a client has just ended to OnFailure, if it is the first of the run to
// fail. It renders the request again, so it must be called before the client's values change.
func (l *loop) showFailure(c *client) {
	if l.OnFailure == nil || c.reply.outcome < firstError {
		return
	}
	if alreadyShown := l.failureShown.Swap(true); alreadyShown {
		return
	}

	s, r := c.step, &c.reply
	var b strings.Builder
	reason := strings.TrimSuffix(explain(s, r), showHint)
	fmt.Fprintf(&b, "The first request to fail, of client %s: %s\n", c.values[clientSlot].text, reason)

	body := s.body.append(nil, c.values)
	head := strings.TrimSpace(string(s.appendHead(nil, c.values, len(body))))
	if l.HTTP2 {
		head = strings.Replace(head, " HTTP/1.1\r\n", " HTTP/2\r\n", 1)
	}
	writeMessage(&b, ">", head, body)

	switch {
	case r.status != 0:
		writeMessage(&b, "<", r.head(), r.readableBody())
	case len(r.body) > 0:
		writeMessage(&b, "<", "(not HTTP)", r.body)
	default:
		b.WriteString("< (no reply)\n")
	}
	l.OnFailure(b.String())
}

// head returns the status line and the headers, for a person to read.
func (r *reply) head() string {
	lines := []string{statusText(r.status)}
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		for _, text := range r.header[name] {
			lines = append(lines, name+": "+text)
		}
	}
	return strings.Join(lines, "\n")
}

func (r *reply) readableBody() []byte {
	if plain, err := plainBody(r.header, r.body); err == nil {
		return plain
	}
	return r.body
}

// writeMessage marks each line with its direction, as curl -v does.
func writeMessage(b *strings.Builder, mark, head string, body []byte) {
	text := head
	if len(body) > 0 {
		text += "\n\n" + strings.TrimRight(string(body[:min(len(body), maxShown)]), "\r\n")
	}
	if len(body) > maxShown {
		text += fmt.Sprintf("\n(cut off after %d bytes)", maxShown)
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		b.WriteString(strings.TrimRight(mark+" "+strings.Map(printable, line), " "))
		b.WriteByte('\n')
	}
}

// printable keeps a reply from sending commands to the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return utf8.RuneError
	}
	return r
}

// keep decides how much of this step's replies the engines must keep. By default they keep nothing, which is
// fastest.
func (s *step) keep(forShowing bool) {
	s.keepsHeader = forShowing || len(s.captures) > 0 || len(s.checks) > 0
	if slices.ContainsFunc(s.captures, func(c capture) bool { return c.from == "json" }) ||
		slices.ContainsFunc(s.checks, func(c check) bool { return c.needsBody() }) {
		s.keepsBody = maxBody + 1 // one more, to detect a body that is too long
	}
	if forShowing {
		s.keepsBody = cmp.Or(s.keepsBody, maxKeptToShow)
	}
}
