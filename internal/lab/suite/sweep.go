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

// A span is a range of values. Its arithmetic is exact, so that steps of 0.1
// arrive at 0.3.
type span struct {
	from, to, by *big.Rat
	op           string // + - * or /
}

// expand returns the values from one number to another, or reports why not.
func (p *parser) expand(at yamltree.Position, from, to, op, by string) []string {
	s := span{op: op}
	for _, n := range []struct {
		text string
		into **big.Rat
	}{{from, &s.from}, {to, &s.to}, {by, &s.by}} {
		if !decimalPattern.MatchString(n.text) {
			p.Errorf(at, "a range is made of numbers such as 8 or 0.5, and %q is not one", n.text)
			return nil
		}
		*n.into, _ = new(big.Rat).SetString(n.text)
	}
	values, err := s.values(maxTrials - p.values)
	if errors.Is(err, errTooMany) {
		p.values = maxTrials // so that a file full of such ranges is refused quickly
	}
	if err != nil {
		p.Errorf(at, "the range from %s to %s by %s %s %v", from, to, op, by, err)
	}
	p.values += len(values)
	return values
}

var (
	errEndless = errors.New("never ends; make each step lead toward the end")
	errTooMany = fmt.Errorf("takes the suite past its limit of %d trials; take larger steps", maxTrials)
)

func (s span) values(most int) ([]string, error) {
	direction := s.to.Cmp(s.from)
	scaling := s.op == "*" || s.op == "/"
	if direction != 0 && scaling && (s.by.Sign() <= 0 || s.from.Sign() != s.to.Sign()) {
		return nil, errEndless
	}
	var values []string
	for v := s.from; ; {
		digits, exact := v.FloatPrec()
		if !exact || digits > 30 {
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

func (s span) step(v *big.Rat) *big.Rat {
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
