// Package callflow plays one H.248 call flow, as a gateway or as a controller. It has the flow twice:
// on megaco/endpoint (callflow.go), and on Erlang/OTP's megaco (otp_endpoint.erl). Tests run the two
// stacks against each other, and a benchmark compares them.
//
// A call is three transactions: an Add of a line and an RTP stream, a Modify, and a Subtract.
//
// Each end is a process on loopback, which program.go starts and talks to. At the start, a controller
// prints its port. A gateway registers at that port and prints "version N". Each then reads commands
// until its input ends, and answers every command with one line:
//
//	Command            End         What it does                               Example answer
//	call CALLERS EACH  controller  CALLERS at once each make EACH calls       0 failed
//	audit              controller  sends a slow request with a long reply     100 audited
//	contexts           gateway     counts its contexts                        7 created, 0 left
package callflow

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/endpoint"
	"github.com/busyhour/busyhour/megaco/text"
)

// Settings describe one end.
type Settings struct {
	Role    string // "gateway" or "controller"
	Network string // "udp" or "tcp"

	// Encoding is "text" or "ber". OTP also has "flex", which is text read by its scanner in C.
	Encoding string

	// Tuning is "default", or "lossy" for quicker repeats. OTP also has
	// "serial", which does not start a process for each message.
	Tuning string

	Port string // the controller's port, for a gateway to dial
}

// Args returns the settings in the order of their fields.
func (s Settings) Args() []string { return []string{s.Role, s.Network, s.Encoding, s.Tuning, s.Port} }

// The two terminations. OTP's binary codecs accept only IDs of this form.
const (
	line = "00000001/00000000/00000100"
	rtp  = "00000010/00000000/00000001"
)

// These are the indexes in messages. Each request is followed by its reply.
const (
	add = iota
	added
	modify
	modified
	subtract
	subtracted
	audit
	audited
)

// messages has the text of the flow for both stacks. Each parses it once, and then changes only the context ID.
var messages = []string{
	add: "!/3 x T=1{C=${A=" + line + "{E=1{al/on},SG{cg/rt}}," +
		"A=${M{ST=1{O{MO=RC},L{\nv=0\nc=IN IP4 $\nm=audio $ RTP/AVP 8\n}}}}}}",
	added:      "!/3 x P=1{C=1{A=" + line + ",A=" + rtp + "{M{ST=1{L{\nv=0\nc=IN IP4 192.0.2.21\nm=audio 10002 RTP/AVP 8\n}}}}}}",
	modify:     "!/3 x T=1{C=1{MF=" + rtp + "{M{ST=1{O{MO=SR},R{\nv=0\nc=IN IP4 192.0.2.22\nm=audio 20002 RTP/AVP 8\n}}}}}}",
	modified:   "!/3 x P=1{C=1{MF=" + rtp + "}}",
	subtract:   "!/3 x T=1{C=1{S=" + line + ",S=" + rtp + "{AT{SA}}}}",
	subtracted: "!/3 x P=1{C=1{S=" + line + ",S=" + rtp + "{SA{nt/os=45123,nt/or=45001,rtp/ps=1245,rtp/pr=1240}}}}",
	audit:      "!/3 x T=1{C=*{AV=" + line + "{AT{M}}}}",
	audited:    "!/3 x P=1{C=1{AV=" + line + "{M{ST=1{O{MO=SR}}}}}}",
}

// The reply to an audit is slow, so that a Pending comes first, and long, so that it needs segments.
const (
	auditDelay      = 500 * time.Millisecond
	auditedContexts = 100
	maxMessageSize  = 1000
)

// codeUnknownContext is the error of H.248.8 for a context that does not exist.
const codeUnknownContext = 411

// An end is a gateway or a controller on megaco/endpoint.
type end struct {
	actions []megaco.Action               // the one action of each of messages
	gateway atomic.Pointer[endpoint.Peer] // for a controller, the gateway that has registered

	// The rest is for a gateway.
	mu       sync.Mutex
	contexts map[megaco.ContextID]bool // those that exist now
	created  megaco.ContextID          // the ID of the last one created, which is also their count
}

// Play runs one end on megaco/endpoint. It reads commands from in, and writes the answers to out.
func Play(s Settings, in io.Reader, out io.Writer) error {
	actions, err := parseActions()
	if err != nil {
		return err
	}
	end := &end{actions: actions, contexts: map[megaco.ContextID]bool{}}
	e, err := endpoint.New(s.config(end.handle))
	if err != nil {
		return err
	}
	defer e.Close()

	greeting, err := s.connect(e)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, greeting)

	commands := bufio.NewScanner(in)
	for commands.Scan() {
		fmt.Fprintln(out, end.runCommand(commands.Text()))
	}
	return commands.Err()
}

// parseActions returns the one action of each of messages.
func parseActions() ([]megaco.Action, error) {
	var actions []megaco.Action
	for _, source := range messages {
		var m megaco.Message
		if err := text.Unmarshal([]byte(source), &m); err != nil {
			return nil, err
		}
		switch t := m.Transactions[0].(type) {
		case *megaco.Request:
			actions = append(actions, t.Actions[0])
		case *megaco.Reply:
			actions = append(actions, t.Actions[0])
		}
	}
	return actions, nil
}

// config returns the configuration of the endpoint for these settings.
func (s Settings) config(handler endpoint.Handler) endpoint.Config {
	config := endpoint.Config{
		MID:            megaco.Address{Device: s.Role},
		Handler:        handler,
		Encoding:       endpoint.Text(text.Compact),
		MaxMessageSize: maxMessageSize,
	}
	if s.Encoding == "ber" {
		config.Encoding = endpoint.Binary(binary.BER, binary.Option{Dialect: binary.OTP})
	}
	if s.Tuning == "lossy" {
		// The wait must be able to grow, or on a busy machine the repeats alone swamp the peer.
		config.Retransmit = 50 * time.Millisecond
		config.MaxRetransmit = 2 * time.Second
		config.Timeout = time.Minute
	}
	return config
}

// connect makes a controller listen, or a gateway register. It returns the first line to print.
func (s Settings) connect(e *endpoint.Endpoint) (string, error) {
	if s.Role == "controller" {
		address, err := e.Listen(s.Network, "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		_, port, err := net.SplitHostPort(address.String())
		return port, err
	}
	controller, err := e.Dial(context.Background(), s.Network, "127.0.0.1:"+s.Port)
	if err != nil {
		return "", err
	}
	_, err = controller.Register(context.Background(), megaco.Services{Method: megaco.Restart, Reason: "901"})
	return fmt.Sprint("version ", controller.Version()), err
}

// action returns the action of one of messages, for the context id.
func (e *end) action(message int, id megaco.ContextID) megaco.Action {
	action := e.actions[message]
	action.Context = id
	return action
}

// runCommand runs one command from the input, and returns the answer.
func (e *end) runCommand(command string) string {
	switch strings.Fields(command)[0] {
	case "contexts":
		e.mu.Lock()
		defer e.mu.Unlock()
		return fmt.Sprintf("%d created, %d left", e.created, len(e.contexts))
	case "audit":
		reply, err := e.gateway.Load().Call(context.Background(), e.actions[audit])
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(len(reply.Actions), " audited")
	}

	var callers, each int
	if _, err := fmt.Sscanf(command, "call %d %d", &callers, &each); err != nil {
		return err.Error()
	}
	return e.runCallers(callers, each)
}

// runCallers runs callers at once, which each make the given number of calls. It returns how many failed.
func (e *end) runCallers(callers, each int) string {
	failures := make(chan error, callers)
	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			if err := e.call(each); err != nil {
				failures <- err
			}
		})
	}
	wg.Wait()
	if failed := len(failures); failed > 0 {
		return fmt.Sprintf("%d failed: %v", failed, <-failures)
	}
	return "0 failed"
}

// call makes count calls, one after another.
func (e *end) call(count int) error {
	gateway := e.gateway.Load()
	for range count {
		id := megaco.ChooseContext
		for _, message := range []int{add, modify, subtract} {
			reply, err := gateway.Call(context.Background(), e.action(message, id))
			if err != nil {
				return err
			}
			if len(reply.Actions) != 1 || message != add && reply.Actions[0].Context != id {
				return errors.New("the reply is about another context")
			}
			id = reply.Actions[0].Context
		}
	}
	return nil
}

// handle is the endpoint.Handler of both roles. A controller gets only the ServiceChange.
func (e *end) handle(_ context.Context, from *endpoint.Peer, request *megaco.Request) ([]megaco.Action, error) {
	id, verb := request.Actions[0].Context, request.Actions[0].Commands[0].Verb
	switch verb {
	case megaco.ServiceChange:
		e.gateway.Store(from)
		return []megaco.Action{{Commands: []megaco.Command{{Verb: verb, Terminations: []megaco.TerminationID{megaco.Root}}}}}, nil
	case megaco.AuditValue:
		time.Sleep(auditDelay)
		var actions []megaco.Action
		for i := range megaco.ContextID(auditedContexts) {
			actions = append(actions, e.action(audited, i+1))
		}
		return actions, nil
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case verb == megaco.Add:
		e.created++
		e.contexts[e.created] = true
		return []megaco.Action{e.action(added, e.created)}, nil
	case !e.contexts[id]:
		return []megaco.Action{{Context: id, Error: &megaco.Error{Code: codeUnknownContext}}}, nil
	case verb == megaco.Modify:
		return []megaco.Action{e.action(modified, id)}, nil
	}
	delete(e.contexts, id)
	return []megaco.Action{e.action(subtracted, id)}, nil
}
