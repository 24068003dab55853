package main

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
)

// A protocol is a specification, a rule and some messages. The messages are real ones from
// the corpus, unless makeMessages is set.
type protocol struct {
	name, title string
	rule        asn1.Rule
	rivals      []rival
	onlyType    string // the one type to measure, or empty for all

	// These are for a protocol whose messages are not the corpus's.
	makeMessages func(protocol) ([]message, error)
	specOf       string // the protocol whose specification and code it shares, if any
}

var otpAndPycrate = []rival{otp, otpTuned, pycrate}

var protocols = []protocol{
	{
		name: "ngap", title: "NGAP, APER", rule: asn1.APER,
		rivals: []rival{otp, otpTuned, free5gc, oxirush, pycrate}, onlyType: "NGAP-PDU",
	},
	{name: "lte-rrc", title: "LTE RRC, UPER", rule: asn1.UPER, rivals: otpAndPycrate},
	{name: "s1ap", title: "S1AP, APER", rule: asn1.APER, rivals: otpAndPycrate},
	{name: "nr-rrc", title: "NR RRC, UPER", rule: asn1.UPER, rivals: otpAndPycrate},
	{
		name: attach, title: "Our RRC attach, UPER", rule: asn1.UPER,
		rivals: []rival{otp, otpTuned, asn1c, asn1cThroughCgo}, makeMessages: attachMessages,
	},
	{name: "map-tcap", title: "MAP, BER", rule: asn1.BER, rivals: []rival{otp, otpTuned}}, // pycrate cannot compile it
	{name: "tap3", title: "TAP, BER", rule: asn1.BER, rivals: otpAndPycrate},
	{
		name: "tap3-long", title: "Long TAP file, BER", rule: asn1.BER,
		rivals: []rival{otp}, makeMessages: definiteTAP, specOf: "tap3",
	},
	{
		name: "tap3-indefinite", title: "Long TAP file, indefinite lengths", rule: asn1.BER,
		rivals: []rival{otp}, makeMessages: indefiniteTAP, specOf: "tap3",
	},
	{
		name: "x509", title: "Certificates, DER", rule: asn1.DER,
		rivals: []rival{standardLibrary}, onlyType: "Certificate",
	},
}

func protocolNames() (all []string) {
	for _, p := range protocols {
		all = append(all, p.name)
	}
	return all
}

func protocolNamed(name string) protocol { return protocols[slices.Index(protocolNames(), name)] }

// A message is what a codec is timed on.
type message struct {
	id, module, typeName string
	octets               []byte
	canonical            []byte // the result of encoding the decoded value; it may differ if the sender has another release
}

// spec returns the name of the specification. Everything that is built from it is cached under that name.
func (p protocol) spec() string { return cmp.Or(p.specOf, p.name) }

// folder returns the folder of the specification.
func (p protocol) folder() string {
	if p.name == attach {
		return filepath.Join(corpus.Repository(), "internal", "workload", "rrc", "pdu")
	}
	return filepath.Join(corpus.Root(), "asn1", "specs", p.spec())
}

func (p protocol) sources() ([]string, error) {
	return filepath.Glob(filepath.Join(p.folder(), "*.asn"))
}

// load compiles the specification, and reads or makes the messages.
func (p protocol) load() (*schema.Schema, []message, error) {
	read := corpusMessages
	if p.makeMessages != nil {
		read = p.makeMessages
	}
	messages, err := read(p)
	if err != nil {
		return nil, nil, err
	}
	sources, err := p.sources()
	if err != nil {
		return nil, nil, err
	}
	s, err := compiler.Load(sources...)
	if err != nil {
		return nil, nil, err
	}
	for i, m := range messages {
		t, err := s.Lookup(m.typeName)
		if err != nil {
			return nil, nil, err
		}
		messages[i].module = t.Module
	}
	return s, messages, nil
}

// build returns the messages, and the path of a program that times generated code on them.
func (p protocol) build() (messages []message, program string, err error) {
	s, messages, err := p.load()
	if err != nil {
		return nil, "", err
	}
	program, err = buildGenerated(p.spec(), s, messages, p.rule)
	return messages, program, err
}

// expecting returns a copy of the messages, in which each expects result(value) in place of its
// encoding. That lets package dynamic check other work than encoding, such as JSON.
func (p protocol) expecting(messages []message, result func(*dynamic.Value) ([]byte, error)) ([]message, error) {
	spec, err := dynamic.Load(p.folder())
	if err != nil {
		return nil, err
	}
	messages = slices.Clone(messages)
	for i, m := range messages {
		t, err := spec.Type(m.typeName)
		if err != nil {
			return nil, err
		}
		v, err := t.Decode(p.rule, m.octets)
		if err != nil {
			return nil, err
		}
		messages[i].canonical, err = result(v)
		if err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// corpusMessages returns the protocol's messages that come from real captures.
func corpusMessages(p protocol) (messages []message, _ error) {
	text, err := os.ReadFile(filepath.Join(corpus.Root(), "asn1", "vectors", p.name+".jsonl"))
	if err != nil {
		return nil, fmt.Errorf("%w; put the corpus in ../shared/corpus beside the repository, "+
			"or run what needs none: -only attach,cores,linear -cores-on attach", err)
	}
	for line := range bytes.Lines(text) {
		var v struct{ ID, Type, Origin, Hex, Canonical string }
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, err
		}
		if v.Origin != "capture" || p.onlyType != "" && v.Type != p.onlyType {
			continue
		}
		m := message{id: v.ID, typeName: v.Type}
		m.octets, err = hex.DecodeString(v.Hex)
		if err != nil {
			return nil, err
		}
		m.canonical, err = hex.DecodeString(cmp.Or(v.Canonical, v.Hex))
		if err != nil {
			return nil, err
		}
		messages = append(messages, m)
	}
	return messages, nil
}
