package erldist

import (
	"strconv"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// descriptors reads the descriptors of a command. It does not check that they suit the verb; an
// encoder does that.
func (r *reader) descriptors(at slot) megaco.Descriptors {
	n := r.list(at)
	list := r.memory.Descriptors(initialCapacity(n))[:0]
	for range n {
		*kit.Extend(&r.memory, &list, 2) = r.descriptor()
	}
	r.endList(at)
	return list
}

// descriptor reads any descriptor of a request or a reply.
func (r *reader) descriptor() megaco.Descriptor {
	alt := r.choice()
	switch alt.name {
	case "mediaDescriptor":
		return r.media()
	case "modemDescriptor":
		return r.modem()
	case "muxDescriptor":
		return r.mux()
	case "eventsDescriptor":
		return r.events()
	case "eventBufferDescriptor":
		return r.eventBuffer()
	case "observedEventsDescriptor":
		return r.observedEvents()
	case "signalsDescriptor":
		return r.signals()
	case "digitMapDescriptor":
		return r.digitMap()
	case "auditDescriptor", "emptyDescriptors": // the same record, in a request and in a reply
		return r.audit()
	case "statisticsDescriptor":
		return r.statistics(alt.content)
	case "packagesDescriptor":
		return r.packages()
	case "errorDescriptor":
		return r.error()
	}
	r.expected(alt.offset, "a descriptor")
	return nil
}

func (r *reader) mux() *megaco.Mux {
	f := r.record(recMuxDescriptor)
	d := kit.New[megaco.Mux](&r.memory)
	d.Type = readEnumOrExtension(r, muxAtoms, kit.MuxTypes)
	d.Terminations = r.terminationList()
	r.expectAbsent(f.field[2]) // non-standard data
	return d
}

func (r *reader) modem() *megaco.Modem {
	f := r.record(recModemDescriptor)
	d := kit.New[megaco.Modem](&r.memory)
	n := r.list(copied)
	for range n {
		kit.Append(&r.memory, &d.Types, 2, readEnumOrExtension(r, modemAtoms, kit.ModemTypes))
	}
	r.endList(copied)
	d.Properties = r.parameters(recPropertyParm)
	r.expectAbsent(f.field[2]) // non-standard data
	return d
}

func (r *reader) packages() *megaco.Packages {
	d := kit.New[megaco.Packages](&r.memory)
	n := r.list(copied)
	for range n {
		*kit.Extend(&r.memory, &d.Packages, initialCapacity(n)) = r.nameAndVersion(recPackagesItem)
	}
	r.endList(copied)
	return d
}

// nameAndVersion reads the record s, which has a name and a version: a package, or a profile.
func (r *reader) nameAndVersion(s *symbol) megaco.Package {
	f := r.record(s)
	if f.field[0] == constant {
		return megaco.Package{Name: f.constants[0], Version: uint16(f.number(1))}
	}
	name := r.name()
	return megaco.Package{Name: name, Version: r.uint16()}
}

// statistics reads a list of StatisticsParameter. A statistic may have no value.
func (r *reader) statistics(at slot) *megaco.Statistics {
	d := kit.New[megaco.Statistics](&r.memory)
	n := r.list(at)
	d.Statistics = r.memory.Parameters(initialCapacity(n))[:0]
	for range n {
		s := kit.Extend(&r.memory, &d.Statistics, 1)
		f := r.record(recStatisticsParameter)
		s.Name = r.name()
		if r.present(f.field[1]) {
			s.Values = r.valueList(f.field[1])
		}
	}
	r.endList(at)
	return d
}

// media reads a MediaDescriptor. The result is allocated together with its streams, so their number is read first.
func (r *reader) media() *megaco.Media {
	f := r.record(recMediaDescriptor)
	var state *megaco.TerminationState
	if r.present(f.field[0]) {
		state = r.terminationState()
	}
	streams := r.streams(f.field[1])
	d, list := kit.NewWithList[megaco.Media, megaco.Stream](&r.memory, initialCapacity(streams.count))
	d.State = state
	d.Streams = list[:0]
	for range streams.count {
		s := kit.Extend(&r.memory, &d.Streams, 1)
		s.ID = r.streamID(streams, recStreamDescriptor)
		r.stream(s)
	}
	r.endStreams(streams)
	return d
}

func (r *reader) terminationState() *megaco.TerminationState {
	f := r.record(recTerminationStateDescriptor)
	s := kit.New[megaco.TerminationState](&r.memory)
	s.Properties = r.parameters(recPropertyParm)
	s.Buffer = readEnum(r, f.field[1], bufferAtoms, kit.Bufferings)
	s.Service = readEnum(r, f.field[2], stateAtoms, kit.ServiceStates)
	return s
}

// A streamList describes the streams of a Media descriptor or of its audit. There are none, or one
// without an ID, or a list of streams with IDs.
type streamList struct {
	count   int
	withIDs bool
}

// streams consumes the head of the streams of a Media descriptor or of its audit. For each stream the
// caller then calls streamID and reads the parameters. At the end it calls endStreams.
func (r *reader) streams(at slot) streamList {
	if !r.present(at) {
		return streamList{}
	}
	alt := r.choice()
	switch alt.name {
	case "oneStream":
		return streamList{count: 1}
	case "multiStream":
		return streamList{count: r.list(copied), withIDs: true}
	}
	r.expected(alt.offset, "oneStream or multiStream")
	return streamList{}
}

// streamID consumes the head of the record s and the stream ID in it, if the streams have IDs.
func (r *reader) streamID(list streamList, s *symbol) megaco.Opt[uint16] {
	if !list.withIDs {
		return megaco.Opt[uint16]{}
	}
	r.record(s)
	return megaco.Some(r.uint16())
}

// endStreams consumes the end of what streams began.
func (r *reader) endStreams(list streamList) {
	if list.withIDs {
		r.endList(copied)
	}
}

// stream reads a StreamParms.
func (r *reader) stream(s *megaco.Stream) {
	f := r.record(recStreamParms)
	if r.present(f.field[0]) {
		s.Control = r.localControl()
	}
	if r.present(f.field[1]) {
		s.Local = r.sdp()
	}
	if r.present(f.field[2]) {
		s.Remote = r.sdp()
	}
	if r.present(f.field[3]) {
		s.Statistics = r.statistics(f.field[3])
	}
}

func (r *reader) localControl() *megaco.LocalControl {
	f := r.record(recLocalControlDescriptor)
	c := kit.New[megaco.LocalControl](&r.memory)
	c.Mode = readEnum(r, f.field[0], modeAtoms, kit.Modes)
	c.ReserveValue = r.optionalBool(f.field[1])
	c.ReserveGroup = r.optionalBool(f.field[2])
	c.Properties = r.parameters(recPropertyParm)
	return c
}

// sdp reads a LocalRemoteDescriptor.
func (r *reader) sdp() *megaco.SDP {
	f := r.record(recLocalRemoteDescriptor)
	return r.sessions(f.field[0])
}

// sessions reads a list of session descriptions, each of which is a list of lines.
func (r *reader) sessions(at slot) *megaco.SDP {
	n := r.list(at)
	sdp, list := kit.NewWithList[megaco.SDP, megaco.Session](&r.memory, initialCapacity(n))
	sdp.Sessions = list[:0]
	for range n {
		session := kit.Extend(&r.memory, &sdp.Sessions, 1)
		lines := r.list(at.items())
		for range lines {
			r.line(kit.Extend(&r.memory, session, initialCapacity(lines)))
		}
		r.endList(at.items())
	}
	r.endList(at)
	return sdp
}

// services reads a ServiceChangeParm, the parameters of a request.
func (r *reader) services() *megaco.Services {
	f := r.record(recServiceChangeParm)
	s := kit.New[megaco.Services](&r.memory)
	s.Method = readEnumOrExtension(r, methodAtoms, kit.Methods)
	s.Address = r.optionalAddress(f.field[1])
	readOptional(r, f.field[2], &s.Version)
	s.Profile = r.profile(f.field[3])
	s.Reason = r.reason()
	readOptional(r, f.field[5], &s.Delay)
	s.Controller = r.optionalAddress(f.field[6])
	s.Time = r.timestamp(f.field[7])
	r.expectAbsent(f.field[8]) // non-standard data
	if r.present(f.field[9]) {
		s.Info = r.audit()
	}
	s.Incomplete = r.null(f.field[10])
	return s
}

// reason reads the reason of a ServiceChange, which is a list of at most one string.
func (r *reader) reason() (reason string) {
	offset := r.pos
	n := r.list(copied)
	if n > 1 {
		r.expected(offset, "a list of one string, the reason")
	}
	if n == 1 {
		reason = r.string()
	}
	r.endList(copied)
	return reason
}

// servicesReply reads a ServiceChangeResParm, the parameters of a reply.
func (r *reader) servicesReply() *megaco.Services {
	f := r.record(recServiceChangeResParm)
	s := kit.New[megaco.Services](&r.memory)
	s.Controller = r.optionalAddress(f.field[0])
	s.Address = r.optionalAddress(f.field[1])
	readOptional(r, f.field[2], &s.Version)
	s.Profile = r.profile(f.field[3])
	s.Time = r.timestamp(f.field[4])
	return s
}

// profile reads an optional ServiceChangeProfile, and returns it as name/version.
func (r *reader) profile(at slot) string {
	if !r.present(at) {
		return ""
	}
	p := r.nameAndVersion(recServiceChangeProfile)
	return r.memory.Join(p.Name, "/", strconv.Itoa(int(p.Version)))
}
