package dynamic

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// Get returns the value at a path such as "items[2].name", or nil if there is none.
// A path has these steps:
//
//	name     the member or alternative with that name
//	*        whichever alternative a CHOICE holds
//	[2]      the element with that index, counted from 0
//	[id=10]  the first element whose member id has that number or name
func (v *Value) Get(path string) *Value {
	for _, step := range valuepath.Parse(path) {
		v = v.child(&step)
	}
	return v
}

func (v *Value) child(step *valuepath.Step) *Value {
	return newValue(step.Child(v.held()), v)
}

// split follows all but the last step of a path. It returns the value that it comes to, and
// the last step. That step must name a field, an element, or the place just after the last element.
func (v *Value) split(path string) (holder *Value, last *valuepath.Step, err error) {
	steps := valuepath.Parse(path)
	if len(steps) == 0 {
		return nil, nil, fmt.Errorf("the path %q is empty", path)
	}
	for i := range len(steps) - 1 {
		v = v.child(&steps[i])
		if v == nil {
			return nil, nil, fmt.Errorf("%s: the value has no %v", path, &steps[i])
		}
	}

	last = &steps[len(steps)-1]
	index := last.Index(v.held())
	if last.Field(v.held()) != nil || index >= 0 && index <= v.Len() {
		return v, last, nil
	}
	suggestion := spelling.Suggest(last.String(), v.fieldNames())
	return nil, nil, fmt.Errorf("%s: the value has no place for %v%s", path, last, suggestion)
}

// fieldNames returns the names of the members or alternatives of v's type.
func (v *Value) fieldNames() (names []string) {
	if v == nil {
		return nil
	}
	for _, f := range v.v.Type.Fields {
		names = append(names, f.Name)
	}
	return names
}

// ancestry returns the values from the message down to v.
func (v *Value) ancestry() (values []*schema.Value) {
	for at := v; at != nil; at = at.parent {
		values = append(values, at.v)
	}
	slices.Reverse(values)
	return values
}

// Set puts x at a path. Every step but the last must lead to a value that is present.
// The last step may also add a member, choose another alternative, or append to a list.
//
// The argument x may be anything that encoding/json turns into the JER of a suitable value:
// a number, a string, a map, a json.RawMessage, a generated entry point or another *Value.
// It may also be a []byte, an asn1.Int or an asn1.BitString. Constraints are not checked
// until the message is encoded.
func (v *Value) Set(path string, x any) error {
	holder, last, err := v.split(path)
	if err != nil {
		return err
	}
	h := holder.v
	f := last.Field(h)
	t := h.Type.Elem
	if f != nil {
		t = f.Type
	}

	text, err := toJSON(x, t)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	value, err := interpret.ParseJSON(t, text, holder.ancestry())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	switch i := last.Index(h); {
	case holder.Kind() == Choice:
		*h = schema.ItemsValue(h.Type, []schema.Value{*value}, int64(f.Index))
	case f != nil:
		h.Items()[f.Index] = *value
	case i == len(h.Items()):
		h.AppendItem(*value)
	default:
		h.Items()[i] = *value
	}
	return nil
}

// toJSON returns the JER of x, which is meant as a value of t.
func toJSON(x any, t *schema.Type) ([]byte, error) {
	switch x := x.(type) {
	case []byte:
		return json.Marshal(hex.EncodeToString(x))
	case asn1.Int:
		return []byte(x.String()), nil
	case asn1.BitString:
		// The JER of a BIT STRING depends on whether its type has a fixed size.
		bits := schema.Value{Type: t}
		if t.Kind != schema.BitString {
			bits.Type = anyBits
		}
		bits.SetBits(x)
		return interpret.MarshalJSON(&bits)
	}
	return json.Marshal(x)
}

// anyBits is a BIT STRING with no constraint.
var anyBits = &schema.Type{Body: &schema.Body{Kind: schema.BitString}, Size: wire.Size{Max: wire.Unbounded}}

// Delete removes the member or the element at a path. It is not an error if the member is already absent.
func (v *Value) Delete(path string) error {
	holder, last, err := v.split(path)
	switch {
	case err != nil:
		return err
	case holder.Kind() == Choice:
		return fmt.Errorf("%s: an alternative cannot be deleted; set another", path)
	case holder.Kind() == Sequence:
		holder.v.Items()[last.Field(holder.v).Index] = schema.Value{}
	default:
		i := last.Index(holder.v)
		holder.v.SetItems(slices.Delete(holder.v.Items(), i, min(i+1, holder.Len())))
	}
	return nil
}

// CheckPath returns an error if no value of the type can have anything at the path.
// [Value.Get] returns nil both for an absent value and for a misspelt path, so use
// CheckPath on any path that a person typed.
func (t *Type) CheckPath(path string) error {
	if err := valuepath.Parse(path).Check(t.t); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
