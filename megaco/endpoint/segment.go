package endpoint

import (
	"errors"
	"fmt"
	"math"

	"github.com/busyhour/busyhour/megaco"
)

// maxReplySize bounds the messages of one segmented reply that is received, in bytes.
const maxReplySize = 16 << 20

// segment encodes a reply as several messages, which only version 3 can.
func (e *Endpoint) segment(version int, reply *megaco.Reply) ([][]byte, error) {
	if version < 3 {
		return nil, fmt.Errorf("it is larger than MaxMessageSize, and version %d has no segments", version)
	}
	var segments [][]byte
	// The parts are a stack, with the next on top. One that does not fit is halved.
	parts := [][]megaco.Action{reply.Actions}
	for len(parts) > 0 {
		if len(segments) == math.MaxUint16 {
			return nil, errors.New("it needs more segments than can be numbered")
		}
		part := parts[len(parts)-1]
		parts = parts[:len(parts)-1]
		message, err := e.encode(version, &megaco.Reply{
			ID: reply.ID, AckRequired: reply.AckRequired, Actions: part,
			Segment: megaco.Some(uint16(len(segments) + 1)), LastSegment: len(parts) == 0,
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

// halve splits several actions, or else the commands of the only one.
func halve(actions []megaco.Action) (front, back []megaco.Action) {
	if len(actions) > 1 {
		return actions[:len(actions)/2], actions[len(actions)/2:]
	}
	a := actions[0]
	middle := len(a.Commands) / 2
	return []megaco.Action{{Context: a.Context, Properties: a.Properties, Commands: a.Commands[:middle]}},
		[]megaco.Action{{Context: a.Context, Commands: a.Commands[middle:], Error: a.Error}}
}

// A reassembly collects the segments of a reply, which are numbered from 1 and come in any order.
type reassembly struct {
	segments map[int]*megaco.Reply
	last     int // 0 until the last has come
	highest  int
	size     int
}

func newReassembly() *reassembly { return &reassembly{segments: map[int]*megaco.Reply{}} }

// add takes a segment that came in a message of that size.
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

func (r *reassembly) complete() bool { return len(r.segments) == r.last }

func (r *reassembly) firstMissing() int {
	number := 1
	for r.segments[number] != nil {
		number++
	}
	return number
}

// join returns the whole reply. Nothing marks an action that was split, so the actions of one
// context on both sides of a cut become one, as long as there are more than were requested.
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
			before, after := &whole.Actions[len(whole.Actions)-1], &actions[0]
			if before.Context == after.Context && before.Error == nil && after.Properties == nil {
				before.Commands, before.Error = append(before.Commands, after.Commands...), after.Error
				actions = actions[1:]
				surplus--
			}
		}
		whole.Actions = append(whole.Actions, actions...)
	}
	return whole
}
