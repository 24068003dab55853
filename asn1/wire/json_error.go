package wire

import "github.com/busyhour/busyhour/asn1"

// fail records that the value is invalid.
func (j *JSON) fail(expected, found string) {
	j.failAs(asn1.ErrInvalid, &mismatch{expected, found})
}

// failAs records an error of the given kind, unless there is one already. It builds the path from j's parents.
func (j *JSON) failAs(kind error, what *mismatch) {
	if j.err != nil {
		return
	}
	j.record(kind, noOffset, what)
	for at := j; at.parent != nil; at = at.parent {
		if at.parent.isArray() {
			j.prefix(indexStep(at.place))
		} else {
			j.prefix(string(j.unquote(at.place)))
		}
	}
}

// failIfTooDeep records an error if the text nests too deeply. The syntax check does not report
// that itself. So a value of the wrong kind is reported as such, however deep it is inside.
func (j *JSON) failIfTooDeep() {
	if j.isTooDeep {
		j.record(asn1.ErrLimit, noOffset, depthLimitMismatch(j.maxDepth))
	}
}

// failIfExhausted records an error if the value has taken more memory than it may.
func (j *JSON) failIfExhausted() {
	if j.Exhausted() {
		j.failAs(asn1.ErrLimit, memoryLimitMismatch(j.limit))
	}
}

// unexpected records that the value is not what was expected, and says what it is instead.
func (j *JSON) unexpected(expected string) {
	const longestToken = 40
	switch {
	case j.err != nil:
	case j.isObject():
		j.fail(expected, "an object")
	case j.isArray():
		j.fail(expected, "an array")
	case j.isString():
		j.fail(expected, j.describeString(j.start))
	default:
		end := min(j.valueEnd(j.start), j.start+longestToken)
		j.fail(expected, string(j.text[j.start:end]))
	}
}

// describeString quotes the start of the string at an offset.
func (j *JSON) describeString(at int) string {
	const enough = 100 // more than quote shows
	characters := j.unquote(at)
	return quote(string(characters[:min(len(characters), enough)]))
}

// describeItem names the member or element of j at an offset.
func (j *JSON) describeItem(at int) string {
	if j.isArray() {
		return "an element"
	}
	return "the member " + j.describeString(at)
}
