// Package protocol lists what is measured.
package protocol

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/corpus"
)

// A Protocol is a specification of the corpus.
type Protocol struct {
	Name string
	Rule asn1.Rule
	Only string // the one type to measure, or empty for all
}

// All are the protocols measured.
var All = []Protocol{
	{"ngap", asn1.APER, "NGAP-PDU"},
	{"lte-rrc", asn1.UPER, ""},
	{"map-tcap", asn1.BER, ""},
	{"tap3", asn1.BER, ""},
	{"x509", asn1.DER, "Certificate"},
}

// A Message is one that was really sent.
type Message struct {
	ID, Type string
	Bytes    []byte
	Encoded  []byte // what encoding its value gives, which for a sender on another release may differ
}

// Folder returns that of the specification.
func (p Protocol) Folder() string {
	return filepath.Join(corpus.Root(), "asn1", "specs", p.Name)
}

// Messages returns the protocol's real messages.
func (p Protocol) Messages() (messages []Message, _ error) {
	text, err := os.ReadFile(filepath.Join(corpus.Root(), "asn1", "vectors", p.Name+".jsonl"))
	if err != nil {
		return nil, fmt.Errorf("the comparison needs the corpus, in ../shared/corpus beside the repository: %w", err)
	}
	for line := range bytes.Lines(text) {
		var v struct{ ID, Type, Origin, Hex, Canonical string }
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, err
		}
		if v.Origin != "capture" || p.Only != "" && v.Type != p.Only {
			continue
		}
		m := Message{ID: v.ID, Type: v.Type}
		if m.Bytes, err = hex.DecodeString(v.Hex); err != nil {
			return nil, err
		}
		if m.Encoded, err = hex.DecodeString(cmp.Or(v.Canonical, v.Hex)); err != nil {
			return nil, err
		}
		messages = append(messages, m)
	}
	return messages, nil
}
