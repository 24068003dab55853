// Package podwatch measures the memory of a service in a Kubernetes pod, as
// package measure does that of a process on this machine.
//
// It has two sources, and needs one: the cluster's metrics API, and the service's pprof.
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

// A Pod is one whose service is being watched.
type Pod struct {
	Pprof *profile.Endpoint // the caller sets it, if there is one

	name      string
	service   *kube.Service
	noMetrics error // why the metrics API gives nothing
}

// Open finds a pod's container, by default its first. Unless the caller has pprof, the metrics API must answer.
func Open(ctx context.Context, cluster *kube.Cluster, name, container string, hasPprof bool) (*Pod, error) {
	service, err := cluster.Watch(ctx, name, container)
	if err != nil {
		return nil, err
	}
	p := &Pod{name: name, service: service}
	_, p.noMetrics = service.Memory(ctx)
	if p.noMetrics != nil && !hasPprof {
		p.Close()
		return nil, fmt.Errorf("%w; for a Go service, give the pod's pprof port as --pprof :PORT", p.noMetrics)
	}
	return p, nil
}

// Close ends the watch, and the forwarding of ports.
func (p *Pod) Close() { p.service.Close() }

// LocalURL returns where this machine can reach a URL as the pod knows it. A port on its loopback is forwarded.
func (p *Pod) LocalURL(ctx context.Context, u url.URL) (*url.URL, error) {
	host, port, err := net.SplitHostPort(u.Host)
	if err != nil || !kube.IsLoopback(host) {
		return &u, nil
	}
	u.Host, err = p.service.Forward(ctx, port)
	return &u, err
}

// Usage reads the pod as a [soak.Process] does.
func (p *Pod) Usage(ctx context.Context) (soak.Usage, error) {
	err := p.service.Check(ctx)
	if errors.Is(err, kube.ErrEnded) {
		return soak.Usage{}, fmt.Errorf("%w (pod %s: %w)", soak.ErrEnded, p.name, err)
	}
	if err != nil || p.noMetrics != nil {
		return soak.Usage{}, err
	}
	bytes, err := p.service.Memory(ctx)
	return soak.Usage{Usage: measure.Usage{RSS: int64(bytes)}}, err
}

// QualifySoak keeps a soak from taking a reading that is seldom renewed for one that is steady.
func (p *Pod) QualifySoak(rec *measure.Record) {
	if p.noMetrics == nil && rec.Soak != nil {
		qualifySoak(rec, p.service.Readings)
	}
}

func qualifySoak(rec *measure.Record, readings int) {
	const fewest = 20
	rec.Warnings = append(rec.Warnings, "Resident memory here is the container's working set, by the cluster's metrics API.")

	// Resident memory is judged only where there is no pprof, and then it is all there is.
	findings := rec.Soak.Findings
	if len(findings) == 0 || findings[0].Of != soak.Resident || readings >= fewest {
		return
	}
	rec.Soak.Verdict = measure.TooShort
	findings[0].Verdict = measure.TooShort
	findings[0].Course = measure.Brief
	delete(rec.Metrics, soak.LeakPerOp)
	rec.Warnings = append(rec.Warnings, fmt.Sprintf("A verdict needs %d readings of it, and the cluster took %d. "+
		"Soak for longer, or give --pprof :PORT.", fewest, readings))
}
