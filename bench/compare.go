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
	skipped  map[string]missingTool // by the rival's name

	alone        map[cell]*series // each message by itself
	mixed        map[cell]*series // all messages in turn, for generated code and its rivals
	interpreting map[cell]*series // all messages in turn, for package dynamic and its rivals
}

// A cell is the key of one series of samples. Its message is empty for all messages in turn.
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
	c := &comparison{protocol: p, messages: messages, codecs: []*codec{ours}, skipped: map[string]missingTool{}}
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
		if err := c.addRival(r); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// addRival builds a rival and adds it, unless the user left it out or it is not installed.
func (c *comparison) addRival(r rival) error {
	if r.isLeftOut() {
		return nil
	}
	command, err := r.build(c.protocol)
	if remedy, ok := errors.AsType[missingTool](err); ok {
		c.skipped[r.name] = remedy
		return nil
	}
	if err != nil {
		return err
	}
	c.codecs = append(c.codecs, &codec{name: r.name, ops: []peer.Operation{peer.Decode, peer.Encode}, command: command})
	return nil
}

// isLeftOut reports whether -skip names the rival, or something that it depends on.
func (r rival) isLeftOut() bool {
	return skip.has(r.name) ||
		r.isInterpreter() && skip.has(interpreted) ||
		r.name == otpTuned.name && skip.has(otp.name)
}

// addRelease adds the release's version of each codec so far. Call it before adding the rivals.
func (c *comparison) addRelease() error {
	if skip.has(releasedGenerated) {
		return nil
	}
	released, err := releasedCodecs(c.protocol, c.codecs)
	if remedy, ok := errors.AsType[missingTool](err); ok {
		c.skipped[releasedGenerated] = remedy
		return nil
	}
	c.codecs = append(c.codecs, released...)
	return err
}

// isInterpreter reports whether the rival is compared with package dynamic, and not with generated code.
func (r rival) isInterpreter() bool { return r.name == pycrate.name }

func (c *comparison) measure(r *report) (err error) {
	pool := processPool{}
	defer pool.stop()
	c.alone = map[cell]*series{}
	if err := pool.takeTurns(c.eachAlone(c.compiled()), c.rounds(), *length); err != nil {
		return err
	}
	// Repeating one message flatters the branch predictor and the caches, so also take them all in turn.
	if len(c.messages) > 1 {
		codecs := c.named(generated, otp.name, free5gc.name, standardLibrary.name, asn1c.name, asn1cThroughCgo.name)
		c.mixed, err = c.inTurn(pool, codecs, 9)
		if err != nil {
			return err
		}
	}
	// An interpreter has the specification on its heap, so collections are rare. Waiting for
	// one on each single message would take too long, so it only gets all messages in turn.
	if c.codec(interpreted) != nil {
		// One pass shows which messages pycrate refuses.
		if err := pool.takeTurns(c.eachAlone(c.named(pycrate.name)), 1, 0); err != nil {
			return err
		}
		c.interpreting, err = c.inTurn(pool, c.named(interpreted, releasedInterpreted, pycrate.name, free5gc.name), 3)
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

// named returns the codecs that have one of the names.
func (c *comparison) named(names ...string) []*codec {
	return slices.DeleteFunc(slices.Clone(c.codecs), func(c *codec) bool { return !slices.Contains(names, c.name) })
}

// compiled returns the codecs that are not interpreters.
func (c *comparison) compiled() []*codec {
	interpreters := []string{interpreted, releasedInterpreted, pycrate.name}
	return slices.DeleteFunc(slices.Clone(c.codecs), func(c *codec) bool { return slices.Contains(interpreters, c.name) })
}

// eachAlone returns a series for each message, codec and operation.
func (c *comparison) eachAlone(codecs []*codec) (all []*series) {
	for _, m := range c.messages {
		all = append(all, newSeries(c.alone, codecs, m.id, m)...)
	}
	return all
}

// inTurn measures the codecs on a mix of all the messages that none of them refuses.
func (c *comparison) inTurn(pool processPool, codecs []*codec, usualRounds int) (map[cell]*series, error) {
	common := slices.DeleteFunc(slices.Clone(c.messages), func(m message) bool {
		return slices.ContainsFunc(codecs, func(codec *codec) bool { return c.refusal(codec.name, m) != "" })
	})
	if len(common) == 0 {
		return nil, nil
	}
	cells := map[cell]*series{}
	return cells, pool.takeTurns(newSeries(cells, codecs, "", common...), cmp.Or(*rounds, usualRounds), 3**length)
}

// newSeries returns a series for each operation of each codec, and enters them in cells.
func newSeries(cells map[cell]*series, codecs []*codec, id string, messages ...message) (all []*series) {
	for _, c := range codecs {
		for _, op := range c.ops {
			s := &series{codec: c, op: op, messages: messages}
			cells[cell{c.name, op, id}] = s
			all = append(all, s)
		}
	}
	return all
}

// refusal returns why a codec's times for a message do not count, or "" if they do.
func (c *comparison) refusal(codec string, m message) refusal {
	for _, op := range []peer.Operation{peer.Decode, peer.Encode} {
		if s := c.alone[cell{codec, op, m.id}]; s != nil && s.refusal != "" {
			return s.refusal
		}
	}
	return ""
}
