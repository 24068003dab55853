// Package podwatch measures the memory of a service in a Kubernetes pod. It is the
// counterpart of package measure, which does that for a process on this machine.
//
// There are two sources, and at least one must be available:
//
//   - The cluster's metrics API gives the container's working set, but renews it only
//     every 15 seconds or more.
//   - The pprof endpoint of a Go service gives the memory that its runtime holds.
//     [Pod.LocalURL] forwards the port for it.
//
// [Open] finds the pod. During a load, [Pod.Follow] (follow.go) samples both sources and adds
// them to the load's record. During a soak test, [Pod.Usage] gives the readings, and
// [Pod.QualifySoak] withdraws a verdict that rests on too few of them.
package podwatch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Pod is a pod whose service is being measured.
type Pod struct {
	Pprof *profile.Endpoint // the caller sets it, if there is one

	name       string
	service    *kube.Service
	metricsErr error // why the metrics API cannot be used, or nil
}

// Open finds a container of a pod; "" means the default one. It fails if the metrics API
// does not answer, unless the caller has pprof to use instead.
func Open(ctx context.Context, cluster *kube.Cluster, name, container string, hasPprof bool) (*Pod, error) {
	service, err := cluster.Watch(ctx, name, container)
	if err != nil {
		return nil, err
	}
	p := &Pod{name: name, service: service}
	_, p.metricsErr = service.Memory(ctx)
	if p.metricsErr != nil && !hasPprof {
		p.Close()
		return nil, fmt.Errorf("%w; for a Go service, give the pod's pprof port as --pprof :PORT", p.metricsErr)
	}
	return p, nil
}

// Close ends the watch, and the forwarding of ports.
func (p *Pod) Close() { p.service.Close() }

// LocalURL turns a URL that works inside the pod into one that works on this machine.
// It forwards the port if the host is the pod's loopback, and changes no other URL.
func (p *Pod) LocalURL(ctx context.Context, u url.URL) (*url.URL, error) {
	host, port, err := net.SplitHostPort(u.Host)
	if err != nil || !kube.IsLoopback(host) {
		return &u, nil
	}
	u.Host, err = p.service.Forward(ctx, port)
	return &u, err
}

// Usage returns the container's working set as resident memory, like a [soak.Process].
// Without the metrics API, it only checks that the container is still running.
func (p *Pod) Usage(ctx context.Context) (soak.Usage, error) {
	err := p.service.Check(ctx)
	if errors.Is(err, kube.ErrEnded) {
		return soak.Usage{}, fmt.Errorf("%w (pod %s: %w)", soak.ErrEnded, p.name, err)
	}
	if err != nil || p.metricsErr != nil {
		return soak.Usage{}, err
	}
	bytes, err := p.service.Memory(ctx)
	return soak.Usage{Usage: measure.Usage{RSS: int64(bytes)}}, err
}

// QualifySoak corrects the record of a soak test for the slowness of the metrics API.
// A reading that is seldom renewed would otherwise look like steady memory.
func (p *Pod) QualifySoak(rec *measure.Record) {
	if p.metricsErr == nil && rec.Soak != nil {
		qualifySoak(rec, p.service.Readings)
	}
}

func qualifySoak(rec *measure.Record, readings int) {
	const minReadings = 20
	rec.Warnings = append(rec.Warnings, "Resident memory here is the container's working set, by the cluster's metrics API.")

	// A soak test judges resident memory only if there is no pprof. It is then the only finding.
	findings := rec.Soak.Findings
	if len(findings) == 0 || findings[0].Of != soak.Resident || readings >= minReadings {
		return
	}
	rec.Soak.Verdict = measure.TooShort
	findings[0].Verdict = measure.TooShort
	findings[0].Course = measure.Brief
	delete(rec.Metrics, soak.LeakPerOp)
	rec.Warnings = append(rec.Warnings, fmt.Sprintf("A verdict needs %d readings of it, and the cluster took %d. "+
		"Soak for longer, or give --pprof :PORT.", minReadings, readings))
}
