//go:build generated

package main

import (
	"encoding/asn1"
	"math/big"

	"github.com/free5gc/ngap/message"

	"github.com/busyhour/busyhour/bench/internal/protocol"
)

// inGo makes a codec of a Go library's two functions.
func inGo[T any](name string, parse func([]byte) (T, error), marshal func(T) ([]byte, error)) *codec {
	return &codec{
		name: name, inProcess: true, start: nothingToStart,
		prepare: func(m protocol.Message) (map[operation]timer, []byte, error) {
			v, err := parse(m.Bytes)
			if err != nil {
				return nil, nil, err
			}
			encoded, err := marshal(v)
			return map[operation]timer{
				decode: timed(func() (err error) { v, err = parse(m.Bytes); return err }),
				encode: timed(func() error { _, err := marshal(v); return err }),
			}, encoded, err
		},
	}
}

func free5gc() *codec {
	return inGo("free5gc", message.Parse, message.Message.MarshalBinary)
}

// A certificate has the fields that generated code gives one. Its times stay
// raw, so that encoding/asn1 is not charged for turning them into time.Time.
type certificate struct {
	TBS struct {
		Version    int `asn1:"optional,explicit,default:0,tag:0"`
		Serial     *big.Int
		Signature  algorithm
		Issuer     []attributeSET
		Validity   struct{ NotBefore, NotAfter asn1.RawValue }
		Subject    []attributeSET
		Key        publicKey
		IssuerID   asn1.BitString `asn1:"optional,tag:1"`
		SubjectID  asn1.BitString `asn1:"optional,tag:2"`
		Extensions []extension    `asn1:"optional,explicit,tag:3"`
	}
	Algorithm algorithm
	Signature asn1.BitString
}

type (
	algorithm struct {
		ID         asn1.ObjectIdentifier
		Parameters asn1.RawValue `asn1:"optional"`
	}
	attributeSET []struct {
		Type  asn1.ObjectIdentifier
		Value asn1.RawValue
	}
	publicKey struct {
		Algorithm algorithm
		Key       asn1.BitString
	}
	extension struct {
		ID       asn1.ObjectIdentifier
		Critical bool `asn1:"optional"`
		Value    []byte
	}
)

func standardLibrary() *codec {
	return inGo("encoding/asn1",
		func(b []byte) (c certificate, err error) {
			_, err = asn1.Unmarshal(b, &c)
			return c, err
		},
		func(c certificate) ([]byte, error) { return asn1.Marshal(c) })
}
