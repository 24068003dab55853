// Package spelling finds what a mistyped name was meant to be, for "did you mean" hints.
//
// It compares names by edit distance, and ignores letter case, hyphens and underscores.
package spelling

import (
	"cmp"
	"slices"
	"strings"
)

// Suggest returns "; did you mean X?", where X is the candidate nearest to name.
// It returns "" if none is near. The result is meant to follow an error message.
func Suggest(name string, candidates []string) string {
	if near := nearest(name, candidates); len(near) > 0 {
		return "; did you mean " + near[0] + "?"
	}
	return ""
}

const (
	maxLikely       = 6   // the number of names that Likely returns
	minSubstring    = 3   // a shorter name is part of too many others
	maxEdits        = 3   // between a name and one that is near
	maxCandidateLen = 200 // computing a distance takes quadratic time
	maxLenGap       = 6   // a candidate whose length differs by more is skipped
)

// Likely returns a few candidates that the user may have meant.
// Those near to name come first, and then those that contain it, shortest first.
func Likely(name string, candidates []string) []string {
	likely := nearest(name, candidates)
	var containing []string
	for _, c := range candidates {
		if len(name) >= minSubstring && strings.Contains(fold(c), fold(name)) && !slices.Contains(likely, c) {
			containing = append(containing, c)
		}
	}
	slices.SortStableFunc(containing, func(a, b string) int { return len(a) - len(b) })

	likely = append(likely, containing...)
	return likely[:min(len(likely), maxLikely)]
}

// Prefer moves the names that end in one of the suffixes to the front. It reorders names in place,
// and returns it.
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

// nearest returns the candidates that are near to name, nearest first. Name itself is left out.
// A short name allows fewer edits: about one for every three letters.
func nearest(name string, candidates []string) (near []string) {
	folded := fold(name)
	limit := min(maxEdits, (len(folded)+1)/3)
	distances := map[string]int{}
	for _, c := range candidates {
		_, seen := distances[c]
		lenGap := max(len(c)-len(name), len(name)-len(c))
		if seen || c == name || len(c) > maxCandidateLen || lenGap > maxLenGap {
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

// fold removes the differences that do not count: letter case, hyphens and underscores.
func fold(s string) string {
	return strings.ToLower(separators.Replace(s))
}

// distance returns the number of edits that turn a into b. An edit inserts, deletes or changes a
// letter, or swaps two neighbours. This is the optimal string alignment distance.
func distance(a, b string) int {
	// After step i, row[j] is the distance from a[:i+1] to b[:j]. Last and older are the two rows before it.
	older := make([]int, len(b)+1)
	last := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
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
