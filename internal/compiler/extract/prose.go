package extract

import (
	"regexp"
	"strings"
)

// This file has the heuristics that tell English from ASN.1. Most of them take a line's
// code, which is trimmed, has no comments, and is not empty.

var (
	clauseHeading = regexp.MustCompile(`^(\d+|[A-Z])(\.\d+[a-zA-Z]*)+\.?[\s\pZ]+\d?\pL`)
	otherHeading  = regexp.MustCompile("^(\\d+\\.?[\\s\\pZ]+[A-Z]+[a-z.]|(Annex|Appendix)[\\s\\pZ]+[A-Z0-9]+\\b|" +
		"(Table|Figure)[\\s\\pZ]+[A-Z]?[.\\d]|NOTE[\\s\\pZ\\d]*:|#+ |```|<CODE )")
)

// isClauseHeading reports whether s is a line such as "9.4.5 Information Element Definitions".
func isClauseHeading(s string) bool {
	return len(s) > 3 && (isDigit(s[0]) || s[1] == '.') && !strings.Contains(s, "::=") && clauseHeading.MatchString(s)
}

// isHeading also accepts the titles of annexes, tables and figures, notes, and Markdown.
func isHeading(s string) bool {
	return isClauseHeading(s) || otherHeading.MatchString(s) && !strings.Contains(s, "::=")
}

// functionWords are the small words that English sentences have, and names do not.
var functionWords = func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields("a an and are as be by can for from has if in is it may must " +
		"not of on or shall should that the this to used when which with") {
		set[word] = true
	}
	return set
}()

// isWordy reports whether code has a run of three words in lower case, one of
// them a function word. ASN.1 has such runs only in object
// identifiers, and those are made of nouns.
func isWordy(code string) bool {
	run, hasFunctionWord := 0, false
	for word := range strings.FieldsSeq(code) {
		if !isLower(word[0]) {
			run, hasFunctionWord = 0, false
			continue
		}
		run++
		hasFunctionWord = hasFunctionWord || functionWords[word]
		if run >= 3 && hasFunctionWord {
			return true
		}
		if !isAlnum(word[len(word)-1]) {
			run, hasFunctionWord = 0, false
		}
	}
	return false
}

// hasSyntax reports whether code has punctuation that is typical of ASN.1.
func hasSyntax(code string) bool {
	return strings.Contains(code, "::=") || strings.ContainsAny(code, "{}")
}

// isSentence reports whether trimmed code reads as English rather than ASN.1.
func isSentence(code string) bool {
	if before, _, found := strings.Cut(code, "::="); found {
		return isWordy(before)
	}
	if i := strings.IndexAny(code, "{}"); i >= 0 {
		return isWordy(code[:i])
	}
	return isWordy(code) || endsSentence(code)
}

// endsSentence reports whether code has three or more words, begins with a capital
// letter, and ends in one full stop or a colon.
func endsSentence(code string) bool {
	body, isStop := strings.CutSuffix(code, ".")
	if !isStop {
		body = strings.TrimSuffix(code, ":")
	}
	return body != code && body != "" && isUpper(body[0]) && !strings.HasSuffix(body, ".") &&
		strings.Count(body, " ") >= 2
}

// caption matches a few words that end in lower case, as at the head of a table.
// Keywords are left out, since a value's name may follow one.
var caption = regexp.MustCompile(`^([\w-]*[a-z][\w-]*|[\w-]+ +[a-z]+)( +[\w-]+)* +[a-z]+$`)

// isCaption reports whether code is a caption. That is reliable only between statements.
func isCaption(code string) bool { return isLower(code[len(code)-1]) && caption.MatchString(code) }

var (
	statementKeyword = regexp.MustCompile(`^(END$|END\s+\S+\s+DEFINITIONS|IMPORTS\b|EXPORTS\b|BEGIN$)`)
	assignmentHead   = regexp.MustCompile(`^[A-Za-z][\w-]*(\s+[A-Z][\w.&-]*){0,3}$`)
)

// startsStatement reports whether trimmed code begins ASN.1 again after
// prose. It looks ahead in rest, since "::=" may come on the next line.
func startsStatement(code string, rest cursor) bool {
	if statementKeyword.MatchString(code) {
		return true
	}
	if hasSyntax(code) {
		if isSentence(code) {
			return false
		}
		isUnbalanced := strings.Count(code, "{") != strings.Count(code, "}")
		return strings.Contains(code, "::=") || isUnbalanced || strings.HasPrefix(nextCode(rest), "::=")
	}
	if !assignmentHead.MatchString(code) {
		return false
	}
	next := nextCode(rest)
	isValueName := isLower(code[0]) && !strings.ContainsAny(code, " \t")
	return strings.HasPrefix(next, "::=") || strings.HasPrefix(next, "{") ||
		isValueName && strings.HasPrefix(next, "OBJECT IDENTIFIER")
}

// nextCode returns the next code at c, or nothing. It looks only as far as a page break can reach.
func nextCode(c cursor) string {
	const pageBreakLines = 32
	for i := 0; i < pageBreakLines && !c.done(); i++ {
		l := c.next()
		if l.isHeaderOrFooter {
			continue
		}
		if code := l.code(); code != "" {
			return code
		}
	}
	return ""
}
