package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/bench/internal/peer"
)

var columnOf = map[peer.Operation]string{
	peer.Decode: "Decode", peer.Arena: "Into an arena", peer.Encode: "Encode", peer.EncodeNew: "Into a new slice",
}

// rivalsOp gives the rival's operation with which each of ours is compared. Other libraries
// have no arena, so both our modes of decoding are compared with their normal decode.
var rivalsOp = map[peer.Operation]peer.Operation{
	peer.Decode: peer.Decode, peer.Arena: peer.Decode, peer.Encode: peer.Encode, peer.EncodeNew: peer.Encode,
}

// A match is one row of a table. For each of our operations it holds the time that each
// message took, on our side and on theirs.
type match struct {
	count        int
	ours, theirs map[peer.Operation][]float64
}

// add adds a message. For each operation it takes the time of the fastest rival.
// If every rival refused the message, it is left out.
func (m *match) add(cells map[cell]*series, id string, ours *codec, rivals ...rival) {
	var taking []rival
	for _, r := range rivals {
		decode, encode := cells[cell{r.name, peer.Decode, id}], cells[cell{r.name, peer.Encode, id}]
		if decode != nil && decode.refusal == "" && encode.refusal == "" {
			taking = append(taking, r)
		}
	}
	if len(taking) == 0 && len(rivals) > 0 {
		return
	}
	if m.count == 0 {
		m.ours = map[peer.Operation][]float64{}
		m.theirs = map[peer.Operation][]float64{}
	}
	for _, op := range ours.ops {
		m.ours[op] = append(m.ours[op], cells[cell{ours.name, op, id}].median().nanoseconds)
		least := math.Inf(1)
		for _, r := range taking {
			least = min(least, cells[cell{r.name, rivalsOp[op], id}].median().nanoseconds)
		}
		if len(taking) > 0 {
			m.theirs[op] = append(m.theirs[op], least)
		}
	}
	m.count += len(cells[cell{ours.name, peer.Decode, id}].messages)
}

// addAlone adds each message of a comparison.
func (m *match) addAlone(c *comparison, ours *codec, rivals ...rival) {
	for _, message := range c.messages {
		m.add(c.alone, message.id, ours, rivals...)
	}
}

func geometricMean(xs []float64) float64 {
	var logs float64
	for _, x := range xs {
		logs += math.Log(x)
	}
	return math.Exp(logs / float64(len(xs)))
}

// addRowTo adds the match to a table, unless it has no messages.
func (m *match) addRowTo(t *table, ours *codec, title, against string) {
	if m.count == 0 {
		return
	}
	header := []string{"Messages", "Count", "Against", "Its decode, encode"}
	row := []string{title, fmt.Sprint(m.count), against, ""}
	if len(m.theirs) > 0 {
		row[3] = duration(geometricMean(m.theirs[peer.Decode])) + ", " + duration(geometricMean(m.theirs[peer.Encode]))
	}
	for _, op := range ours.ops {
		time := geometricMean(m.ours[op])
		text := duration(time)
		if len(m.theirs) > 0 {
			text += fmt.Sprintf(", **%.1f×**", geometricMean(m.theirs[op])/time)
		}
		header = append(header, columnOf[op])
		row = append(row, text)
	}
	t.header = header
	t.rows = append(t.rows, row)
}

func (c *comparison) codec(name string) *codec {
	if i := slices.IndexFunc(c.codecs, func(c *codec) bool { return c.name == name }); i >= 0 {
		return c.codecs[i]
	}
	return nil
}

// comparisonTables returns the tables of all the comparisons together.
func comparisonTables(all []*comparison) []*table {
	plain := &table{title: "Generated code", lead: "Each of our cells is a time and a speed-up."}
	tuned := &table{title: "Against a tuned OTP",
		lead: "Its process has a `min_heap_size` of 230 kB. Go's collector stays at its defaults."}
	mixed := &table{title: "All messages in turn", lead: "Times are arithmetic means, so the long messages weigh most."}
	dynamic := &table{title: "Package dynamic", lead: "On all messages in turn."}
	addHeadlineRow(plain, all, otp, "The faster of OTP and free5gc")
	addHeadlineRow(tuned, all, otpTuned, "The faster of OTP, tuned, and free5gc")
	for _, c := range all {
		ours := c.codec(generated)
		interpreter := c.codec(interpreted)
		rowsBefore := len(plain.rows)
		for _, r := range c.rivals {
			switch r.name {
			case otpTuned.name:
				c.addRow(tuned, ours, r)
			case pycrate.name:
				c.addMixedRow(dynamic, c.interpreting, interpreter, r)
				dynamic.notes = append(dynamic.notes, c.notesOn(r)...)
			case oxirush.name:
				c.addRow(plain, ours, r)
				if c.codec(r.name) != nil {
					plain.notes = append(plain.notes, oxirushNote)
				}
			case free5gc.name:
				c.addMixedRow(dynamic, c.interpreting, interpreter, r)
				fallthrough
			default:
				c.addRow(plain, ours, r)
				c.addMixedRow(mixed, c.mixed, ours, r)
			}
		}
		if len(plain.rows) == rowsBefore {
			// No rival was measured, so show our times alone.
			var unopposed match
			unopposed.addAlone(c, ours)
			unopposed.addRowTo(plain, ours, c.title, "")
		}
	}
	tables := []*table{plain, tuned, mixed, dynamic, releaseTable(all), allocationTable(all)}
	if *each {
		for _, c := range all {
			tables = append(tables, c.eachTable())
		}
	}
	return tables
}

// addRow adds the row and the notes for one of our codecs against one rival.
func (c *comparison) addRow(t *table, ours *codec, r rival) {
	var m match
	m.addAlone(c, ours, r)
	m.addRowTo(t, ours, c.title, r.title)
	t.notes = append(t.notes, c.notesOn(r)...)
}

// addMixedRow is like addRow, for all messages in turn.
func (c *comparison) addMixedRow(t *table, cells map[cell]*series, ours *codec, r rival) {
	var m match
	m.add(cells, "", ours, r)
	m.addRowTo(t, ours, c.title, r.title)
}

// addHeadlineRow adds the row for NGAP and LTE RRC together, on which the project's targets
// are set. It adds nothing unless both were measured against all their rivals.
func addHeadlineRow(t *table, all []*comparison, erlang rival, against string) {
	var m match
	var found []*comparison
	for _, c := range all {
		if c.codec(erlang.name) != nil && (c.name == "lte-rrc" || c.name == "ngap" && c.codec(free5gc.name) != nil) {
			m.addAlone(c, c.codec(generated), erlang, free5gc)
			found = append(found, c)
		}
	}
	if len(found) == 2 {
		m.addRowTo(t, found[0].codec(generated), "NGAP and LTE RRC", against)
	}
}

func skippedNote(messages, rival string, remedy missingTool) string {
	return fmt.Sprintf("%s: skipped %s; %s.", messages, rival, remedy)
}

// notesOn says which of a rival's figures are missing from the tables, and why.
func (c *comparison) notesOn(r rival) []string {
	if remedy, ok := c.skipped[r.name]; ok {
		return []string{skippedNote(c.title, r.title, remedy)}
	}
	var reasons []string
	for _, m := range c.messages {
		if reason := c.refusal(r.name, m); reason != "" {
			reasons = append(reasons, fmt.Sprintf("\n  - %s: %.200s", m.id, reason))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	note := fmt.Sprintf("%s: left out %d of %d messages that %s refuses or encodes to other octets.",
		c.title, len(reasons), len(c.messages), r.title)
	if *each {
		note += strings.Join(reasons, "")
	}
	return []string{note}
}

func allocationTable(all []*comparison) *table {
	t := &table{
		title:  "Allocations",
		lead:   "Of generated code, as arithmetic means over messages.",
		header: []string{"Messages", "Size"},
	}
	for _, op := range generatedOps {
		t.header = append(t.header, columnOf[op])
	}
	for _, c := range all {
		octets := 0
		for _, m := range c.messages {
			octets += len(m.octets)
		}
		row := []string{c.title, size(float64(octets) / float64(len(c.messages)))}
		for _, op := range generatedOps {
			row = append(row, c.allocationCell(op))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// allocationCell returns the mean count and size of the allocations that generated code makes for a message.
func (c *comparison) allocationCell(op peer.Operation) string {
	var allocations, bytes float64
	for _, m := range c.messages {
		s := c.alone[cell{generated, op, m.id}].median()
		allocations += s.allocations
		bytes += s.bytes
	}
	if allocations == 0 {
		return "0"
	}
	n := float64(len(c.messages))
	return fmt.Sprintf("%.1f, %s", allocations/n, size(bytes/n))
}

// eachTable returns the table of -each, with a row for each message.
func (c *comparison) eachTable() *table {
	t := &table{title: c.title + ", message by message", lead: "In nanoseconds.", header: []string{"Message", "Octets"}}
	for _, codec := range c.compiled() {
		for _, op := range codec.ops {
			t.header = append(t.header, codec.name+" "+string(op))
		}
	}
	for _, m := range c.messages {
		row := []string{m.id, fmt.Sprint(len(m.octets))}
		for _, codec := range c.compiled() {
			for _, op := range codec.ops {
				text := "-"
				if c.refusal(codec.name, m) == "" {
					text = fmt.Sprintf("%.0f", c.alone[cell{codec.name, op, m.id}].median().nanoseconds)
				}
				row = append(row, text)
			}
		}
		t.rows = append(t.rows, row)
	}
	return t
}
