package endpoint

import (
	"errors"
	"fmt"
	"math"

	"github.com/busyhour/busyhour/megaco"
)

// maxReplySize bounds the total bytes of the segments of one reply that is received.
const maxReplySize = 16 << 20

// segment encodes a reply as several messages. Only version 3 has segments.
func (e *Endpoint) segment(version int, reply *megaco.Reply) ([][]byte, error) {
	if version < 3 {
		return nil, fmt.Errorf("it is larger than MaxMessageSize, and version %d has no segments", version)
	}

	// parts is a stack of what is still to be encoded, with the next part on top.
	// A part that does not fit in one message is replaced by its two halves.
	var segments [][]byte
	parts := [][]megaco.Action{reply.Actions}
	for len(parts) > 0 {
		if len(segments) == math.MaxUint16 {
			return nil, errors.New("it needs more segments than can be numbered")
		}
		part := parts[len(parts)-1]
		parts = parts[:len(parts)-1]
		message, err := e.encode(version, &megaco.Reply{
			ID:          reply.ID,
			AckRequired: reply.AckRequired,
			Actions:     part,
			Segment:     megaco.Some(uint16(len(segments) + 1)),
			LastSegment: len(parts) == 0,
		})
		if err != nil {
			return nil, err
		}
		if len(message) <= e.config.MaxMessageSize {
			segments = append(segments, message)
			continue
		}

		if len(part) == 1 && len(part[0].Commands) <= 1 {
			return nil, fmt.Errorf("one command takes %d bytes, and MaxMessageSize is %d", len(message), e.config.MaxMessageSize)
		}
		front, back := halve(part)
		parts = append(parts, back, front)
	}
	return segments, nil
}

// halve splits a list of actions in two. If there is only one action, it splits the commands of that.
func halve(actions []megaco.Action) (front, back []megaco.Action) {
	if len(actions) > 1 {
		return actions[:len(actions)/2], actions[len(actions)/2:]
	}
	a := actions[0]
	middle := len(a.Commands) / 2
	front = []megaco.Action{{Context: a.Context, Properties: a.Properties, Commands: a.Commands[:middle]}}
	back = []megaco.Action{{Context: a.Context, Commands: a.Commands[middle:], Error: a.Error}}
	return front, back
}

// A reassembly collects the segments of a reply. They are numbered from 1, and may come in any order.
type reassembly struct {
	segments map[int]*megaco.Reply
	last     int // the number of the segment marked as last; 0 until that has come
	highest  int // the highest number that has come
	size     int // the bytes of all their messages
}

func newReassembly() *reassembly { return &reassembly{segments: map[int]*megaco.Reply{}} }

// add stores a segment that came in a message of size bytes. It ignores a duplicate, and returns an
// error if the segments can never make a valid reply.
func (r *reassembly) add(segment *megaco.Reply, size int) error {
	number := int(segment.Segment.V)
	if r.segments[number] != nil {
		return nil
	}
	r.segments[number] = segment
	r.size += size
	r.highest = max(r.highest, number)
	if segment.LastSegment && (r.last == 0 || number < r.last) {
		r.last = number
	}

	switch {
	case number == 0:
		return errors.New("the reply has a segment 0")
	case r.last != 0 && r.highest > r.last:
		return fmt.Errorf("the reply ends with segment %d, but has a segment %d", r.last, r.highest)
	case r.size > maxReplySize:
		return fmt.Errorf("%w: the segments of the reply have more than %d bytes", megaco.ErrLimit, maxReplySize)
	}
	return nil
}

// complete reports whether the last segment has come, and all before it.
func (r *reassembly) complete() bool { return len(r.segments) == r.last }

// firstMissing returns the lowest number of a segment that has not come.
func (r *reassembly) firstMissing() int {
	number := 1
	for r.segments[number] != nil {
		number++
	}
	return number
}

// join returns the whole reply. requested is the number of actions in the request.
//
// Nothing marks an action that was split across two segments. So if one segment ends and the next
// begins with the same context, join merges the two actions. It does so only while the reply has more
// actions than the request.
func (r *reassembly) join(requested int) *megaco.Reply {
	surplus := -requested
	for _, segment := range r.segments {
		surplus += len(segment.Actions)
	}

	whole := &megaco.Reply{ID: r.segments[1].ID}
	for number := 1; number <= r.last; number++ {
		segment := r.segments[number]
		whole.AckRequired = whole.AckRequired || segment.AckRequired
		if whole.Error == nil {
			whole.Error = segment.Error
		}
		actions := segment.Actions
		if surplus > 0 && len(whole.Actions) > 0 && len(actions) > 0 {
			before := &whole.Actions[len(whole.Actions)-1]
			after := &actions[0]
			if before.Context == after.Context && before.Error == nil && after.Properties == nil {
				before.Commands = append(before.Commands, after.Commands...)
				before.Error = after.Error
				actions = actions[1:]
				surplus--
			}
		}
		whole.Actions = append(whole.Actions, actions...)
	}
	return whole
}
