package binary

import "github.com/busyhour/busyhour/internal/h248"

// A slab hands out the same memory again for each message.
type slab[T any] struct {
	items []T
	used  int
	round uint // of the last use, so that a new message need not visit every slab
}

// take returns n zero items, or nil for none.
func (s *slab[T]) take(round uint, n int) []T {
	if n == 0 {
		return nil
	}
	if s.round != round {
		s.round, s.used = round, 0
	}
	if s.used += n; s.used > len(s.items) {
		s.items = make([]T, 2*s.used)
	}
	items := s.items[s.used-n : s.used : s.used]
	clear(items)
	return items
}

func (s *slab[T]) one(round uint) *T { return &s.take(round, 1)[0] }

type slabs struct {
	body h248.Body_Transactions

	transactions     slab[h248.Transaction]
	requests         slab[h248.Transaction_Request]
	replies          slab[h248.Transaction_Reply]
	results          slab[h248.Result_Actions]
	ip4s             slab[h248.MID_IP4]
	actionRequests   slab[h248.ActionRequest]
	actionReplies    slab[h248.ActionReply]
	contexts         slab[h248.ContextProperties]
	contextAudits    slab[h248.ContextAudit]
	topologies       slab[h248.Topology]
	commandRequests  slab[h248.CommandRequest]
	commandReplies   slab[h248.CommandReply]
	changes          slab[h248.Change]
	changeReplies    slab[h248.ChangeReply]
	notifies         slab[h248.Command_Notify]
	auditRequests    slab[h248.AuditRequest]
	audits           slab[h248.Audit]
	terminationLists slab[h248.Termination]
	wildcards        slab[h248.Wildcard]
	sents            slab[h248.Sent]
	returneds        slab[h248.Returned]
	medias           slab[h248.Media]
	streamChoices    slab[h248.Streams]
	streamLists      slab[h248.Streams_Many]
	numberedStreams  slab[h248.NumberedStream]
	controls         slab[h248.LocalControl]
	sdps             slab[h248.SDP]
	sessions         slab[h248.Properties]
	propertyLists    slab[h248.Property]
	parameterLists   slab[h248.Parameter]
	statisticLists   slab[h248.Statistic]
	eventDescriptors slab[h248.Events]
	eventLists       slab[h248.Event]
	reactions        slab[h248.Reaction]
	observedLists    slab[h248.ObservedEvent]
	timestamps       slab[h248.Timestamp]
	playedLists      slab[h248.Played]
	signalLists      slab[h248.Signal]
	valueLists       slab[[]byte]
}
