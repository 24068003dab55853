package network

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
)

// These environment variables may hold keys. Unlike a command line, other users cannot read them.
const (
	EnvKey     = "BUSYHOUR_KEY"
	EnvOPc     = "BUSYHOUR_OPC"
	EnvOP      = "BUSYHOUR_OP"
	EnvHomeKey = "BUSYHOUR_HOME_PRIVATE_KEY"
)

// These are the default keys of a subscriber. Tutorials for open-source cores use them, so they are public.
const (
	TestKey = "465b5ce8b199b49faa5f0a2ee238a6bc"
	TestOPc = "e8ed289deba952e4283b54e88e6183ca"
)

// A Subscriber is what a SIM holds.
type Subscriber struct {
	IMSI nas.IMSI
	Keys security.Milenage
	SQN  security.SQN // the highest that the SIM has accepted
}

// WithAnyIMSI returns a subscriber who has the given IMSI and the keys of s. It is the lookup function
// of a core that accepts every IMSI.
func (s Subscriber) WithAnyIMSI(imsi nas.IMSI) (Subscriber, bool) {
	s.IMSI = imsi
	return s, true
}

// Credentials are a subscriber's keys and SQN in hexadecimal, as the user wrote them. Any may be empty.
type Credentials struct{ Key, OPc, OP, SQN string }

// or returns c with its empty fields taken from other. OPc and OP count as one field,
// because they are two ways to give the same key.
func (c Credentials) or(other Credentials) Credentials {
	c.Key = cmp.Or(c.Key, other.Key)
	c.SQN = cmp.Or(c.SQN, other.SQN)
	if c.OPc == "" && c.OP == "" {
		c.OPc, c.OP = other.OPc, other.OP
	}
	return c
}

// Subscriber parses the credentials, with the test keys as defaults. Its errors never quote them.
func (c Credentials) Subscriber() (Subscriber, error) {
	c = c.or(Credentials{Key: TestKey, OPc: TestOPc, SQN: "0"})
	var s Subscriber
	var err error
	s.Keys.K, err = parseKey("key", c.Key)
	if err != nil {
		return s, err
	}
	if c.OPc != "" {
		s.Keys.OPc, err = parseKey("opc", c.OPc)
	} else {
		var op security.Key
		op, err = parseKey("op", c.OP)
		s.Keys.OPc = security.OPc(s.Keys.K, op)
	}
	if err != nil {
		return s, err
	}

	sqn, err := strconv.ParseUint(bareHex(c.SQN), 16, 48)
	if err != nil {
		return s, errors.New("sqn should be up to 12 hexadecimal digits")
	}
	s.SQN = security.SQN(sqn)
	return s, nil
}

func parseKey(name, text string) (security.Key, error) {
	key, err := security.ParseKey(bareHex(text))
	if err != nil {
		return key, fmt.Errorf("%s should be 32 hexadecimal digits", name)
	}
	return key, nil
}

// bareHex removes spaces and a leading 0x, which the web pages and files of cores put in keys.
func bareHex(text string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
}

// ParseIMSI parses an IMSI, with or without the "imsi-" of a SUPI. Its error does not quote the text,
// because in a file that may be a key in the wrong column.
func ParseIMSI(text string) (nas.IMSI, error) {
	const minDigits = 14
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "imsi-")
	imsi, err := nas.ParseIMSI(digits)
	if err != nil || len(digits) < minDigits {
		return 0, errors.New("an IMSI should be 15 digits, or 14, with any zeros at its start")
	}
	return imsi, nil
}

// Subscribers is either a range of IMSIs that share their keys, or a list.
type Subscribers struct {
	first Subscriber
	count int
	list  []Subscriber // nil for a range
}

// Range returns count subscribers with consecutive IMSIs, and otherwise the same as first.
func Range(first Subscriber, count int) (Subscribers, error) {
	if _, fits := first.IMSI.Add(uint64(count - 1)); !fits {
		return Subscribers{}, fmt.Errorf("there are not %d IMSIs from %v on", count, first.IMSI)
	}
	return Subscribers{first: first, count: count}, nil
}

// Placeholders stands in for subscribers whose file only another machine can read. Only their number
// has a meaning.
func Placeholders(count int) Subscribers { return Subscribers{count: count} }

// Len returns how many there are.
func (s Subscribers) Len() int { return s.count }

// At returns the subscriber at an index.
func (s Subscribers) At(i int) Subscriber {
	if s.list != nil {
		return s.list[i]
	}
	subscriber := s.first
	subscriber.IMSI += nas.IMSI(i)
	return subscriber
}

// Part returns count subscribers, beginning at the index start.
func (s Subscribers) Part(start, count int) Subscribers {
	if s.list != nil {
		return Subscribers{count: count, list: s.list[start : start+count]}
	}
	return Subscribers{first: s.At(start), count: count}
}

// Finder returns a function that finds a subscriber by IMSI.
func (s Subscribers) Finder() func(nas.IMSI) (Subscriber, bool) {
	if s.list == nil {
		return func(imsi nas.IMSI) (Subscriber, bool) {
			if imsi < s.first.IMSI || imsi-s.first.IMSI >= nas.IMSI(s.count) {
				return Subscriber{}, false
			}
			return s.At(int(imsi - s.first.IMSI)), true
		}
	}
	indexes := make(map[nas.IMSI]int, s.count)
	for i, subscriber := range s.list {
		indexes[subscriber.IMSI] = i
	}
	return func(imsi nas.IMSI) (Subscriber, bool) {
		i, ok := indexes[imsi]
		return s.list[i], ok
	}
}
