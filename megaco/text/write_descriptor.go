package text

import (
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// descriptor writes d as the next item of a command.
func (w *writer) descriptor(d megaco.Descriptor, reply bool) {
	switch d := d.(type) {
	case *megaco.Media:
		w.media(d)
	case *megaco.Modem:
		w.modem(d)
	case *megaco.Mux:
		if d.NonStandard != nil {
			abortNoTextForm("non-standard data")
		}
		w.assign(kwMux)
		enumOrExtension(w, kit.MuxTypes, d.Type)
		w.terminationsInBraces(d.Terminations)
	case *megaco.Events:
		w.events(d)
	case *megaco.EventBuffer:
		w.item(kwEventBuffer)
		if len(d.Events) > 0 {
			w.occurrences(d.Events, false)
		}
	case *megaco.ObservedEvents:
		w.assign(kwObservedEvents)
		w.requestID(d.RequestID)
		w.occurrences(d.Events, true)
	case *megaco.Signals:
		w.signals(d)
	case *megaco.DigitMap:
		w.digitMap(d, false)
	case *megaco.Audit:
		w.audit(d, reply)
	case *megaco.Statistics:
		w.statistics(d)
	case *megaco.Packages:
		w.packages(d.Packages...)
	case *megaco.Services:
		w.services(d)
	case *megaco.Error:
		w.error(d)
	}
}

// media writes a mediaDescriptor. The parameters of a stream without an ID go directly in its braces.
func (w *writer) media(d *megaco.Media) {
	w.item(kwMedia)
	w.open()
	if s := d.State; s != nil {
		w.item(kwTerminationState)
		w.open()
		w.properties(s.Properties)
		enumItem(w, kwBuffer, kit.Bufferings, s.Buffer)
		enumItem(w, kwServiceStates, kit.ServiceStates, s.Service)
		w.close()
	}
	unnumbered := 0
	for i := range d.Streams {
		s := &d.Streams[i]
		if s.ID.OK {
			w.uint16(kwStream, s.ID)
			w.open()
			w.stream(s)
			w.close()
			continue
		}
		unnumbered++
		if unnumbered > 1 {
			kit.RequireStreamID(s.ID) // aborts, since only one stream may have no ID
		}
		w.stream(s)
	}
	w.close()
}

// stream writes each streamParm of s.
func (w *writer) stream(s *megaco.Stream) {
	if c := s.Control; c != nil {
		w.item(kwLocalControl)
		w.open()
		enumItem(w, kwMode, kit.Modes, c.Mode)
		w.onOff(kwReservedGroup, c.ReserveGroup)
		w.onOff(kwReservedValue, c.ReserveValue)
		w.properties(c.Properties)
		w.close()
	}
	if s.Local != nil {
		w.sdp(kwLocal, s.Local.Sessions...)
	}
	if s.Remote != nil {
		w.sdp(kwRemote, s.Remote.Sessions...)
	}
	if s.Statistics != nil {
		w.statistics(s.Statistics)
	}
}

// sdp writes a localDescriptor or a remoteDescriptor, as k says. The lines are never indented, and end in CRLF.
func (w *writer) sdp(k keyword, sessions ...megaco.Session) {
	w.item(k)
	w.styled(" { ", "{")
	start := len(w.b)
	for i, session := range sessions {
		if i > 0 && len(session) > 0 && session[0].Type != "v" {
			abortNoTextForm(`a second session that does not begin with a "v=" line`)
		}
		for _, line := range session {
			if len(w.b) == start {
				w.char('\n')
			}
			if line.Type != "" {
				w.sdpText(line.Type)
				w.char('=')
			}
			w.sdpText(line.Value)
			w.b = append(w.b, '\r', '\n')
		}
	}
	w.newline()
	w.char('}')
}

// sdpText writes a part of a line of SDP, with each "}" escaped.
func (w *writer) sdpText(s string) {
	for i := range len(s) {
		if c := s[i]; c <= '\r' || c == '}' {
			if strings.ContainsAny(s, "\r\n") {
				kit.Abortf("the SDP line %q holds a line break; make it two lines", s)
			}
			s = strings.ReplaceAll(s, "}", `\}`)
			break
		}
	}
	w.b = append(w.b, s...)
}

// modem writes a modemDescriptor. It puts the types in brackets even if there is only one.
func (w *writer) modem(d *megaco.Modem) {
	switch {
	case d.NonStandard != nil:
		abortNoTextForm("non-standard data")
	case len(d.Types) == 0:
		abortNoTextForm("a Modem without a type")
	}
	w.item(kwModem)
	w.char('[')
	w.first = true
	for _, t := range d.Types {
		w.next()
		enumOrExtension(w, kit.ModemTypes, t)
	}
	w.char(']')
	if len(d.Properties) > 0 {
		w.open()
		w.properties(d.Properties)
		w.close()
	}
}

// statistics writes a statisticsDescriptor. A statistic may have no value, one value or a list of values.
func (w *writer) statistics(d *megaco.Statistics) {
	w.item(kwStatistics)
	w.open()
	for i := range d.Statistics {
		s := &d.Statistics[i]
		w.next()
		w.itemName(s.Name)
		switch len(s.Values) {
		case 0:
		case 1:
			w.equals()
			w.value(s.Values[0])
		default:
			w.valueList(s.Values, "[]")
		}
	}
	w.close()
}

// packages writes a packagesDescriptor. An indAudpackagesDescriptor looks the same, with one package.
func (w *writer) packages(list ...megaco.Package) {
	w.item(kwPackages)
	w.open()
	for _, p := range list {
		w.next()
		w.word(p.Name, "package")
		w.char('-')
		w.number(uint32(p.Version))
	}
	w.close()
}

// services writes a serviceChangeDescriptor or a serviceChangeReplyDescriptor.
func (w *writer) services(s *megaco.Services) {
	if s.NonStandard != nil {
		abortNoTextForm("non-standard data")
	}
	w.item(kwServices)
	w.open()
	if s.Method != "" {
		w.assign(kwMethod)
		enumOrExtension(w, kit.Methods, s.Method)
	}
	if s.Address != nil {
		w.assign(kwAddress)
		w.address(s.Address, true)
	}
	if s.Version.OK {
		w.assign(kwVersion)
		w.twoDigits(s.Version.V, "version")
	}
	if s.Profile != "" {
		w.assign(kwProfile)
		w.word(s.Profile, "profile")
	}
	if s.Reason != "" {
		w.assign(kwReason)
		w.quoted(s.Reason)
	}
	if s.Delay.OK {
		w.assign(kwDelay)
		w.number(s.Delay.V)
	}
	if s.Controller != nil {
		w.assign(kwMgcID)
		w.address(s.Controller, false)
	}
	if s.Time != "" {
		w.next()
		w.timestamp(s.Time)
	}
	if s.Info != nil {
		w.auditItems(s.Info)
	}
	w.flag(kwIncomplete, s.Incomplete)
	for _, p := range s.Extensions {
		if !kit.IsExtension(p.Name) {
			kit.Abortf(`the name of the extension %q must begin with "X-" or "X+"`, p.Name)
		}
	}
	w.parameters(s.Extensions)
	w.close()
}

// twoDigits writes a Version or a Timer, which may have at most two digits.
func (w *writer) twoDigits(n uint8, what string) {
	if n > kit.MaxTwoDigits {
		kit.Abortf("the %s %d is more than 99", what, n)
	}
	w.number(uint32(n))
}

// timestamp writes a TimeStamp.
func (w *writer) timestamp(t megaco.Timestamp) {
	kit.SplitTimestamp(t) // aborts if t is malformed
	w.b = append(w.b, t...)
}
