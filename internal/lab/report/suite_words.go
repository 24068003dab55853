package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// A wording is a suite's `words`: its own phrases for names and points, which answers use.
// docs/report.md lists the kinds of key. A nil wording changes nothing.
type wording map[string]string

// name returns the words for a contender.
func (w wording) name(name string) string { return cmp.Or(w[name], name) }

// values returns the phrase for some values of one parameter, or false if the suite has none.
func (w wording) values(param string, values []string) (phrase string, ok bool) {
	var phrases, numbers []string
	for _, value := range values {
		phrases = append(phrases, w[param+"="+value])
		numbers = append(numbers, valueWithCommas(value))
	}
	switch {
	case !slices.Contains(phrases, ""):
		return joinList(phrases, "or"), true
	case strings.Contains(w[param], measure.ValueInWords):
		return strings.ReplaceAll(w[param], measure.ValueInWords, joinList(numbers, "or")), true
	}
	return "", false
}

// valueWithCommas puts commas in a value that is a plain whole number. Any other, such as 010,
// stays as it was written.
func valueWithCommas(value string) string {
	n, err := strconv.Atoi(value)
	if err != nil || strconv.Itoa(n) != value || n > 1e9 {
		return value
	}
	return withCommas(float64(n))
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

// circumstances returns the phrases that the suite has for the values of fixed parameters,
// such as "with a cold cache".
func (w wording) circumstances(fixed measure.Params) []string {
	var phrases []string
	for _, param := range fixed {
		if phrase := w[param.Name+"="+param.Value]; phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// sharedCircumstances returns a sentence for each circumstance that all contests share. A
// circumstance that only some have is appended to the names of those contests instead.
func sharedCircumstances(contests []*contest) (sentences []string) {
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

// whereAmong names some of the points, as briefly as it can. The text starts with a space. It
// is empty if some is all of them.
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
		return " at " + param.Name + "=" + joinList(values, "or")
	}

	if len(some) == 1 {
		return " " + w.point(some[0], "at ")
	}
	return fmt.Sprintf(" in %d of %d cases", len(some), len(all))
}

// valuesThatPick returns the values that a parameter has in some of the points. It reports
// whether those values are few, and select exactly those points from all.
func valuesThatPick(param string, some, all []measure.Params) (values []string, ok bool) {
	const maxValues = 5
	for _, params := range some {
		if value, _ := params.Get(param); !slices.Contains(values, value) {
			values = append(values, value)
		}
		if len(values) > maxValues {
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
