package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// A wording is a suite's own words for its names and its points, which answers use in their place.
// docs/report.md lists the kinds of key. The nil wording leaves everything as it is.
type wording map[string]string

// name returns the words for a contender.
func (w wording) name(name string) string { return cmp.Or(w[name], name) }

// values words some values of one parameter, or reports that the suite has no words for them.
func (w wording) values(param string, values []string) (phrase string, ok bool) {
	var phrases, numbers []string
	for _, value := range values {
		phrases = append(phrases, w[param+"="+value])
		numbers = append(numbers, withThousands(value))
	}
	switch {
	case !slices.Contains(phrases, ""):
		return list(phrases, "or"), true
	case strings.Contains(w[param], measure.ValueInWords):
		return strings.ReplaceAll(w[param], measure.ValueInWords, list(numbers, "or")), true
	}
	return "", false
}

// withThousands puts commas in a value that is a whole number as Go would write it.
func withThousands(value string) string {
	n, err := strconv.Atoi(value)
	if err != nil || strconv.Itoa(n) != value || n > 1e9 {
		return value
	}
	return grouped(float64(n))
}

// point words a point of a sweep. The parameters that have no words come last, after the preposition.
func (w wording) point(params measure.Params, preposition string) string {
	var phrases []string
	var plain measure.Params
	for _, param := range params {
		if phrase, ok := w.values(param.Name, []string{param.Value}); ok {
			phrases = append(phrases, phrase)
		} else {
			plain = append(plain, param)
		}
	}
	if plain != nil {
		phrases = append(phrases, preposition+plain.String())
	}
	return strings.Join(phrases, " ")
}

// circumstances returns the words for each fixed parameter whose very value has some.
func (w wording) circumstances(fixed measure.Params) []string {
	var phrases []string
	for _, param := range fixed {
		if phrase := w[param.Name+"="+param.Value]; phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// noteCircumstances returns a sentence for each circumstance that all contests share.
// One that only some have is added to their names.
func noteCircumstances(contests []*contest) (sentences []string) {
	for _, c := range contests {
		for _, phrase := range c.words.circumstances(c.table.Fixed) {
			lacksIt := func(other *contest) bool {
				return !slices.Contains(other.words.circumstances(other.table.Fixed), phrase)
			}
			if slices.ContainsFunc(contests, lacksIt) {
				c.name += " " + phrase
			} else {
				sentences = append(sentences, "This was measured "+phrase+".")
			}
		}
	}
	return sentences
}

// whereAmong names some of the points as briefly as it can, or gives "" if they are all.
func (w wording) whereAmong(some, all []measure.Params) string {
	if len(some) >= len(all) {
		return ""
	}
	for _, param := range some[0] {
		values, ok := valuesThatPick(param.Name, some, all)
		if !ok {
			continue
		}
		if phrase, ok := w.values(param.Name, values); ok {
			return " " + phrase
		}
		return " at " + param.Name + "=" + list(values, "or")
	}
	if len(some) == 1 {
		return " " + w.point(some[0], "at ")
	}
	return fmt.Sprintf(" in %d of %d cases", len(some), len(all))
}

// valuesThatPick returns the few values of a parameter that some of the points have, if no other point has them.
func valuesThatPick(param string, some, all []measure.Params) (values []string, ok bool) {
	const mostValues = 5
	for _, params := range some {
		if value, _ := params.Get(param); !slices.Contains(values, value) {
			values = append(values, value)
		}
		if len(values) > mostValues {
			return nil, false
		}
	}
	having := 0
	for _, params := range all {
		if value, _ := params.Get(param); slices.Contains(values, value) {
			having++
		}
	}
	return values, having == len(some)
}
