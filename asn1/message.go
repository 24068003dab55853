package asn1

import (
	"encoding/json"
	"errors"
	"fmt"
)

// A Message is a pointer to a generated entry point. Besides these methods, it has an Append and an
// Unmarshal method for each rule that it was generated with.
type Message interface {
	json.Marshaler
	json.Unmarshaler
}

// Unmarshal decodes b into m, by calling m's Unmarshal method for the rule. It is for a program
// that learns the type or the rule only at run time. If m was generated without that rule, the
// error wraps [errors.ErrUnsupported].
func Unmarshal(rule Rule, b []byte, m Message, options ...Option) error {
	if m, ok := m.(interface{ UnmarshalUPER([]byte, ...Option) error }); ok && rule == UPER {
		return m.UnmarshalUPER(b, options...)
	}
	if m, ok := m.(interface{ UnmarshalAPER([]byte, ...Option) error }); ok && rule == APER {
		return m.UnmarshalAPER(b, options...)
	}
	if m, ok := m.(interface{ UnmarshalBER([]byte, ...Option) error }); ok && rule == BER {
		return m.UnmarshalBER(b, options...)
	}
	if m, ok := m.(interface{ UnmarshalDER([]byte, ...Option) error }); ok && rule == DER {
		return m.UnmarshalDER(b, options...)
	}
	if m, ok := m.(interface{ UnmarshalOER([]byte, ...Option) error }); ok && rule == OER {
		return m.UnmarshalOER(b, options...)
	}
	return unsupportedRule(m, rule)
}

// Append appends the encoding of m to b, by calling m's Append method for the rule. If m was
// generated without that rule, the error wraps [errors.ErrUnsupported].
func Append(rule Rule, b []byte, m Message) ([]byte, error) {
	if m, ok := m.(interface{ AppendUPER([]byte) ([]byte, error) }); ok && rule == UPER {
		return m.AppendUPER(b)
	}
	if m, ok := m.(interface{ AppendAPER([]byte) ([]byte, error) }); ok && rule == APER {
		return m.AppendAPER(b)
	}
	if m, ok := m.(interface{ AppendBER([]byte) ([]byte, error) }); ok && rule == BER {
		return m.AppendBER(b)
	}
	if m, ok := m.(interface{ AppendDER([]byte) ([]byte, error) }); ok && rule == DER {
		return m.AppendDER(b)
	}
	if m, ok := m.(interface{ AppendOER([]byte) ([]byte, error) }); ok && rule == OER {
		return m.AppendOER(b)
	}
	return b, unsupportedRule(m, rule)
}

func unsupportedRule(m Message, rule Rule) error {
	return fmt.Errorf("%w: %T was not generated with --rule %v", errors.ErrUnsupported, m, rule)
}
