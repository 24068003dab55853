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

// rivalsOp gives the operation of a rival that stands against each of ours.
var rivalsOp = map[peer.Operation]peer.Operation{
	peer.Decode: peer.Decode, peer.Arena: peer.Decode, peer.Encode: peer.Encode, peer.EncodeNew: peer.Encode,
}

// A match holds, for each operation of ours, both sides' costs for each message.
type match struct {
	count        int
	ours, theirs map[peer.Operation][]float64
}

// add enters the message, with the fastest of the rivals at each operation, unless none of them takes it.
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
		m.ours, m.theirs = map[peer.Operation][]float64{}, map[peer.Operation][]float64{}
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

// enter adds the match to a table as a row, if there was one.
func (m *match) enter(t *table, ours *codec, title, against string) {
	if m.count == 0 {
		return
	}
	header, row := []string{"Messages", "Count", "Against", "Its decode, encode"}, []string{title, fmt.Sprint(m.count), against, ""}
	if len(m.theirs) > 0 {
		row[3] = duration(geometricMean(m.theirs[peer.Decode])) + ", " + duration(geometricMean(m.theirs[peer.Encode]))
	}
	for _, op := range ours.ops {
		time := geometricMean(m.ours[op])
		text := duration(time)
		if len(m.theirs) > 0 {
			text += fmt.Sprintf(", **%.1f×**", geometricMean(m.theirs[op])/time)
		}
		header, row = append(header, columnOf[op]), append(row, text)
	}
	t.header, t.rows = header, append(t.rows, row)
}

func (c *comparison) codec(name string) *codec {
	if i := slices.IndexFunc(c.codecs, func(c *codec) bool { return c.name == name }); i >= 0 {
		return c.codecs[i]
	}
	return nil
}

// comparisonTables returns the tables of all the comparisons together.
func comparisonTables(all []*comparison) []*table {
	plain := &table{title: "Generated code", lead: "Each of our cells is a time, and how many times faster that is."}
	tuned := &table{title: "Against a tuned OTP", lead: "Its process has a `min_heap_size` of 230 kB. Go's collector stays at its defaults."}
	mixed := &table{title: "All messages in turn", lead: "Times are arithmetic means, so the long messages weigh most."}
	dynamic := &table{title: "Package dynamic", lead: "On all messages in turn."}
	enterHeadline(plain, all, otp, "The faster of OTP and free5gc")
	enterHeadline(tuned, all, otpTuned, "The faster of OTP, tuned, and free5gc")
	for _, c := range all {
		ours, interpreter, rowsBefore := c.codec(generated), c.codec(interpreted), len(plain.rows)
		for _, r := range c.rivals {
			switch r.name {
			case otpTuned.name:
				c.enter(tuned, ours, r)
			case pycrate.name:
				c.enterInTurn(dynamic, c.interpreting, interpreter, r)
				dynamic.notes = append(dynamic.notes, c.notesOn(r)...)
			case oxirush.name:
				c.enter(plain, ours, r)
				if c.codec(r.name) != nil {
					plain.notes = append(plain.notes, oxirushNote)
				}
			case free5gc.name:
				c.enterInTurn(dynamic, c.interpreting, interpreter, r)
				fallthrough
			default:
				c.enter(plain, ours, r)
				c.enterInTurn(mixed, c.mixed, ours, r)
			}
		}
		if len(plain.rows) == rowsBefore {
			var unopposed match
			unopposed.addAlone(c, ours)
			unopposed.enter(plain, ours, c.title, "")
		}
	}
	tables := []*table{plain, tuned, mixed, dynamic, releaseTable(all), allocationTable(all)}
	for i := 0; i < len(all) && *each; i++ {
		tables = append(tables, all[i].eachTable())
	}
	return tables
}

// enter adds to a table the row and the notes for one of our codecs against a rival.
func (c *comparison) enter(t *table, ours *codec, r rival) {
	var m match
	m.addAlone(c, ours, r)
	m.enter(t, ours, c.title, r.title)
	t.notes = append(t.notes, c.notesOn(r)...)
}

func (c *comparison) enterInTurn(t *table, cells map[cell]*series, ours *codec, r rival) {
	var m match
	m.add(cells, "", ours, r)
	m.enter(t, ours, c.title, r.title)
}

// enterHeadline adds the row that the project's targets are set on, if all of it was measured.
func enterHeadline(t *table, all []*comparison, erlang rival, against string) {
	var m match
	var found []*comparison
	for _, c := range all {
		if c.codec(erlang.name) != nil && (c.name == "lte-rrc" || c.name == "ngap" && c.codec(free5gc.name) != nil) {
			m.addAlone(c, c.codec(generated), erlang, free5gc)
			found = append(found, c)
		}
	}
	if len(found) == 2 {
		m.enter(t, found[0].codec(generated), "NGAP and LTE RRC", against)
	}
}

func skippedNote(messages, rival string, remedy missing) string {
	return fmt.Sprintf("%s: skipped %s; %s.", messages, rival, remedy)
}

// notesOn says what of a rival is missing from the tables.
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
	note := fmt.Sprintf("%s: left out %d of %d messages that %s refuses or encodes to other octets.", c.title, len(reasons), len(c.messages), r.title)
	if *each {
		note += strings.Join(reasons, "")
	}
	return []string{note}
}

func allocationTable(all []*comparison) *table {
	t := &table{title: "Allocations", lead: "Of generated code, as arithmetic means over messages."}
	for _, c := range all {
		ours := c.codec(generated)
		mean := func(of func(message) float64) (sum float64) {
			for _, m := range c.messages {
				sum += of(m)
			}
			return sum / float64(len(c.messages))
		}
		t.header = []string{"Messages", "Size"}
		row := []string{c.title, size(mean(func(m message) float64 { return float64(len(m.octets)) }))}
		for _, op := range ours.ops {
			text := "0"
			if count := mean(func(m message) float64 { return c.alone[cell{generated, op, m.id}].median().allocations }); count > 0 {
				text = fmt.Sprintf("%.1f, %s", count, size(mean(func(m message) float64 { return c.alone[cell{generated, op, m.id}].median().bytes })))
			}
			t.header, row = append(t.header, columnOf[op]), append(row, text)
		}
		t.rows = append(t.rows, row)
	}
	return t
}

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
