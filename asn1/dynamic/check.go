package dynamic

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/valuepath"
)

// CheckPath returns an error if no value of the type can have anything at the
// path. [Value.Get] takes a misspelt path for an absent value, so check one
// that comes from a person.
func (t *Type) CheckPath(path string) error {
	if err := valuepath.Parse(path).Check(t.t); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
