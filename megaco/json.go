package megaco

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// MarshalJSON writes the value, or null.
func (o Opt[T]) MarshalJSON() ([]byte, error) {
	if !o.OK {
		return []byte("null"), nil
	}
	return json.Marshal(o.V)
}

// UnmarshalJSON reads a value, or null.
func (o *Opt[T]) UnmarshalJSON(b []byte) error {
	*o = Opt[T]{OK: string(b) != "null"}
	return json.Unmarshal(b, &o.V)
}

// MarshalText writes hex.
func (o Octets) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, o), nil }

// UnmarshalText reads hex.
func (o *Octets) UnmarshalText(b []byte) (err error) {
	*o, err = hex.AppendDecode(nil, b)
	return err
}

// MarshalJSON writes each transaction as an object whose one member names its
// kind, as in {"pending": {"id": 7}}.
func (list Transactions) MarshalJSON() ([]byte, error) { return marshalKinds(list) }

// UnmarshalJSON reads what MarshalJSON writes.
func (list *Transactions) UnmarshalJSON(b []byte) (err error) {
	*list, err = unmarshalKinds[Transaction](b, &Request{}, &Reply{}, &Pending{}, &Ack{}, &SegmentReply{})
	return err
}

// MarshalJSON writes each descriptor as an object whose one member names its
// kind, as in {"digitMap": {"name": "plan"}}.
func (list Descriptors) MarshalJSON() ([]byte, error) { return marshalKinds(list) }

// UnmarshalJSON reads what MarshalJSON writes.
func (list *Descriptors) UnmarshalJSON(b []byte) (err error) {
	*list, err = unmarshalKinds[Descriptor](b, &Media{}, &Modem{}, &Mux{}, &Events{}, &EventBuffer{}, &Signals{},
		&DigitMap{}, &Audit{}, &ObservedEvents{}, &Statistics{}, &Packages{}, &Services{}, &Error{})
	return err
}

// kindOf returns the name by which JSON knows a transaction or a descriptor. That is the name of the
// type that v points to, with its first letter in lower case.
func kindOf(v any) string {
	if v == nil {
		return "nil"
	}
	name := reflect.TypeOf(v).Elem().Name()
	return strings.ToLower(name[:1]) + name[1:]
}

// marshalKinds writes each element of list as an object with one member, named by kindOf.
func marshalKinds[T any](list []T) ([]byte, error) {
	objects := make([]map[string]T, len(list))
	for i, v := range list {
		objects[i] = map[string]T{kindOf(v): v}
	}
	return json.Marshal(objects)
}

// unmarshalKinds is the reverse of marshalKinds. kinds has a pointer of each type that the list may hold.
func unmarshalKinds[T any](b []byte, kinds ...T) ([]T, error) {
	var objects []map[string]json.RawMessage
	if err := json.Unmarshal(b, &objects); err != nil {
		return nil, err
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kindOf(kind)
	}

	var list []T
	for _, object := range objects {
		members := slices.Sorted(maps.Keys(object))
		if len(members) != 1 || !slices.Contains(names, members[0]) {
			return nil, fmt.Errorf("expected an object with one member of %s, found %q", strings.Join(names, ", "), members)
		}

		name := members[0]
		kind := kinds[slices.Index(names, name)]
		v := reflect.New(reflect.TypeOf(kind).Elem()).Interface()

		// Refuse unknown members. Otherwise a misspelt one would be dropped without notice.
		strict := json.NewDecoder(bytes.NewReader(object[name]))
		strict.DisallowUnknownFields()
		if err := strict.Decode(v); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		list = append(list, v.(T))
	}
	return list, nil
}
