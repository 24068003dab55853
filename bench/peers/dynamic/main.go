// Dynamic times package dynamic. Its arguments are a rule and a specification.
package main

import (
	"os"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/bench/internal/peer"
)

func main() {
	rule := peer.Must(asn1.ParseRule(os.Args[1]))
	spec := peer.Must(dynamic.Load(os.Args[2]))
	peer.Serve(func(typeName string) (peer.Value, error) {
		t, err := spec.Type(typeName)
		var v *dynamic.Value
		return peer.Value{
			Unmarshal: func(b []byte, options ...asn1.Option) (err error) {
				v, err = t.Decode(rule, b, options...)
				return err
			},
			Append: func(b []byte) ([]byte, error) { return t.Append(rule, b, v) },
		}, err
	})
}
