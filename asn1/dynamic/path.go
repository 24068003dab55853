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

// Get returns the value at a path such as "items[2].name", or nil. In place of
// an index, [id=10] finds the first element whose member id has that number or
// name. In place of a name, * is whichever alternative a CHOICE holds.
func (v *Value) Get(path string) *Value {
	for _, step := range valuepath.Parse(path) {
		v = v.child(&step)
	}
	return v
}

func (v *Value) child(step *valuepath.Step) *Value {
	return newValue(step.Child(v.held()), v)
}

// split returns the value that holds the end of a path, and the last step.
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
	if i := last.Index(v.held()); last.Field(v.held()) == nil && (i < 0 || i > v.Len()) {
		var names []string
		for i := 0; v != nil && i < len(v.v.Type.Fields); i++ {
			names = append(names, v.v.Type.Fields[i].Name)
		}
		return nil, nil, fmt.Errorf("%s: the value has no place for %v%s", path, last, spelling.Suggest(last.String(), names))
	}
	return v, last, nil
}

// Set puts x at a path, of which all but the last step must be there. That
// step may add a member, choose another alternative, or append to a list.
//
// X is anything whose JSON is the JER of a value there: a number, a string, a
// map, a json.RawMessage, a generated entry point or another *Value. A []byte,
// an asn1.Int and an asn1.BitString stand for themselves. Constraints are
// checked on encoding.
func (v *Value) Set(path string, x any) error {
	holder, last, err := v.split(path)
	if err != nil {
		return err
	}
	t, f := holder.v.Type.Elem, last.Field(holder.v)
	if f != nil {
		t = f.Type
	}
	text, err := toJSON(x, t)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var around []*schema.Value
	for at := holder; at != nil; at = at.parent {
		around = append(around, at.v)
	}
	slices.Reverse(around)
	value, err := interpret.ParseJSON(t, text, around)
	switch h, i := holder.v, last.Index(holder.v); {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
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

func toJSON(x any, t *schema.Type) ([]byte, error) {
	switch x := x.(type) {
	case []byte:
		return json.Marshal(hex.EncodeToString(x))
	case asn1.Int:
		return []byte(x.String()), nil
	case asn1.BitString:
		bits := schema.Value{Type: t}
		if t.Kind != schema.BitString {
			bits.Type = anyBits
		}
		bits.SetBits(x)
		return interpret.MarshalJSON(&bits)
	}
	return json.Marshal(x)
}

var anyBits = &schema.Type{Body: &schema.Body{Kind: schema.BitString}, Size: wire.Size{Max: wire.Unbounded}}

// Delete removes the member or the element at a path. A member that is absent is no error.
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
