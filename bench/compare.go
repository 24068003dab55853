package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/busyhour/busyhour/bench/internal/peer"
)

// A comparison is our codecs against the rivals, on one protocol.
type comparison struct {
	protocol
	messages []message
	codecs   []*codec
	skipped  map[string]missing // by the rival's name

	alone               map[cell]*series // each message by itself
	mixed, interpreting map[cell]*series // all in turn, for generated code and for package dynamic
}

type cell struct {
	codec   string
	op      peer.Operation
	message string
}

func buildComparison(p protocol) (*comparison, error) {
	messages, path, err := p.build()
	if err != nil {
		return nil, err
	}
	ours := generatedCodec(path, p.rule)
	if *profile != "" {
		file, err := filepath.Abs(*profile)
		if err != nil {
			return nil, err
		}
		ours.command.env = []string{peer.EnvProfile + "=" + file}
	}
	c := &comparison{protocol: p, messages: messages, codecs: []*codec{ours}, skipped: map[string]missing{}}
	if slices.ContainsFunc(p.rivals, rival.isInterpreter) && !skip.has(interpreted) {
		path, err := buildDynamic()
		if err != nil {
			return nil, err
		}
		c.codecs = append(c.codecs, dynamicCodec(path, p.rule, p.folder()))
	}
	if err := c.addRelease(); err != nil {
		return nil, err
	}
	for _, r := range p.rivals {
		if skip.has(r.name) || r.isInterpreter() && skip.has(interpreted) || r.name == otpTuned.name && skip.has(otp.name) {
			continue
		}
		command, err := r.build(p)
		if remedy, ok := errors.AsType[missing](err); ok {
			c.skipped[r.name] = remedy
		} else if err != nil {
			return nil, err
		} else {
			c.codecs = append(c.codecs, &codec{name: r.name, ops: []peer.Operation{peer.Decode, peer.Encode}, command: command})
		}
	}
	return c, nil
}

// addRelease enters the release's counterparts of the codecs so far, which are ours.
func (c *comparison) addRelease() error {
	if skip.has(releasedGenerated) {
		return nil
	}
	released, err := releasedCodecs(c.protocol, c.codecs)
	if remedy, ok := errors.AsType[missing](err); ok {
		c.skipped[releasedGenerated] = remedy
		return nil
	}
	c.codecs = append(c.codecs, released...)
	return err
}

// isInterpreter reports whether the rival stands against package dynamic, and not generated code.
func (r rival) isInterpreter() bool { return r.name == pycrate.name }

func (c *comparison) measure(r *report) (err error) {
	b := bench{}
	defer b.stop()
	c.alone = map[cell]*series{}
	if err := b.takeTurns(c.eachAlone(c.compiled()), c.rounds(), *length); err != nil {
		return err
	}
	// One message over and over is a gift to the branch predictor and the caches.
	if len(c.messages) > 1 {
		c.mixed, err = c.inTurn(b, c.named(generated, otp.name, free5gc.name, standardLibrary.name, asn1c.name, asn1cThroughCgo.name), 9)
		if err != nil {
			return err
		}
	}
	// With a specification loaded, collections are too far apart to wait for on each message alone.
	if c.codec(interpreted) != nil {
		if err := b.takeTurns(c.eachAlone(c.named(pycrate.name)), 1, 0); err != nil { // to learn which it takes
			return err
		}
		c.interpreting, err = c.inTurn(b, c.named(interpreted, releasedInterpreted, pycrate.name, free5gc.name), 3)
		if err != nil {
			return err
		}
	}
	r.comparisons = append(r.comparisons, c)
	return nil
}

// rounds returns how many samples to take of each message alone.
func (c *comparison) rounds() int {
	const longMessage = 1 << 20 // one pass over it outlasts many samples of the usual length
	if len(c.messages[0].octets) > longMessage {
		return cmp.Or(*rounds, 5)
	}
	return roundsFor(len(c.messages))
}

// named returns those of the codecs that take part.
func (c *comparison) named(names ...string) []*codec {
	return slices.DeleteFunc(slices.Clone(c.codecs), func(c *codec) bool { return !slices.Contains(names, c.name) })
}

func (c *comparison) compiled() []*codec {
	interpreters := []string{interpreted, releasedInterpreted, pycrate.name}
	return slices.DeleteFunc(slices.Clone(c.codecs), func(c *codec) bool { return slices.Contains(interpreters, c.name) })
}

func (c *comparison) eachAlone(codecs []*codec) (all []*series) {
	for _, m := range c.messages {
		all = append(all, newSeries(c.alone, codecs, m.id, m)...)
	}
	return all
}

// inTurn measures the codecs on the messages that all of them take, one after another.
func (c *comparison) inTurn(b bench, codecs []*codec, usualRounds int) (map[cell]*series, error) {
	common := slices.DeleteFunc(slices.Clone(c.messages), func(m message) bool {
		return slices.ContainsFunc(codecs, func(codec *codec) bool { return c.refusal(codec.name, m) != "" })
	})
	if len(common) == 0 {
		return nil, nil
	}
	cells := map[cell]*series{}
	return cells, b.takeTurns(newSeries(cells, codecs, "", common...), cmp.Or(*rounds, usualRounds), 3**length)
}

// newSeries returns a series for each operation of each codec, and enters them in cells.
func newSeries(cells map[cell]*series, codecs []*codec, id string, messages ...message) (all []*series) {
	for _, c := range codecs {
		for _, op := range c.ops {
			s := &series{codec: c, op: op, messages: messages}
			cells[cell{c.name, op, id}], all = s, append(all, s)
		}
	}
	return all
}

// refusal returns why a codec's times for a message do not count, if they do not.
func (c *comparison) refusal(codec string, m message) refusal {
	for _, op := range []peer.Operation{peer.Decode, peer.Encode} {
		if s := c.alone[cell{codec, op, m.id}]; s != nil && s.refusal != "" {
			return s.refusal
		}
	}
	return ""
}
