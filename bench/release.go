package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/bench/internal/peer"
	"github.com/busyhour/busyhour/internal/corpus"
)

// The release that today's code is measured against. Machines differ, so speed
// is stated against a fixed version that is built and run on the same one.
const (
	releaseName   = "v1.0.0"
	releaseCommit = "f05442b"
)

// The names under which the release's two engines take part.
const (
	releasedGenerated   = "release"
	releasedInterpreted = "release-dynamic"
)

// releasedCodecs returns the release's counterpart of each of our codecs for a protocol.
func releasedCodecs(p protocol, ours []*codec) ([]*codec, error) {
	bench, err := buildRelease(p)
	if err != nil {
		return nil, err
	}
	var released []*codec
	for _, c := range ours {
		path := filepath.Join(bench, "internal", "generated", "bin", filepath.Base(c.command.args[0]))
		args := append([]string{path}, c.command.args[1:]...)
		released = append(released, &codec{name: counterpart[c.name], ops: c.ops, command: command{args: args}})
	}
	return released, nil
}

// counterpart gives, for each of our engines, its name in the release.
var counterpart = map[string]string{generated: releasedGenerated, interpreted: releasedInterpreted}

// releaseBench returns the folder of the release's own bench, within its whole tree.
func releaseBench() (string, error) {
	const remedy = "run this in a clone that has commit " + releaseCommit
	commit, err := versionOf(remedy, "git", "-C", corpus.Repository(), "rev-parse", "--verify", releaseCommit+"^{commit}")
	if err != nil {
		return "", err
	}
	// The tree links to the corpus, so a checkout with another corpus needs a new tree.
	dir, err := cached(releaseName, commit+corpus.Root(), nil, unpackRelease)
	return filepath.Join(dir, "busyhour", "bench"), err
}

// buildRelease has the release's bench build its programs for a protocol, and returns its folder.
func buildRelease(p protocol) (string, error) {
	bench, err := releaseBench()
	if err != nil {
		return "", err
	}
	rivals := []string{otp.name, free5gc.name, standardLibrary.name, pycrate.name, asn1c.name, asn1cThroughCgo.name}
	if err := runIn(bench, nil, "go", "run", ".", "-build", "-only", p.spec(), "-skip", strings.Join(rivals, ",")); err != nil {
		return "", err
	}
	return bench, runIn(bench, nil, "go", "build", "-o", "internal/generated/bin/", "./peers/dynamic")
}

// unpackRelease puts the release's tree in dir, with the corpus beside it where it expects that.
func unpackRelease(dir string) error {
	archive := filepath.Join(dir, "release.tar")
	if err := runIn(corpus.Repository(), nil, "git", "archive", "--prefix=busyhour/", "--output", archive, releaseCommit); err != nil {
		return err
	}
	if err := runIn(dir, nil, "tar", "-xf", archive); err != nil {
		return err
	}
	return os.Symlink(filepath.Dir(corpus.Root()), filepath.Join(dir, "shared"))
}

// releaseTable compares each operation of our engines with the same one in the release.
func releaseTable(all []*comparison) *table {
	t := &table{title: "Against " + releaseName, lead: "Each cell is today's time and its speed-up."}
	t.header = []string{"Messages", "Engine"}
	for _, op := range generatedOps {
		t.header = append(t.header, columnOf[op])
	}
	for _, c := range all {
		t.notes = append(t.notes, c.notesOn(rival{name: releasedGenerated, title: releaseName})...)
		if c.codec(releasedGenerated) == nil {
			continue
		}
		var ids []string
		for _, m := range c.messages {
			if c.refusal(releasedGenerated, m) == "" {
				ids = append(ids, m.id)
			}
		}
		t.rows = append(t.rows, c.releaseRow(c.codec(generated), c.alone, ids))
		if c.interpreting != nil {
			t.rows = append(t.rows, c.releaseRow(c.codec(interpreted), c.interpreting, []string{""}))
		}
	}
	return t
}

// releaseRow returns a row of geometric means over the messages with the given ids.
func (c *comparison) releaseRow(ours *codec, cells map[cell]*series, ids []string) []string {
	mean := func(codec string, op peer.Operation) float64 {
		var times []float64
		for _, id := range ids {
			times = append(times, cells[cell{codec, op, id}].median().nanoseconds)
		}
		return geometricMean(times)
	}
	row := []string{c.title, ours.name}
	for _, op := range generatedOps {
		if !slices.Contains(ours.ops, op) {
			row = append(row, "")
			continue
		}
		now := mean(ours.name, op)
		then := mean(counterpart[ours.name], op)
		row = append(row, fmt.Sprintf("%s, **%.2f×**", duration(now), then/now))
	}
	return row
}
