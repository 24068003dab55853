package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/bench/internal/peer"
	"github.com/busyhour/busyhour/internal/input"
)

func TestOnlyTheRightOctetsCount(t *testing.T) {
	messages := []message{{octets: []byte{0xab}, canonical: []byte{0xcd}}, {octets: []byte{1}, canonical: []byte{1}}}
	for _, answer := range []string{"10 4000 ab,01 6 64\n", "10 4000 CD,01 6 64\n"} {
		if s, err := parseAnswer(answer, messages); err != nil || s != (sample{200, 3, 32}) {
			t.Errorf("%q gives %+v, %v", answer, s, err)
		}
	}
	for answer, refused := range map[string]bool{
		"10 4000 ab,02\n": true, "error no such IE\n": true,
		"10 4000 ab\n": false, "0 4000 ab,01\n": false, "Segmentation fault\n": false,
	} {
		if _, err := parseAnswer(answer, messages); err == nil || errors.As(err, new(refusal)) != refused {
			t.Errorf("%q gives %#v", answer, err)
		}
	}
}

func TestARatioIsAgainstTheFastestThatTakesEachMessage(t *testing.T) {
	ours := &codec{name: generated, ops: []peer.Operation{peer.Decode, peer.Encode}}
	cells := map[cell]*series{}
	set := func(codec, id string, nanoseconds float64, why refusal) {
		for _, op := range []peer.Operation{peer.Decode, peer.Encode} {
			samples := []sample{{nanoseconds: 1e9}, {nanoseconds: nanoseconds}, {nanoseconds: 0}}
			cells[cell{codec, op, id}] = &series{messages: make([]message, 1), samples: samples, refusal: why}
		}
	}
	var m match
	for id, times := range map[string][3]float64{"both": {10, 40, 20}, "one": {1000, 8000, 0}, "neither": {5, 0, 0}} {
		for i, name := range []string{generated, otp.name, free5gc.name} {
			set(name, id, times[i], map[bool]refusal{true: "no"}[times[i] == 0])
		}
		m.add(cells, id, ours, otp, free5gc)
	}
	var got table
	m.addRowTo(&got, ours, "P", "both")
	if row, want := strings.Join(got.rows[0], " | "), "P | 2 | both | 400 ns, 400 ns | 100 ns, **4.0×** | 100 ns, **4.0×**"; row != want {
		t.Errorf("got  %s\nwant %s", row, want)
	}
}

func TestTheCaptureHoldsItsMessages(t *testing.T) {
	b, err := newBatches(inBench("testdata", "Batches.asn"), asn1.APER)
	if err != nil {
		t.Fatal(err)
	}
	file, err := capture(b, 200)
	if err != nil {
		t.Fatal(err)
	}
	records := 0
	for m, err := range input.Messages(bytes.NewReader(file), "capture", input.Options{Select: func(*input.Packet) bool { return true }}) {
		if err != nil {
			t.Fatal(err)
		}
		v, err := b.typ.Decode(b.rule, m.Bytes)
		if err != nil {
			t.Fatal(err)
		}
		records += v.Get("content").Len()
	}
	if want := 190*3 + 10*60; records != want {
		t.Errorf("%d records, want %d", records, want)
	}
}
