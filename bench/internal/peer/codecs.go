package peer

import (
	"fmt"
	"os"

	"github.com/busyhour/busyhour/asn1"
)

// Generated makes a codec of a generated package's New, in the rule that the program's first argument names.
func Generated(newMessage func(string) asn1.Message) Codec {
	rule := Must(asn1.ParseRule(os.Args[1]))
	return func(typeName string) (Value, error) {
		m := newMessage(typeName)
		if m, ok := m.(uper); ok && rule == asn1.UPER {
			return Value{m.UnmarshalUPER, m.AppendUPER}, nil
		}
		if m, ok := m.(aper); ok && rule == asn1.APER {
			return Value{m.UnmarshalAPER, m.AppendAPER}, nil
		}
		if m, ok := m.(ber); ok && rule == asn1.BER {
			return Value{m.UnmarshalBER, m.AppendBER}, nil
		}
		if m, ok := m.(der); ok && rule == asn1.DER {
			return Value{m.UnmarshalDER, m.AppendDER}, nil
		}
		return Value{}, fmt.Errorf("%s was not generated in %v", typeName, rule)
	}
}

type (
	uper interface {
		UnmarshalUPER([]byte, ...asn1.Option) error
		AppendUPER([]byte) ([]byte, error)
	}
	aper interface {
		UnmarshalAPER([]byte, ...asn1.Option) error
		AppendAPER([]byte) ([]byte, error)
	}
	ber interface {
		UnmarshalBER([]byte, ...asn1.Option) error
		AppendBER([]byte) ([]byte, error)
	}
	der interface {
		UnmarshalDER([]byte, ...asn1.Option) error
		AppendDER([]byte) ([]byte, error)
	}
)

// Library makes a codec of a library for one type, which has no arena and takes no buffer.
func Library[T any](parse func([]byte) (T, error), marshal func(T) ([]byte, error)) Codec {
	return func(string) (Value, error) {
		var v T
		return Value{
			Unmarshal: func(b []byte, _ ...asn1.Option) (err error) {
				v, err = parse(b)
				return err
			},
			Append: func([]byte) ([]byte, error) { return marshal(v) },
		}, nil
	}
}
