package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A Scanner pairs a generated scanner with the full decoder that it must agree with. Each generated
// package has its own types, so they are reached by reflection.
type Scanner struct {
	Scanner interface{ ScanAPER([]byte) error } // used again for every input, to catch stale state
	PDU     asn1.Message
}

// Run checks the scanner on a specification's cases, and on the given number of seeded random
// values of the named type. It checks each of those again with one bit flipped.
func (s Scanner) Run(t *testing.T, spec *Spec, typeName string, values int) {
	var inputs [][]byte
	for _, c := range spec.Cases {
		if c.Type == typeName && c.Rule == asn1.APER && len(c.Hex) > 0 {
			inputs = append(inputs, slices.Clone(c.Hex))
		}
	}
	inputs = append(inputs, RandomAPER(t, spec, typeName, values)...)

	compared := 0
	for i, input := range inputs {
		for range 2 {
			n, err := s.Check(input)
			if err != nil {
				t.Fatalf("%.400x: %v", input, err)
			}
			compared += n
			input[i*31%len(input)] ^= 1 << (i % 8)
		}
	}
	if compared < len(inputs)/2 {
		t.Errorf("only %d IEs were compared in %d messages", compared, len(inputs))
	}
}

// RandomAPER returns the APER encodings of the given number of seeded random values of a type.
func RandomAPER(tb testing.TB, spec *Spec, typeName string, values int) (encodings [][]byte) {
	random := interpret.NewRandom(spec.lookup(tb, typeName), 1)
	for range values {
		v, err := random.Next()
		if err != nil {
			tb.Fatal(err)
		}
		encoded, err := interpret.Append(v.Type, asn1.APER, nil, v)
		if err != nil {
			tb.Fatal(err)
		}
		encodings = append(encodings, encoded)
	}
	return encodings
}

// An outline is the headers of a message and of its IEs.
type outline struct {
	Kind, Code, Criticality string
	IEs                     []ieHeader
}

type ieHeader struct {
	ID          uint64
	Criticality string
}

// Check scans any input, and calls every reader. If the full decoder accepts
// the input, the two must agree. It returns how many values it compared.
func (s Scanner) Check(input []byte) (compared int, err error) {
	scanErr := s.Scanner.ScanAPER(slices.Clip(input))
	got, walkErr := s.outline()
	readings, readErrs := s.readAll()

	errs := append([]error{scanErr, walkErr}, readErrs...)
	for _, failure := range errs {
		if failure != nil && !errors.As(failure, new(*asn1.Error)) {
			return 0, fmt.Errorf("%w is no *asn1.Error", failure)
		}
	}
	if scanErr == nil {
		if err := s.compareNumbers(readings); err != nil {
			return 0, err
		}
	}

	if asn1.Unmarshal(asn1.APER, input, s.PDU) != nil {
		return 0, nil //nolint:nilerr // a scanner checks less, so it may accept this
	}
	message := messageOf(s.PDU)
	if !message.IsValid() {
		return 0, nil
	}
	want, err := outlineOf(s.PDU)
	if err := errors.Join(append(errs, err)...); err != nil {
		return 0, err
	}
	if !reflect.DeepEqual(got, want) {
		return 0, fmt.Errorf("the scanner found %v, and the decoder %v", got, want)
	}
	return len(readings), s.compareValues(message, readings)
}

// outline returns the headers that the scanner has found.
func (s Scanner) outline() (found outline, err error) {
	scanner := reflect.ValueOf(s.Scanner)
	found.Kind = fmt.Sprint(scanner.Elem().FieldByName("Kind"))
	found.Code = fmt.Sprint(scanner.Elem().FieldByName("ProcedureCode").Uint())
	found.Criticality = fmt.Sprint(scanner.Elem().FieldByName("Criticality"))
	for ie, failure := range scanner.MethodByName("IEs").Call(nil)[0].Seq2() {
		if err, _ := failure.Interface().(error); err != nil {
			return found, err
		}
		found.IEs = append(found.IEs, ieHeader{ie.FieldByName("ID").Uint(), fmt.Sprint(ie.FieldByName("Criticality"))})
	}
	return found, nil
}

// readAll calls every Read method of the scanner. It returns the values that were found, by the
// method's name without "Read".
func (s Scanner) readAll() (readings map[string]any, errs []error) {
	readings = map[string]any{}
	for method, read := range reflect.ValueOf(s.Scanner).Methods() {
		name, isReader := strings.CutPrefix(method.Name, "Read")
		if !isReader {
			continue
		}
		results := read.Call(nil)
		if results[1].Bool() {
			readings[name] = results[0].Interface()
		}
		if err, _ := results[2].Interface().(error); err != nil {
			errs = append(errs, err)
		}
	}
	return readings, errs
}

// compareNumbers checks the scanner's number fields, which a fast path sets, against what the readers give.
func (s Scanner) compareNumbers(readings map[string]any) error {
	for field, value := range reflect.ValueOf(s.Scanner).Elem().Fields() {
		if s.hasReader(field.Name) && heldBy(value) != readings[field.Name] {
			return fmt.Errorf("the field %s is %v, and its reader gave %v", field.Name, value, readings[field.Name])
		}
	}
	return nil
}

// heldBy returns the value in the field for an IE, or nil if the IE is absent.
func heldBy(field reflect.Value) any {
	switch {
	case field.IsZero():
		return nil
	case field.Kind() == reflect.Pointer:
		return field.Elem().Interface()
	case strings.HasPrefix(field.Type().Name(), "Opt["):
		return field.FieldByName("V").Interface()
	}
	return field.Interface()
}

// messageOf returns the struct of a PDU's message, or the zero Value if the procedure is not known.
func messageOf(pdu asn1.Message) reflect.Value {
	alternative := reflect.ValueOf(pdu).Elem().FieldByName("Alt")
	if alternative.IsNil() || alternative.Elem().Elem().Kind() != reflect.Struct {
		return reflect.Value{}
	}
	value := alternative.Elem().Elem().FieldByName("Value")
	if !value.IsValid() || value.IsNil() {
		return reflect.Value{}
	}
	message := reflect.Indirect(value.Elem())
	if message.Type().ConvertibleTo(reflect.TypeFor[asn1.Raw]()) {
		return reflect.Value{}
	}
	return message
}

// outlineOf takes the headers from a PDU's JSON, which has the IEs in the order in which they came.
func outlineOf(pdu asn1.Message) (found outline, err error) {
	text, err := pdu.MarshalJSON()
	if err != nil {
		return found, err
	}
	// The members have these names in the published specifications, or in ours.
	var alternatives map[string]struct {
		ProcedureCode, Code json.Number
		Criticality         string
		Value               struct{ ProtocolIEs, Elements []ieHeader }
	}
	if err := json.Unmarshal(text, &alternatives); err != nil {
		return found, err
	}
	for kind, m := range alternatives {
		code := cmp.Or(m.ProcedureCode, m.Code)
		found = outline{kind, code.String(), m.Criticality, slices.Concat(m.Value.ProtocolIEs, m.Value.Elements)}
	}
	return found, nil
}

// compareValues checks that the readings are the IEs of a decoded message, and no more.
func (s Scanner) compareValues(message reflect.Value, readings map[string]any) error {
	want := map[string]any{}
	for field, value := range message.Fields() {
		if s.hasReader(field.Name) && heldBy(value) != nil {
			want[field.Name] = heldBy(value)
		}
	}
	got := map[string]any{}
	for name, value := range readings {
		if _, isField := message.Type().FieldByName(name); !isField {
			name = name[:max(strings.LastIndex(name, "_"), 0)] // Drop the suffix that names a message.
		}
		got[name] = value
	}
	if len(got) != len(readings) || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the readers gave %v, and the decoder %v", readings, want)
	}
	return nil
}

// hasReader reports whether the scanner has a Read method for the field, which means that it is an IE.
func (s Scanner) hasReader(field string) bool {
	_, ok := reflect.TypeOf(s.Scanner).MethodByName("Read" + field)
	return ok
}
