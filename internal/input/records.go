package input

import "errors"

// isFiller reports whether b is one of the octets with which files are padded between records.
func isFiller(b byte) bool { return b == 0x00 || b == 0xFF }

// A recordReader reads BER values one after another.
//
// Nothing marks the start of a record, so after damage the reader has to guess where the
// next one is. It learns from the valid records which first octets to look for.
type recordReader struct {
	*reader
	count          int       // of records so far
	buf            []byte    // the current record
	starts         [256]bool // the first octets of the valid records so far
	hasValidRecord bool      // whether there has been a valid record
	depth          int64     // how many indefinite lengths are open in the current record
	ended          bool      // whether reading has stopped at damage with no way past it
}

// readRecords reads any files with the headers of TS 32.297, and then any bare records.
func (r *reader) readRecords() {
	rr := recordReader{reader: r}
	for !r.stopped {
		isAnotherAhead := rr.cdrFile()
		if !isAnotherAhead {
			break
		}
	}

	// FF is filler, but it also starts a private tag from 31 up. No file begins with a
	// single octet of filler, so the first two octets tell which it is.
	if b := r.peek(2); r.offset == 0 && len(b) == 2 && b[0] == 0xFF && !isFiller(b[1]) {
		rr.starts[0xFF] = true
	}
	for !r.stopped && !rr.ended {
		isRecordAhead := rr.skipFiller()
		if !isRecordAhead {
			return
		}
		rr.record()
	}
}

// nextPlace counts the record that is ahead, and returns its place.
func (r *recordReader) nextPlace() Place {
	r.count++
	return Place{Record: r.count, Offset: r.offset}
}

// skipFiller consumes filler, and reports whether a record follows.
func (r *recordReader) skipFiller() bool {
	for {
		b := r.buffered()
		n := 0
		for n < len(b) && (b[n] == 0 || b[n] == 0xFF && !r.starts[0xFF]) {
			n++
		}
		if n == 0 && len(b) > 0 && b[0] == 0xFF {
			// Records start with FF here, so it is filler only if more filler or the end follows.
			b = r.peek(2)
			if len(b) < 2 || isFiller(b[1]) {
				n = 1
			}
		}
		if n == 0 {
			return len(b) > 0
		}
		r.skip(int64(n))
	}
}

// record reads and emits one record, or reports why it cannot.
func (r *recordReader) record() {
	at := r.nextPlace()
	first := r.peek(1)[0]
	h, err := r.peekHeader()
	isValid := err == nil && r.looksValid(h)
	// A record that is damaged inside is still emitted, because the decoder gives a better error.
	// But its length must lead to another record, or the length itself is what is damaged.
	if err == nil && !isValid && r.hasValidRecord && !r.leadsToRecord(h) {
		err = errors.New("its length does not fit its contents")
	}
	if err == nil && h.length > int64(r.MaxSize-h.size) {
		r.fail(at, "%w", r.tooLarge())
		if !r.stopped {
			r.skip(h.total())
		}
		return
	}
	if err == nil {
		err = r.takeValue()
	}

	switch {
	case err == nil:
		if isValid && h.isConstructed {
			r.starts[first] = true
			r.hasValidRecord = true
		}
		r.emit(Message{Bytes: r.buf, Place: at})
	case errors.Is(err, errShort):
		r.skip(maxHeaderSize)
		r.failCut(at, h.length, h.size)
	case errors.Is(err, errTooLarge):
		r.fail(at, "%w", r.tooLarge())
		r.skipValue()
	default:
		found := r.resync()
		if found {
			r.fail(at, "not a BER record: %w; going on at byte %d", err, r.offset)
		} else {
			r.fail(at, "not a BER record: %w; none was found after it", err)
		}
	}
}

// failCut reports that the input has ended within the record that begins at the given place.
func (r *recordReader) failCut(at Place, length int64, headerSize int) {
	if missing := at.Offset + int64(headerSize) + length - r.offset; length > 0 && missing > 0 {
		r.fail(at, "the file is cut short: it ends at byte %d, %d bytes before this record does", r.offset, missing)
		return
	}
	r.fail(at, "the file is cut short: it ends at byte %d, within this record", r.offset)
}

var errTooLarge = errors.New("too large")

// takeValue reads one value into r.buf. It looks inside only values of indefinite length.
// It counts their nesting instead of recursing, so any depth is safe.
func (r *recordReader) takeValue() error {
	r.buf = r.buf[:0]
	r.depth = 0
	for {
		h, err := r.peekHeader()
		if err != nil {
			return err
		}
		size := int64(h.size) + max(h.length, 0)
		if size > int64(r.MaxSize-len(r.buf)) {
			return errTooLarge
		}
		var whole bool
		r.buf, whole = r.take(r.buf, int(size))
		if !whole {
			return errShort
		}
		r.depth += h.nesting()
		if r.depth <= 0 {
			return nil
		}
	}
}

// skipValue consumes the rest of a value that was too large for takeValue.
func (r *recordReader) skipValue() {
	for !r.stopped {
		h, err := r.peekHeader()
		if err != nil {
			r.resync()
			return
		}
		r.skip(int64(h.size) + max(h.length, 0))
		r.depth += h.nesting()
		if r.depth <= 0 {
			return
		}
	}
}

// looksValid reports whether the value ahead, whose header is h, looks like a valid record.
// It checks that the first members fit within the value.
func (r *recordReader) looksValid(h header) bool {
	const enoughMembers, enoughBytes = 32, 16 << 10
	if !h.isConstructed {
		return !r.hasValidRecord // a file of structures has no primitive records
	}
	if h.length == indefinite {
		return true
	}
	end := h.total()
	window := r.peek(int(min(end, enoughBytes)))
	next := int64(h.size)
	for range enoughMembers {
		if next >= int64(len(window)) {
			break
		}
		member, err := parseHeader(window[next:])
		if errors.Is(err, errShort) {
			return int64(len(window)) < end
		}
		if err != nil || member.isEnd {
			return false
		}
		if member.length == indefinite {
			break
		}
		next += int64(member.size) + member.length
	}
	return next <= end
}

// leadsToRecord reports whether the value ahead is followed by the end of the
// input, filler, or the likely start of a record.
func (r *recordReader) leadsToRecord(h header) bool {
	end := h.total()
	if end >= windowSize/2 {
		return false
	}
	b := r.peek(int(end) + 1)
	return int64(len(b)) == end || int64(len(b)) > end && (isFiller(b[end]) || r.starts[b[end]])
}

// resync skips to the next valid record whose first octet is that of an earlier record.
// It reports whether it found one.
func (r *recordReader) resync() bool {
	for r.hasValidRecord {
		skipped := r.skip(1)
		if !skipped {
			break
		}
		if r.isAtRecord() {
			return true
		}
	}
	r.ended = true
	return false
}

// isAtRecord reports whether a record like the earlier ones seems to begin here.
func (r *recordReader) isAtRecord() bool {
	b := r.peek(1)
	if len(b) == 0 || !r.starts[b[0]] {
		return false
	}
	h, err := r.peekHeader()
	if err != nil || h.length == 0 || !r.looksValid(h) {
		return false
	}
	return h.length == indefinite || r.leadsToRecord(h)
}
