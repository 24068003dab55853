package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// joinList gives the form "a, b and c".
func joinList(items []string, conjunction string) string {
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

// A phrase is part of a sentence. The page shows an aside, which is text in parentheses, in a
// lighter colour.
type phrase struct {
	Text  string
	Aside bool
}

var aside = regexp.MustCompile(`\([^()]*\)`)

// phrases splits a sentence at its parentheses.
func phrases(sentence string) []phrase {
	var all []phrase
	from := 0
	for _, at := range aside.FindAllStringIndex(sentence, -1) {
		all = append(all, phrase{Text: sentence[from:at[0]]}, phrase{Text: sentence[at[0]:at[1]], Aside: true})
		from = at[1]
	}
	return append(all, phrase{Text: sentence[from:]})
}

// roughly formats a value for a sentence. It keeps two significant digits, since repeats
// seldom agree on more.
func roughly(m stats.Metric, v float64) (number, unit string) {
	s := scaleFor(m, v)
	scaled := v / s.factor

	// Keep a third digit where it costs nothing (123 and not 120), or matters (1.04 and not 1).
	precision := 2
	if size := math.Abs(scaled); size >= 100 && size < 1000 || size > 1 && size < 1.1 {
		precision = 3
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(scaled, 'g', precision, 64), 64) // it is a number
	return withCommas(rounded), s.suffix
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

// withCommas writes a number with commas between its thousands.
func withCommas(v float64) string {
	if size := math.Abs(v); size < 1000 || !(size < maxInFull) {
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

// count gives the forms "1 repeat" and "2 repeats".
func count(n int, noun string) string {
	if n != 1 {
		noun = plural(noun)
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// plural returns the plural of a regular English noun.
func plural(noun string) string {
	for _, ending := range []string{"s", "x", "ch", "sh"} {
		if strings.HasSuffix(noun, ending) {
			return noun + "es"
		}
	}
	return noun + "s"
}

// capitalize makes the first letter a capital, except in a name such as p99.
func capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 || strings.HasPrefix(s, "p99") {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

// joinNonEmpty joins those of the parts that are not empty.
func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
