package binary

import "github.com/busyhour/busyhour/internal/h248"

// A slab allocates values of one type, and hands out the same memory again for each message. Its
// methods take the encoder's epoch, which tells them when a new message has begun.
type slab[T any] struct {
	items []T
	used  int  // how many items the current message has taken
	epoch uint // of the last use; comparing it saves resetting every slab for each message
}

// take returns n zero items, or nil if n is 0. The caller must not append to the result.
func (s *slab[T]) take(epoch uint, n int) []T {
	if n == 0 {
		return nil
	}
	return s.takeNonEmpty(epoch, n)
}

// takeNonEmpty is take for an n above 0. It is separate so that the test for 0 can be inlined.
func (s *slab[T]) takeNonEmpty(epoch uint, n int) []T {
	end := s.reserve(epoch, n)
	items := s.items[end-n : end]
	// For a few items this loop is faster than clear, which calls the runtime.
	// A range loop would be compiled to that same call.
	var zero T
	for i := 0; i < len(items); i++ {
		items[i] = zero
	}
	return items
}

// reserve makes sure that there are n more items, marks them as used, and returns the
// index after the last of them.
func (s *slab[T]) reserve(epoch uint, n int) int {
	if s.epoch != epoch {
		s.epoch = epoch
		s.used = 0
	}
	s.used += n
	if s.used > len(s.items) {
		// There is no need to copy. Items that were handed out stay in the old array.
		s.items = make([]T, 2*s.used)
	}
	return s.used
}

// put returns a pointer to a copy of v.
func (s *slab[T]) put(epoch uint, v T) *T {
	end := s.reserve(epoch, 1)
	item := &s.items[end-1]
	*item = v
	return item
}

// zero returns a pointer to a zero item.
func (s *slab[T]) zero(epoch uint) *T {
	var zero T
	return s.put(epoch, zero)
}

// slabs holds a slab for each common type. The encoder allocates rare types on the heap.
type slabs struct {
	body h248.Body_Transactions // a message has only one, so it needs no slab

	// Transactions and actions.
	transactions   slab[h248.Transaction]
	requests       slab[h248.Transaction_Request]
	replies        slab[h248.Transaction_Reply]
	results        slab[h248.Result_Actions]
	pendings       slab[h248.Transaction_Pending]
	segments       slab[h248.Transaction_Segment]
	acks           slab[h248.Transaction_Ack]
	ackRanges      slab[h248.AckRange]
	actionRequests slab[h248.ActionRequest]
	actionReplies  slab[h248.ActionReply]
	contexts       slab[h248.ContextProperties]
	topologies     slab[h248.Topology]
	errors         slab[h248.Error]

	// Addresses.
	ip4s      slab[h248.MID_IP4]
	domains   slab[h248.MID_Domain]
	devices   slab[h248.MID_Device]
	addresses slab[h248.Address]
	ports     slab[h248.Address_Port]

	// Commands.
	commandRequests      slab[h248.CommandRequest]
	commandReplies       slab[h248.CommandReply]
	changes              slab[h248.Change]
	changeReplies        slab[h248.ChangeReply]
	subtracts            slab[h248.Command_Subtract]
	notifies             slab[h248.Command_Notify]
	notifyReplies        slab[h248.CommandReply_Notify]
	auditRequests        slab[h248.AuditRequest]
	auditReplies         slab[h248.AuditReply]
	auditResults         slab[h248.AuditReply_One]
	serviceChanges       slab[h248.Command_ServiceChange]
	serviceChangeReplies slab[h248.CommandReply_ServiceChange]
	serviceResults       slab[h248.ServiceResult_Services]
	profiles             slab[h248.Profile]
	terminationLists     slab[h248.Termination]
	wildcards            slab[h248.Wildcard]
	sentLists            slab[h248.Sent]
	returnedLists        slab[h248.Returned]

	// Media, statistics and parameters.
	mediaDescriptors   slab[h248.Media]
	states             slab[h248.TerminationState]
	streamChoices      slab[h248.Streams]
	streamLists        slab[h248.Streams_Many]
	numberedStreams    slab[h248.NumberedStream]
	controls           slab[h248.LocalControl]
	sdps               slab[h248.SDP]
	sessions           slab[h248.Properties]
	returnedStatistics slab[h248.Returned_Statistics]
	statisticLists     slab[h248.Statistic]
	propertyLists      slab[h248.Property]
	parameterLists     slab[h248.Parameter]
	valueLists         slab[[]byte]

	// Events, digit maps and signals.
	eventDescriptors  slab[h248.Events]
	eventLists        slab[h248.Event]
	reactions         slab[h248.Reaction]
	embeds            slab[h248.EmbeddedEvents]
	embeddedLists     slab[h248.EmbeddedEvent]
	embeddedReactions slab[h248.EmbeddedReaction]
	notifyBehaviours  slab[h248.NotifyBehaviour]
	regulatedNotifies slab[h248.NotifyBehaviour_Regulated]
	observedLists     slab[h248.ObservedEvent]
	timestamps        slab[h248.Timestamp]
	digitMaps         slab[h248.DigitMap]
	digitMapValues    slab[h248.DigitMapValue]
	digitMapNames     slab[h248.EventDigitMap_Name]
	eventDigitMaps    slab[h248.EventDigitMap]
	sentSignals       slab[h248.Sent_Signals]
	playedLists       slab[h248.Played]
	signalLists       slab[h248.Signal]

	// Audits.
	audits             slab[h248.Audit]
	parts              slab[h248.Part]
	contextAudits      slab[h248.ContextAudit]
	mediaAudits        slab[h248.Part_Media]
	stateAudits        slab[h248.StateAudit]
	streamAuditChoices slab[h248.StreamAudits]
	streamAudits       slab[h248.StreamAudits_One]
	controlAudits      slab[h248.ControlAudit]
	propertyAuditLists slab[h248.PropertyAudit]
}
