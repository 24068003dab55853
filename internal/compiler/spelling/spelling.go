// Package spelling finds what a mistyped name was meant to be.
package spelling

import (
	"cmp"
	"slices"
	"strings"
)

// Suggest returns "; did you mean X?" for the candidate nearest to name, or nothing if none is near.
func Suggest(name string, candidates []string) string {
	if near := nearest(name, candidates); len(near) > 0 {
		return "; did you mean " + near[0] + "?"
	}
	return ""
}

// Likely returns a few candidates that are near to name, or that hold it.
func Likely(name string, candidates []string) []string {
	likely := nearest(name, candidates)
	var holding []string
	for _, c := range candidates {
		if len(name) > 2 && strings.Contains(fold(c), fold(name)) && !slices.Contains(likely, c) {
			holding = append(holding, c)
		}
	}
	slices.SortStableFunc(holding, func(a, b string) int { return len(a) - len(b) })
	likely = append(likely, holding...)
	return likely[:min(len(likely), 6)]
}

// Prefer moves to the front the names that end in one of the suffixes.
func Prefer(names []string, suffixes ...string) []string {
	rank := func(name string) int {
		if slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(name, s) }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

func nearest(name string, candidates []string) (near []string) {
	folded := fold(name)
	limit := min(3, (len(folded)+1)/3)
	distances := map[string]int{}
	for _, c := range candidates {
		if _, seen := distances[c]; seen || c == name || len(c) > 200 || max(len(c)-len(name), len(name)-len(c)) > 6 {
			continue
		}
		distances[c] = distance(folded, fold(c))
		if distances[c] <= limit {
			near = append(near, c)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	return near
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(s string) string {
	return strings.ToLower(separators.Replace(s))
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
