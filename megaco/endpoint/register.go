package endpoint

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// Register announces a gateway to its controller with a ServiceChange of the root. That also
// negotiates the version of later calls (H.248.1 11.3). Register offers the endpoint's version, unless
// services has a lower one. Until the controller has answered, its requests get error 505.
//
// Register returns the parameters of the reply, which may be empty. If they name another Controller,
// the gateway was not accepted, and should dial that one. The errors are those of [Peer.Call].
func (p *Peer) Register(ctx context.Context, services megaco.Services) (*megaco.Services, error) {
	e := p.endpoint
	offered := lowerVersion(e.config.Version, &services)
	services.Version = megaco.Some(uint8(offered))
	command := megaco.Command{
		Verb:         megaco.ServiceChange,
		Terminations: []megaco.TerminationID{megaco.Root},
		Descriptors:  megaco.Descriptors{&services},
	}
	reply, err := p.call(ctx, []megaco.Action{{Commands: []megaco.Command{command}}}, true)
	if err != nil {
		return nil, err
	}

	answer := rootServices(reply.Actions)
	if answer == nil {
		answer = &megaco.Services{}
	}
	if answer.Controller != nil {
		return answer, nil
	}

	agreed := lowerVersion(offered, answer)
	if answer.Version.OK && int(answer.Version.V) != agreed {
		problem := fmt.Sprintf("The controller chose version %d, and was offered %d", answer.Version.V, offered)
		return nil, newError(codeVersion, problem)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	p.version = agreed
	p.negotiated = true
	return answer, nil
}

// lowerVersion returns the version that services name if that is below limit, and otherwise limit.
func lowerVersion(limit int, services *megaco.Services) int {
	if services == nil || !services.Version.OK || services.Version.V == 0 {
		return limit
	}
	return min(limit, int(services.Version.V))
}

// versionError returns the error for a message of a version that this endpoint does not speak.
func (e *Endpoint) versionError() *megaco.Error {
	return newError(codeVersion, fmt.Sprint("Version not supported; the highest is ", e.config.Version))
}

// awaitsOwnRegistration reports whether Register waits for this peer. The caller holds the endpoint's mutex.
func (p *Peer) awaitsOwnRegistration() bool {
	return p.ownRegistration != nil && !p.ownRegistration.finished
}

// rootServiceChange finds the first ServiceChange of the root. It returns the index of its action, and
// its index in that action.
func rootServiceChange(actions []megaco.Action) (action, command int, found bool) {
	for i := range actions {
		for j := range actions[i].Commands {
			c := &actions[i].Commands[j]
			if c.Verb == megaco.ServiceChange && len(c.Terminations) == 1 && c.Terminations[0].Is(megaco.Root) {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// rootServices returns the parameters of the first ServiceChange of the root, or nil.
func rootServices(actions []megaco.Action) *megaco.Services {
	i, j, found := rootServiceChange(actions)
	if !found {
		return nil
	}
	return megaco.Find[*megaco.Services](actions[i].Commands[j].Descriptors)
}

// registrationOf returns the parameters of a request that begins a control association, or nil.
func registrationOf(request *megaco.Request) *megaco.Services {
	services := rootServices(request.Actions)
	if services == nil || services.Controller != nil { // a controller that hands off names its successor
		return nil
	}
	switch services.Method {
	case megaco.Restart, megaco.Failover, megaco.Disconnected, megaco.HandOff:
		return services
	}
	return nil
}

// A registration is a peer's request to begin a control association.
type registration struct {
	version  int           // the highest version that both ends speak
	announce bool          // whether the reply must name the version even if the handler does not lower it
	answered chan struct{} // closed when the reply has been sent
}

// beginRegistration starts the negotiation of the version, if the request is a registration, and
// otherwise returns nil. Calls to the peer then wait until endRegistration. The caller holds the
// endpoint's mutex.
func (p *Peer) beginRegistration(request *megaco.Request, headerVersion int) *registration {
	services := registrationOf(request)
	if services == nil {
		return nil
	}
	offered := max(headerVersion, 1)
	if services.Version.OK {
		offered = max(int(services.Version.V), 1)
	}
	r := &registration{version: min(offered, p.endpoint.config.Version), answered: make(chan struct{})}
	r.announce = services.Version.OK || r.version != offered
	p.version = r.version
	p.registering = r.answered
	return r
}

// negotiateVersion fixes the version from the handler's reply to a registration, which may lower it. If
// the reply must name the version, it adds that to the reply. It does nothing if the handler refused
// the registration. The caller holds the endpoint's mutex.
func (p *Peer) negotiateVersion(r *registration, reply *megaco.Reply) {
	i, j, found := rootServiceChange(reply.Actions)
	if !found || reply.Err() != nil {
		return
	}
	var services megaco.Services
	if given := rootServices(reply.Actions); given != nil {
		services = *given
	}
	p.version = lowerVersion(r.version, &services)
	p.negotiated = true
	if !r.announce && !services.Version.OK {
		return
	}

	// The handler may share its actions between replies, so they are copied.
	services.Version = megaco.Some(uint8(p.version))
	reply.Actions = slices.Clone(reply.Actions)
	reply.Actions[i].Commands = slices.Clone(reply.Actions[i].Commands)
	reply.Actions[i].Commands[j].Descriptors = megaco.Descriptors{&services}
}

// endRegistration releases the calls that waited for the reply to be sent.
func (p *Peer) endRegistration(r *registration) {
	p.endpoint.mu.Lock()
	defer p.endpoint.mu.Unlock()
	if p.registering == r.answered {
		p.registering = nil
	}
	close(r.answered)
}

// awaitRegistration waits until the peer's registration has been answered, if one is being executed. A
// request that overtook that reply would be refused.
func (p *Peer) awaitRegistration(ctx context.Context) error {
	e := p.endpoint
	e.mu.Lock()
	answered := p.registering
	e.mu.Unlock()
	if answered == nil {
		return nil
	}
	select {
	case <-answered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.Done():
		return net.ErrClosed
	case <-time.After(e.config.Timeout):
		return fmt.Errorf("the handler has not answered the registration of %v in %v; it must not wait for a call to that peer",
			p.Addr(), e.config.Timeout)
	}
}
