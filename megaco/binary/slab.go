package binary

import "github.com/busyhour/busyhour/internal/h248"

// A slab hands out the same memory again for each message.
type slab[T any] struct {
	items []T
	used  int
	round uint // of the last use, so that a new message need not visit every slab
}

// take returns n zero items, or nil for none. The caller must not append to them.
func (s *slab[T]) take(round uint, n int) []T {
	if n == 0 {
		return nil
	}
	return s.takeSome(round, n)
}

func (s *slab[T]) takeSome(round uint, n int) []T {
	end := s.advance(round, n)
	items := s.items[end-n : end]
	// For so few items, this is cheaper than the call that clear makes.
	var zero T
	for i := 0; i < len(items); i++ {
		items[i] = zero
	}
	return items
}

// advance uses n more items, and returns where they end.
func (s *slab[T]) advance(round uint, n int) int {
	if s.round != round {
		s.round = round
		s.used = 0
	}
	s.used += n
	if s.used > len(s.items) {
		s.items = make([]T, 2*s.used)
	}
	return s.used
}

// put returns a pointer to a copy of v.
func (s *slab[T]) put(round uint, v T) *T {
	end := s.advance(round, 1)
	item := &s.items[end-1]
	*item = v
	return item
}

// one returns a zero item.
func (s *slab[T]) one(round uint) *T {
	var zero T
	return s.put(round, zero)
}

// slabs has one for each type that is not rare.
type slabs struct {
	body h248.Body_Transactions

	transactions         slab[h248.Transaction]
	requests             slab[h248.Transaction_Request]
	replies              slab[h248.Transaction_Reply]
	results              slab[h248.Result_Actions]
	ip4s                 slab[h248.MID_IP4]
	actionRequests       slab[h248.ActionRequest]
	actionReplies        slab[h248.ActionReply]
	contexts             slab[h248.ContextProperties]
	contextAudits        slab[h248.ContextAudit]
	topologies           slab[h248.Topology]
	commandRequests      slab[h248.CommandRequest]
	commandReplies       slab[h248.CommandReply]
	changes              slab[h248.Change]
	changeReplies        slab[h248.ChangeReply]
	notifies             slab[h248.Command_Notify]
	auditRequests        slab[h248.AuditRequest]
	audits               slab[h248.Audit]
	terminationLists     slab[h248.Termination]
	wildcards            slab[h248.Wildcard]
	sents                slab[h248.Sent]
	returneds            slab[h248.Returned]
	medias               slab[h248.Media]
	streamChoices        slab[h248.Streams]
	streamLists          slab[h248.Streams_Many]
	numberedStreams      slab[h248.NumberedStream]
	controls             slab[h248.LocalControl]
	sdps                 slab[h248.SDP]
	sessions             slab[h248.Properties]
	propertyLists        slab[h248.Property]
	parameterLists       slab[h248.Parameter]
	statisticLists       slab[h248.Statistic]
	eventDescriptors     slab[h248.Events]
	eventLists           slab[h248.Event]
	reactions            slab[h248.Reaction]
	observedLists        slab[h248.ObservedEvent]
	timestamps           slab[h248.Timestamp]
	playedLists          slab[h248.Played]
	signalLists          slab[h248.Signal]
	valueLists           slab[[]byte]
	errors               slab[h248.Error]
	domains              slab[h248.MID_Domain]
	pendings             slab[h248.Transaction_Pending]
	segments             slab[h248.Transaction_Segment]
	subtracts            slab[h248.Command_Subtract]
	serviceChanges       slab[h248.Command_ServiceChange]
	notifyReplies        slab[h248.CommandReply_Notify]
	serviceChangeReplies slab[h248.CommandReply_ServiceChange]
	auditReplies         slab[h248.AuditReply]
	auditResults         slab[h248.AuditReply_One]
	devices              slab[h248.MID_Device]
	ackRanges            slab[h248.AckRange]
	acks                 slab[h248.Transaction_Ack]
	sentSignals          slab[h248.Sent_Signals]
	serviceResults       slab[h248.ServiceResult_Services]
	ports                slab[h248.Address_Port]
	returnedStatistics   slab[h248.Returned_Statistics]
	states               slab[h248.TerminationState]
	addresses            slab[h248.Address]
	profiles             slab[h248.Profile]
	digitMaps            slab[h248.DigitMap]
	digitMapValues       slab[h248.DigitMapValue]
	eventDigitMaps       slab[h248.EventDigitMap]
	embeds               slab[h248.EmbeddedEvents]
	embeddedReactions    slab[h248.EmbeddedReaction]
	notifyBehaviours     slab[h248.NotifyBehaviour]
	digitMapNames        slab[h248.EventDigitMap_Name]
	embeddedLists        slab[h248.EmbeddedEvent]
	regulateds           slab[h248.NotifyBehaviour_Regulated]
	parts                slab[h248.Part]
	mediaAudits          slab[h248.Part_Media]
	stateAudits          slab[h248.StateAudit]
	streamAuditChoices   slab[h248.StreamAudits]
	controlAudits        slab[h248.ControlAudit]
	streamAudits         slab[h248.StreamAudits_One]
	propertyAuditLists   slab[h248.PropertyAudit]
}
