package httpload

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/yamltree"
)

// A generator gives random values. They differ from run to run and from shard to
// shard, so that a service does not meet an id again.
type generator func() value

var (
	numberRange = regexp.MustCompile(`^(-?\d+)\s*\.\.\s*(-?\d+)$`)
	randomText  = regexp.MustCompile(`^(\d+)\s*(digits|letters|hex)$`)
	alphabets   = map[string]string{
		"digits":  "0123456789",
		"letters": "abcdefghijklmnopqrstuvwxyz",
		"hex":     "0123456789abcdef",
	}
)

// randoms reads the scenario's random key.
func (p *scenarioParser) randoms(n *yamltree.Node) {
	for _, m := range p.Entries(n, "random") {
		s, fields := p.source(m, "value")
		s.slot = p.names.add(s.name)
		switch kind := fields["value"]; {
		case kind == nil:
		case kind.Kind == yamltree.List:
			s.generate = p.choice(kind, s.name)
		case p.Is(kind, yamltree.Scalar, "value"):
			var err error
			s.generate, err = parseGenerator(kind.Text)
			p.check(kind, err)
		}
	}
}

// choice returns a generator that picks from a list. Each item has the type that it would have in a json body.
func (p *scenarioParser) choice(list *yamltree.Node, name string) generator {
	var values []value
	for _, item := range p.Scalars(list, name) {
		if strings.Contains(item.Text, "${") {
			p.Errorf(item.Position, "a list of random values takes no placeholder")
		}
		v := value{set: true, text: item.Text, literal: !item.Quoted && json.Valid([]byte(item.Text))}
		v.reference, _ = resolve("/", v.text) // it matters only at the start of a URL, which checkRandomURL checks
		values = append(values, v)
	}
	p.choices[p.names.slots[name]] = values
	return func() value { return values[rand.IntN(len(values))] }
}

// checkRandomURL refuses a request that starts with a random value, unless that is always a path.
func (p *scenarioParser) checkRandomURL(slot int) error {
	if s := sourceOf(p.sources, slot); s == nil || s.table != nil {
		return nil
	}
	notAPath := errors.New("a random value at the start of a request should be from a list of /paths")
	if p.choices[slot] == nil {
		return notAPath
	}
	for _, v := range p.choices[slot] {
		if v.reference == "" || !strings.HasPrefix(v.text, "/") {
			return notAPath
		}
	}
	return nil
}

// parseGenerator reads a description such as uuid, 1..100 or 8 digits.
func parseGenerator(text string) (generator, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "uuid" {
		return randomUUID, nil
	}
	if match := numberRange.FindStringSubmatch(text); match != nil {
		return parseNumberRange(match[1], match[2])
	}
	match := randomText.FindStringSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("%q should be uuid, a range such as 1..100, "+
			"a length such as 8 digits, 8 letters or 8 hex, or a list", text)
	}
	const longest = 1 << 20
	length, _ := strconv.Atoi(match[1])
	if length < 1 || length > longest {
		return nil, fmt.Errorf("a random text may have from 1 to %d characters", longest)
	}
	alphabet := alphabets[match[2]]
	return func() value {
		b := make([]byte, length)
		for i := range b {
			b[i] = alphabet[rand.IntN(len(alphabet))]
		}
		return value{set: true, text: string(b)}
	}, nil
}

func parseNumberRange(first, last string) (generator, error) {
	from, fromErr := strconv.ParseInt(first, 10, 64)
	to, toErr := strconv.ParseInt(last, 10, 64)
	span := uint64(to) - uint64(from)
	if fromErr != nil || toErr != nil || span == math.MaxUint64 {
		return nil, errors.New("the range is too wide for 64 bits; use a text, such as 20 digits")
	}
	if from > to {
		return nil, errors.New("the range should go from the lower number to the higher")
	}
	// An IMSI or a code such as 001..999 keeps its width, and so is text.
	if from >= 0 && len(first) > 1 && first[0] == '0' {
		return func() value {
			return value{set: true, text: fmt.Sprintf("%0*d", len(first), from+int64(rand.Uint64N(span+1)))}
		}, nil
	}
	return func() value { return number(from + int64(rand.Uint64N(span+1))) }, nil
}

// randomUUID returns a UUID of version 4 (RFC 9562 5.4).
func randomUUID() value {
	const version, variant = 0x4000, 0x8000
	high, low := rand.Uint64(), rand.Uint64()
	text := fmt.Sprintf("%08x-%04x-%04x-%04x-%012x",
		high>>32, high>>16&0xffff, high&0x0fff|version, low>>48&0x3fff|variant, low&(1<<48-1))
	return value{set: true, text: text}
}
