package megaco_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

func TestEncodersRefuseWhatTheyWouldDrop(t *testing.T) {
	type parts struct {
		*megaco.Message
		*megaco.Action
		*megaco.Command
		event *megaco.Event
	}
	for want, corrupt := range map[string]func(parts){
		"set Version":                 func(p parts) { p.Version = 0 },
		"needs one of IP":             func(p parts) { p.From.Domain = "mg" },
		"not both":                    func(p parts) { p.Message.Error = &megaco.Error{} },
		"transaction is nil":          func(p parts) { p.Transactions[0] = (*megaco.Reply)(nil) },
		"cannot have an error":        func(p parts) { p.Action.Error = &megaco.Error{} },
		"needs a termination":         func(p parts) { p.Terminations = nil },
		"Notify request cannot have":  func(p parts) { p.Verb = megaco.Notify },
		"cannot have Packages":        func(p parts) { p.Descriptors[0] = &megaco.Packages{} },
		"cannot have nil":             func(p parts) { p.Descriptors[0] = (*megaco.Media)(nil) },
		`Verb "Delete"`:               func(p parts) { p.Verb, p.Descriptors = "Delete", nil },
		"must be NotifyRegulated":     func(p parts) { p.event.Regulated = &megaco.Embed{} },
		"has timers but no body":      func(p parts) { p.event.DigitMap = &megaco.DigitMap{Name: "a", Start: megaco.Some[uint8](1)} },
		"several streams needs an ID": func(p parts) { p.Descriptors[0] = &megaco.Media{Streams: make([]megaco.Stream, 2)} },
		"asks for one thing, not 0":   func(p parts) { p.Descriptors[0] = &megaco.Audit{Parts: make([]megaco.AuditPart, 1)} },
		"the event al/on embeds itself": func(p parts) {
			p.event.Notify, p.event.Regulated = megaco.NotifyRegulated, &megaco.Embed{Events: p.Descriptors[0].(*megaco.Events)}
		},
	} {
		m := parse(t, "!/3 [192.0.2.1] T=1{C=-{MF=*{E=1{al/on}}}}")
		for action, command := range m.Commands() {
			corrupt(parts{m, action, command, &command.Descriptors[0].(*megaco.Events).Events[0]})
		}
		for _, e := range []*codec.Encoding{codec.Compact, codec.BER, codec.ErlDist} {
			b, err := e.Append([]byte("kept"), m, standard)
			if err == nil || !strings.Contains(err.Error(), want) || string(b) != "kept" {
				t.Errorf("%s gives %.20q and %v, want an error with %q", e.Name, b, err, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	const embeds = 70
	deep := "!/3 gw T=1{C=-{MF=*{E=1{" + strings.Repeat("al/on{NBRN{EM{E=1{", embeds) + "al/of" + strings.Repeat("}", 4*embeds+4)
	large := `!/1 gw ER=400{"` + strings.Repeat("x", megaco.DefaultMaxSize) + `"}`
	raised := binary.Option{Limits: megaco.Limits{MaxSize: 4 << 20, MaxDepth: 2000}}
	for limit, text := range map[string]string{"MaxDepth": deep, "MaxSize": large} {
		m := decode(t, codec.Compact, []byte(text), raised)
		for _, e := range codec.Encodings {
			if e == codec.PER && limit == "MaxDepth" {
				continue // PER counts only the recursion of a type, which is 70 levels here
			}
			b := encode(t, e, m, standard)
			err := e.Unmarshal(b, new(megaco.Message), standard)
			if !errors.Is(err, megaco.ErrLimit) || !strings.Contains(err.Error(), limit) {
				t.Errorf("%s, past %s: %v", e.Name, limit, err)
			}
			same(t, e.Name, decode(t, e, b, raised), m)
		}
	}
}

func TestOnlyTextSelectsByAContextList(t *testing.T) {
	const audit = "CA{CT{CLT={1,2}}}"
	m := parse(t, "!/3 [192.0.2.1] T=1{C=*{"+audit+"}}")
	written := encode(t, codec.Compact, m, standard)
	if !strings.Contains(string(written), audit) {
		t.Errorf("got %s", written)
	}
	same(t, "JSON", decode(t, codec.JSON, encode(t, codec.JSON, m, standard), standard), m)
	for _, e := range []*codec.Encoding{codec.BER, codec.PER, codec.ErlDist} {
		_, err := e.Append(nil, m, standard)
		if err == nil || !strings.Contains(err.Error(), "only text") {
			t.Errorf("%s gives %v", e.Name, err)
		}
	}
}
