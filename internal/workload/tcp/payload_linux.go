package tcp

import (
	"bytes"
	"fmt"
)

// Requests to be echoed are windows on one run of noise, a different one for
// each connection and each request, so that a stale reply is wrong, and so is
// one meant for another connection. The peers make the same bytes.
const (
	windows    = 4093
	windowStep = 61 // between neighbouring connections
)

// A payload gives each request, and the reply that it should get.
type payload struct {
	size   int
	text   []byte
	expect []byte // nil for an echo
}

func newPayload(size int, expect string) payload {
	if expect != "" {
		return payload{size, bytes.Repeat([]byte("Ping"), ceilDiv(size, 4)), []byte(expect)}
	}
	noise, x := make([]byte, size+windows), uint64(1)
	for i := range noise {
		x = x * 48271 % (1<<31 - 1)
		noise[i] = byte(x)
	}
	return payload{size: size, text: noise}
}

func firstWindow(connID int) int { return connID % windows * windowStep % windows }

func (p *payload) request(window int) []byte {
	if p.expect != nil {
		window = 0
	}
	return p.text[window : window+p.size]
}

func (p *payload) reply(window int) []byte {
	if p.expect != nil {
		return p.expect
	}
	return p.request(window)
}

// difference words how got departs from want. Both begin so far into a reply.
func difference(got, want []byte, offset int) string {
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	if i == len(want) {
		return fmt.Sprintf("the server sent %.8q, which nothing had asked for", got[i:])
	}
	return fmt.Sprintf("a reply has %.8q at byte %d, and should have %.8q", got[i:], offset+i, want[i:])
}
