package erldist

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// descriptors takes the alternative that an Audit is in this place.
func (w *writer) descriptors(at slot, list megaco.Descriptors, audit *symbol) {
	w.list(at, len(list))
	for _, d := range list {
		w.descriptor(at.items(), d, audit)
	}
	w.end(at)
}

func (w *writer) descriptor(at slot, d megaco.Descriptor, audit *symbol) {
	switch d := d.(type) {
	case *megaco.Media:
		w.media(at, d)
	case *megaco.Modem:
		w.modem(at, d)
	case *megaco.Mux:
		f := w.recordIn(at, altMuxDescriptor, recMuxDescriptor, missing(2, true))
		enumOrExtension(w, f.at[0], muxAtoms, kit.MuxTypes, d.Type)
		w.terminations(f.at[1], d.Terminations)
		w.nonStandard(f.at[2], d.NonStandard)
	case *megaco.Events:
		w.events(at, altEventsDescriptor, d)
	case *megaco.EventBuffer:
		w.occurrences(w.choice(at, altEventBufferDescriptor), d.Events, false)
	case *megaco.ObservedEvents:
		w.observedEvents(w.choice(at, altObservedEventsDescriptor), d)
	case *megaco.Signals:
		w.signals(w.choice(at, altSignalsDescriptor), d)
	case *megaco.DigitMap:
		w.digitMap(at, d)
	case *megaco.Audit:
		w.audit(w.choice(at, audit), d)
	case *megaco.Statistics:
		list := w.record(at, altStatisticsDescriptor, single(0, len(d.Statistics))).at[0]
		w.statistics(list, d)
	case *megaco.Packages:
		w.packages(w.choice(at, altPackagesDescriptor), d.Packages)
	case *megaco.Error:
		w.error(at, altErrorDescriptor, d)
	}
}

func (w *writer) modem(at slot, d *megaco.Modem) {
	f := w.recordIn(at, altModemDescriptor, recModemDescriptor, missing(2, true))
	w.list(f.at[0], len(d.Types))
	for _, t := range d.Types {
		enumOrExtension(w, f.at[0].items(), modemAtoms, kit.ModemTypes, t)
	}
	w.end(f.at[0])
	w.parameters(f.at[1], recPropertyParm, d.Properties)
	w.nonStandard(f.at[2], d.NonStandard)
}

func (w *writer) packages(at slot, list []megaco.Package) {
	w.list(at, len(list))
	for _, p := range list {
		f := w.named(at.items(), recPackagesItem, 0, kit.Lower(p.Name), strconv.Itoa(int(p.Version)))
		if f.at[0] != constant {
			w.packageFields(p)
		}
	}
	w.end(at)
}

func (w *writer) packageFields(p megaco.Package) {
	w.word(p.Name)
	w.integer(uint32(p.Version))
}

func (w *writer) statistics(at slot, d *megaco.Statistics) {
	w.list(at, len(d.Statistics))
	for i := range d.Statistics {
		s := &d.Statistics[i]
		f := w.record(at.items(), recStatisticsParameter, missing(1, len(s.Values) == 0))
		w.word(s.Name)
		if w.present(f.at[1], len(s.Values) > 0) {
			w.values(f.at[1], s.Values)
		}
	}
	w.end(at)
}

func (w *writer) media(at slot, d *megaco.Media) {
	f := w.recordIn(at, altMediaDescriptor, recMediaDescriptor, 0)
	if w.present(f.at[0], d.State != nil) {
		state := w.record(f.at[0], recTerminationStateDescriptor, 0)
		w.parameters(state.at[0], recPropertyParm, d.State.Properties)
		enum(w, state.at[1], bufferAtoms, kit.Bufferings, d.State.Buffer)
		enum(w, state.at[2], stateAtoms, kit.ServiceStates, d.State.Service)
	}
	if !w.present(f.at[1], len(d.Streams) > 0) {
		return
	}
	if len(d.Streams) == 1 && !d.Streams[0].ID.OK {
		w.stream(w.choice(f.at[1], altOneStream), &d.Streams[0])
		return
	}
	list := w.choice(f.at[1], altMultiStream)
	w.list(list, len(d.Streams))
	for i := range d.Streams {
		w.stream(w.streamID(list.items(), recStreamDescriptor, d.Streams[i].ID), &d.Streams[i])
	}
	w.end(list)
}

// streamID begins one stream of several, and returns the slot of its parameters.
func (w *writer) streamID(at slot, s *symbol, id megaco.Opt[uint16]) slot {
	f := w.record(at, s, 0)
	w.integer(uint32(kit.Numbered(id)))
	return f.at[1]
}

func (w *writer) stream(at slot, s *megaco.Stream) {
	f := w.record(at, recStreamParms, missing(1, s.Local == nil)|missing(2, s.Remote == nil)|missing(3, s.Statistics == nil))
	if w.present(f.at[0], s.Control != nil) {
		control := w.record(f.at[0], recLocalControlDescriptor, 0)
		enum(w, control.at[0], modeAtoms, kit.Modes, s.Control.Mode)
		w.boolean(control.at[1], s.Control.ReserveValue)
		w.boolean(control.at[2], s.Control.ReserveGroup)
		w.parameters(control.at[3], recPropertyParm, s.Control.Properties)
	}
	w.sdp(f.at[1], s.Local)
	w.sdp(f.at[2], s.Remote)
	w.since(3, s.Statistics != nil, "the statistics of a stream")
	if w.present(f.at[3], s.Statistics != nil) {
		w.statistics(f.at[3], s.Statistics)
	}
}

func (w *writer) sdp(at slot, sdp *megaco.SDP) {
	if !w.present(at, sdp != nil) {
		return
	}
	var is shape
	if len(sdp.Sessions) == 1 {
		is = single(0, 1) | single(1, len(sdp.Sessions[0]))
	}
	sessions := w.record(at, recLocalRemoteDescriptor, is).at[0]
	lines := sessions.items()
	w.list(sessions, len(sdp.Sessions))
	for _, session := range sdp.Sessions {
		w.list(lines, len(session))
		for _, line := range session {
			w.line(lines.items(), line)
		}
		w.end(lines)
	}
	w.end(sessions)
}

func (w *writer) services(at slot, s *megaco.Services) {
	switch {
	case len(s.Extensions) > 0:
		noTerm("the extension " + s.Extensions[0].Name)
	case s.Method == "":
		kit.Abortf("a ServiceChange request needs a method")
	}
	f := w.record(at, recServiceChangeParm, missing(7, s.Time == "")|missing(8, true)|missing(9, s.Info == nil)|missing(10, !s.Incomplete))
	enumOrExtension(w, f.at[0], methodAtoms, kit.Methods, s.Method)
	w.address(f.at[1], s.Address, true)
	optional(w, f.at[2], s.Version)
	w.profile(f.at[3], s.Profile)
	if s.Reason != "" {
		w.list(f.at[4], 1)
		w.string(s.Reason)
	}
	w.end(f.at[4])
	optional(w, f.at[5], s.Delay)
	w.address(f.at[6], s.Controller, false)
	w.timestamp(f.at[7], s.Time)
	w.nonStandard(f.at[8], s.NonStandard)
	w.since(2, s.Info != nil, "audit items in a ServiceChange")
	w.audit(f.at[9], s.Info)
	w.since(3, s.Incomplete, "ServiceChangeInc")
	w.null(f.at[10], s.Incomplete)
}

func (w *writer) servicesReply(at slot, s *megaco.Services) {
	if s == nil {
		s = &megaco.Services{}
	}
	f := w.recordIn(at, altServiceChangeResParms, recServiceChangeResParm, 0)
	w.address(f.at[0], s.Controller, false)
	w.address(f.at[1], s.Address, true)
	optional(w, f.at[2], s.Version)
	w.profile(f.at[3], s.Profile)
	w.timestamp(f.at[4], s.Time)
}

func (w *writer) profile(at slot, profile string) {
	if !w.present(at, profile != "") {
		return
	}
	name, digits, _ := strings.Cut(profile, "/")
	version, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		noTerm(fmt.Sprintf("the profile %q, which is not name/version,", profile))
	}
	w.record(at, recServiceChangeProfile, 0)
	w.packageFields(megaco.Package{Name: name, Version: uint16(version)})
}
