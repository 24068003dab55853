//go:build generated

package main

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/bench/internal/generated/lterrc"
	"github.com/busyhour/busyhour/bench/internal/generated/maptcap"
	"github.com/busyhour/busyhour/bench/internal/generated/ngap"
	"github.com/busyhour/busyhour/bench/internal/generated/tap3"
	"github.com/busyhour/busyhour/bench/internal/generated/x509"
	"github.com/busyhour/busyhour/bench/internal/protocol"
)

// comparisons returns the sets of codecs that are compared on a protocol, ours first.
//
// Generated code and package dynamic are apart, so that the collector is not
// marking a loaded specification on the time of code that has no use for one.
func comparisons(p protocol.Protocol) [][]*codec {
	switch p.Name {
	case "ngap":
		return [][]*codec{{generated(ngap.New), otp(p), free5gc()}, {interpreted(p), pycrate(p), free5gc()}}
	case "lte-rrc":
		return [][]*codec{{generated(lterrc.New), otp(p)}, {interpreted(p), pycrate(p)}}
	case "map-tcap":
		return [][]*codec{{generated(maptcap.New), otp(p)}} // pycrate cannot compile it
	case "tap3":
		return [][]*codec{{generated(tap3.New), otp(p)}, {interpreted(p), pycrate(p)}}
	}
	return [][]*codec{{generated(x509.New), standardLibrary()}}
}

type (
	unmarshaler func([]byte, ...asn1.Option) error
	appender    func([]byte) ([]byte, error)
)

func methods(m asn1.Message) (unmarshaler, appender) {
	switch m := m.(type) {
	case interface {
		UnmarshalUPER([]byte, ...asn1.Option) error
		AppendUPER([]byte) ([]byte, error)
	}:
		return m.UnmarshalUPER, m.AppendUPER
	case interface {
		UnmarshalAPER([]byte, ...asn1.Option) error
		AppendAPER([]byte) ([]byte, error)
	}:
		return m.UnmarshalAPER, m.AppendAPER
	case interface {
		UnmarshalBER([]byte, ...asn1.Option) error
		AppendBER([]byte) ([]byte, error)
	}:
		return m.UnmarshalBER, m.AppendBER
	case interface {
		UnmarshalDER([]byte, ...asn1.Option) error
		AppendDER([]byte) ([]byte, error)
	}:
		return m.UnmarshalDER, m.AppendDER
	}
	panic("no rule was generated")
}

// ourTimers times unmarshal, and the encoding of what it gave through write, into a buffer that is used again.
func ourTimers(m protocol.Message, unmarshal unmarshaler, write appender) (map[operation]timer, []byte, error) {
	if err := unmarshal(m.Bytes); err != nil {
		return nil, nil, err
	}
	var memory asn1.Arena
	in := []asn1.Option{asn1.In(&memory)}
	buf, err := write(make([]byte, 0, 64<<10))
	return map[operation]timer{
		decode: timed(func() error { return unmarshal(m.Bytes) }),
		arena:  timed(func() error { memory.Reset(); return unmarshal(m.Bytes, in...) }),
		encode: timed(func() (err error) { buf, err = write(buf[:0]); return err }),
	}, buf, err
}

func generated(newMessage func(string) asn1.Message) *codec {
	return &codec{
		name: "generated", ours: true, inProcess: true, start: nothingToStart,
		prepare: func(m protocol.Message) (map[operation]timer, []byte, error) {
			unmarshal, write := methods(newMessage(m.Type))
			return ourTimers(m, unmarshal, write)
		},
	}
}

func interpreted(p protocol.Protocol) *codec {
	var spec *dynamic.Spec
	return &codec{
		name: "dynamic", ours: true, inProcess: true,
		start: func() (_ func(), err error) {
			spec, err = dynamic.Load(p.Folder())
			return func() { spec = nil }, err
		},
		prepare: func(m protocol.Message) (map[operation]timer, []byte, error) {
			t, err := spec.Type(m.Type)
			if err != nil {
				return nil, nil, err
			}
			var v *dynamic.Value
			return ourTimers(m,
				func(b []byte, options ...asn1.Option) (err error) {
					v, err = t.Decode(p.Rule, b, options...)
					return err
				},
				func(b []byte) ([]byte, error) { return t.Append(p.Rule, b, v) })
		},
	}
}
