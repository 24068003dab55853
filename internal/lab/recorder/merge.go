package recorder

import (
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/internal/measure"
)

var errNoFolder = errors.New("merging needs a result folder; name one with --out")

// Merge adds the records of other results, byte for byte. It returns how many it
// left out because the folder had them already.
func (r *Recorder) Merge(all ...*measure.Results) (repeated int, err error) {
	if r.folder == nil {
		return 0, errNoFolder
	}
	return r.folder.Merge(all...)
}

// AddSums adds the sums of divided loads as repeats, except those that the folder
// has already. It refuses them all if a part would then count twice.
func (r *Recorder) AddSums(sums ...measure.Record) error {
	if r.folder == nil {
		return errNoFolder
	}
	var fresh []measure.Record
	for _, sum := range sums {
		held, same := r.folder.ContainsSum(sum)
		if held && !same {
			return fmt.Errorf("%s holds some of these parts already, and they would count twice; choose another --out", r.Dir)
		}
		if !held {
			sum.Repeat = 0 // it is numbered among the repeats in its new folder
			fresh = append(fresh, sum)
		}
	}
	return r.AddRepeats(fresh...)
}
