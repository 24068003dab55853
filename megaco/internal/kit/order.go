package kit

import "github.com/busyhour/busyhour/megaco"

// These list the values of each enumeration in the order in which the ASN.1 of H.248.1 numbers them.
// So the index of a value is its number in binary.
var (
	Verbs = []megaco.Verb{
		megaco.Add, megaco.Move, megaco.Modify, megaco.Subtract,
		megaco.AuditCapability, megaco.AuditValue, megaco.Notify, megaco.ServiceChange,
	}
	AuditItems = []megaco.AuditItem{
		megaco.AuditMux, megaco.AuditModem, megaco.AuditMedia, megaco.AuditEvents, megaco.AuditSignals, megaco.AuditDigitMap,
		megaco.AuditStatistics, megaco.AuditObservedEvents, megaco.AuditPackages, megaco.AuditEventBuffer,
	}
	ModemTypes = []megaco.ModemType{
		megaco.V18, megaco.V22, megaco.V22bis, megaco.V32, megaco.V32bis, megaco.V34, megaco.V90, megaco.V91, megaco.SynchISDN,
	}
	Methods = []megaco.Method{
		megaco.Failover, megaco.Forced, megaco.Graceful, megaco.Restart, megaco.Disconnected, megaco.HandOff,
	}
	Completions = []megaco.Completion{
		megaco.OnTimeOut, megaco.OnEvent, megaco.OnNewSignals, megaco.OnOtherReason, megaco.OnIteration,
	}
	Flows            = []megaco.Flow{megaco.Bothway, megaco.Isolate, megaco.Oneway, megaco.OnewayExternal, megaco.OnewayBoth}
	Modes            = []megaco.Mode{megaco.SendOnly, megaco.ReceiveOnly, megaco.SendReceive, megaco.Inactive, megaco.Loopback}
	Bufferings       = []megaco.Buffering{megaco.BufferOff, megaco.LockStep}
	ServiceStates    = []megaco.ServiceState{megaco.InTest, megaco.OutOfService, megaco.InService}
	MuxTypes         = []megaco.MuxType{megaco.H221, megaco.H223, megaco.H226, megaco.V76, megaco.Nx64K}
	SignalTypes      = []megaco.SignalType{megaco.Brief, megaco.OnOff, megaco.TimeOut}
	Directions       = []megaco.Direction{megaco.Internal, megaco.External, megaco.BothDirections}
	NotifyBehaviours = []megaco.NotifyBehaviour{megaco.NotifyImmediate, megaco.NotifyRegulated, megaco.NotifyNever}
	Logics           = []megaco.Logic{megaco.MatchAll, megaco.MatchAny}
	Comparisons      = []megaco.Relation{megaco.Greater, megaco.Less, megaco.NotEqual}
)

// ExtendedFlows is the index in Flows of the first flow that version 3 added. Binary carries such a
// flow in an extra field, and has Oneway in the original field.
const ExtendedFlows = 3

// Index returns the index of v in the enumeration all, and aborts if it is not there.
func Index[T ~string](all []T, v T) int {
	for i, item := range all {
		if item == v {
			return i
		}
	}
	AbortUnknown(all, v)
	return 0
}

// AbortUnknown aborts because v is not a value of the enumeration all.
func AbortUnknown[T ~string](all []T, v T) {
	Abortf("%T %q cannot be written in this encoding, which has %q", v, v, all)
}
