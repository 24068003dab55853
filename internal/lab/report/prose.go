package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// list gives the form "a, b and c".
func list(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// atMost keeps the first n items, and counts the rest.
func atMost(items []string, n int) []string {
	if len(items) <= n {
		return items
	}
	return append(items[:n:n], fmt.Sprint(len(items)-n, " more"))
}

// A phrase is part of a sentence. The page sets an aside in a lighter tone, so that the rest reads on without it.
type phrase struct {
	Text  string
	Aside bool
}

var aside = regexp.MustCompile(`\([^()]*\)`)

func phrases(sentence string) []phrase {
	var all []phrase
	from := 0
	for _, at := range aside.FindAllStringIndex(sentence, -1) {
		all = append(all, phrase{Text: sentence[from:at[0]]}, phrase{Text: sentence[at[0]:at[1]], Aside: true})
		from = at[1]
	}
	return append(all, phrase{Text: sentence[from:]})
}

// roughly gives a value for a sentence: two significant digits, which is all that repeats agree on.
func roughly(m stats.Metric, v float64) (number, unit string) {
	s := scaleFor(m, v)
	scaled := v / s.factor
	// Three whole digits are no longer to read than two and a zero.
	precision := 2
	if size := math.Abs(scaled); size >= 100 && size < 1000 || size > 1 && size < 1.1 {
		precision = 3
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(scaled, 'g', precision, 64), 64) // it is a number
	return grouped(rounded), s.suffix
}

// roughRange gives the form "23 to 29 µs", or one value if all are alike.
func roughRange(m stats.Metric, values []float64) string {
	from, fromUnit := roughly(m, slices.Min(values))
	to, toUnit := roughly(m, slices.Max(values))
	switch {
	case from == to && fromUnit == toUnit:
		return to + toUnit
	case fromUnit == toUnit || from == "0":
		return from + " to " + to + toUnit
	}
	return from + fromUnit + " to " + to + toUnit
}

// grouped writes a number with commas between its thousands.
func grouped(v float64) string {
	if size := math.Abs(v); size < 1000 || !(size < 1e15) {
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
	text := strconv.FormatFloat(math.Abs(v), 'f', 0, 64)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if v < 0 {
		return "-" + text
	}
	return text
}
