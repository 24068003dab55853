package tcp

import (
	"bytes"
	"fmt"
)

// The requests for an echo are windows on one buffer of pseudo-random bytes. The window differs by connection and
// by request, so a stale reply is wrong, and so is one meant for another connection. The peers make the same
// bytes.
const (
	windows    = 4093 // how many different windows there are; a prime
	windowStep = 61   // the distance between the windows of neighbouring connections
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

	// This is the MINSTD generator, which is one line in each peer's language too.
	const multiplier, modulus = 48271, 1<<31 - 1
	noise := make([]byte, size+windows)
	x := uint64(1)
	for i := range noise {
		x = x * multiplier % modulus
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

// difference describes the first place where got differs from want. Both begin at the given offset in a reply.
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
