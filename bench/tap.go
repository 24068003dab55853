package main

import (
	"bytes"
	stdasn1 "encoding/asn1"
	"fmt"
	"math/rand/v2"
	"text/template"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
)

// The corpus has one short TAP file, so the bench makes one of a usual length.
const (
	tapType  = "DataInterChange"
	tapCalls = 10_000
)

// definiteTAP returns the long TAP file with definite lengths, as our encoder writes it.
func definiteTAP(p protocol) ([]message, error) {
	octets, err := tapFile(p.folder(), tapCalls)
	return []message{{id: p.name, typeName: tapType, octets: octets, canonical: octets}}, err
}

// indefiniteTAP returns the same file with indefinite lengths, as an encoder that streams writes it.
func indefiniteTAP(p protocol) ([]message, error) {
	messages, err := definiteTAP(p)
	if err != nil {
		return nil, err
	}
	messages[0].octets, err = appendIndefinite(nil, messages[0].canonical)
	return messages, err
}

// tapFile returns the BER of testdata/Calls.tmpl with so many call records. It is the same every time.
func tapFile(specFolder string, calls int) ([]byte, error) {
	const name = "Calls.tmpl"
	t, err := template.New(name).Funcs(tapFunctions()).ParseFiles(inBench("testdata", name))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := t.Execute(&text, calls); err != nil {
		return nil, err
	}
	spec, err := dynamic.Load(specFolder)
	if err != nil {
		return nil, err
	}
	typ, err := spec.Type(tapType)
	if err != nil {
		return nil, err
	}
	v, err := typ.ParseJSON(text.Bytes())
	if err != nil {
		return nil, err
	}
	return typ.Append(asn1.BER, nil, v)
}

// tapFunctions returns what the template calls. TAP's text is in octet strings, which JSON has in hex.
func tapFunctions() template.FuncMap {
	random := rand.New(rand.NewPCG(1, 1))
	digits := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = '0' + byte(random.IntN(10))
		}
		return string(text)
	}
	ascii := func(text string) string { return fmt.Sprintf(`"%x"`, text) }
	return template.FuncMap{
		"upTo":   random.IntN,
		"chance": func(percent int) bool { return random.IntN(100) < percent },
		"ascii":  ascii,
		"digits": func(n int) string { return ascii(digits(n)) },
		"bcd":    func(n int) string { return `"` + digits(n) + "f"[:n%2] + `"` },
	}
}

// appendIndefinite appends BER values to b, with an indefinite length for each constructed one.
func appendIndefinite(b, values []byte) ([]byte, error) {
	const indefinite = 0x80
	for len(values) > 0 {
		var v stdasn1.RawValue
		var err error
		values, err = stdasn1.Unmarshal(values, &v)
		if err != nil {
			return nil, err
		}
		if !v.IsCompound {
			b = append(b, v.FullBytes...)
			continue
		}
		empty, err := stdasn1.Marshal(stdasn1.RawValue{Class: v.Class, Tag: v.Tag, IsCompound: true})
		if err != nil {
			return nil, err
		}
		b = append(b, empty...)
		b[len(b)-1] = indefinite // in place of a length of 0
		b, err = appendIndefinite(b, v.Bytes)
		if err != nil {
			return nil, err
		}
		b = append(b, 0, 0)
	}
	return b, nil
}
