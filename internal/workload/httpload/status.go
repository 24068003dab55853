package httpload

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// maxStatus is the highest status that has three digits.
const maxStatus = 999

// statuses are those that a step expects, each a code or the first digit of a
// class. None means any of 2xx, or the 304 that only a conditional request gets.
type statuses []int

var statusForm = regexp.MustCompile(`^(?:([2-9]\d\d)|([2-9])(?i:xx))$`)

func parseStatuses(text string) (statuses, error) {
	var s statuses
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		match := statusForm.FindStringSubmatch(word)
		if match == nil {
			return nil, fmt.Errorf("%q is not a final status such as 201, nor a class such as 2xx", word)
		}
		n, _ := strconv.Atoi(match[1] + match[2])
		s = append(s, n)
	}
	return s, nil
}

// allows reports whether a status is one of those expected.
func (s statuses) allows(status int) bool {
	for _, n := range s {
		if n == status || n == status/100 {
			return true
		}
	}
	return len(s) == 0 && (status/100 == 2 || status == http.StatusNotModified)
}

// statusText returns a status with its name, such as "404 Not Found".
func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

func (s statuses) String() string {
	if len(s) == 0 {
		return "2xx"
	}
	words := make([]string, len(s))
	for i, n := range s {
		words[i] = (strconv.Itoa(n) + "xx")[:3]
	}
	return strings.Join(words, " or ")
}
