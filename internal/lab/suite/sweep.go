package suite

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// An axis is one name of a sweep, and its values as written.
type axis struct {
	name   string
	values []string
}

// points returns every combination of values. The last axis varies fastest.
func points(sweep []axis) []measure.Params {
	all := []measure.Params{nil}
	for _, a := range sweep {
		var longer []measure.Params
		for _, point := range all {
			for _, value := range a.values {
				longer = append(longer, point.With(a.name, value))
			}
		}
		all = longer
	}
	return all
}

var decimalPattern = regexp.MustCompile(`^[-+]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d)?$`)

// A numberRange is a range of values. Its arithmetic is exact, so that steps of 0.1
// arrive at 0.3.
type numberRange struct {
	from, to, by *big.Rat
	op           string // + - * or /
}

// expand returns the values of a range. If there is an error, it reports that and returns nil.
func (p *parser) expand(at yamltree.Position, from, to, op, by string) []string {
	var numbers [3]*big.Rat
	for i, text := range []string{from, to, by} {
		if !decimalPattern.MatchString(text) {
			p.Errorf(at, "a range is made of numbers such as 8 or 0.5, and %q is not one", text)
			return nil
		}
		numbers[i], _ = new(big.Rat).SetString(text)
	}

	s := numberRange{from: numbers[0], to: numbers[1], by: numbers[2], op: op}
	values, err := s.values(maxTrials - p.rangeValues)
	if errors.Is(err, errTooMany) {
		p.rangeValues = maxTrials // so that a file full of such ranges is refused quickly
	}
	if err != nil {
		p.Errorf(at, "the range from %s to %s by %s %s %v", from, to, op, by, err)
	}
	p.rangeValues += len(values)
	return values
}

var (
	errEndless = errors.New("never ends; make each step lead toward the end")
	errTooMany = fmt.Errorf("takes the suite past its limit of %d trials; take larger steps", maxTrials)
)

// values lists the values, of which there may be at most the given number. The last is the end
// of the range, or the one before a step would pass it.
func (s numberRange) values(most int) ([]string, error) {
	direction := s.to.Cmp(s.from)
	scaling := s.op == "*" || s.op == "/"
	if direction != 0 && scaling && (s.by.Sign() <= 0 || s.from.Sign() != s.to.Sign()) {
		return nil, errEndless
	}

	var values []string
	v := s.from
	for {
		const maxDecimals = 30
		digits, exact := v.FloatPrec()
		if !exact || digits > maxDecimals {
			return nil, errors.New("has values with too many decimals; list the values instead")
		}
		values = append(values, v.FloatString(digits))
		if len(values) > most {
			return nil, errTooMany
		}
		if v.Cmp(s.to) == 0 {
			return values, nil
		}
		next := s.step(v)
		if next.Cmp(v) != direction {
			return nil, errEndless
		}
		if next.Cmp(s.to) == direction {
			return values, nil
		}
		v = next
	}
}

// step returns the value after v.
func (s numberRange) step(v *big.Rat) *big.Rat {
	next := new(big.Rat)
	switch {
	case s.op == "+":
		return next.Add(v, s.by)
	case s.op == "-":
		return next.Sub(v, s.by)
	case s.op == "*":
		return next.Mul(v, s.by)
	case v.IsInt() && s.by.IsInt() && s.to.IsInt():
		// Whole numbers stay whole: these are counts of things.
		return next.SetInt(new(big.Int).Quo(v.Num(), s.by.Num()))
	}
	return next.Quo(v, s.by)
}
