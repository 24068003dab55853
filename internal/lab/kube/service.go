package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/size"
)

// A Service is a container under load, in a pod that is not ours. It is not safe
// for concurrent use.
type Service struct {
	cluster   *Cluster
	api       *api
	pod       metadata
	container string
	restarts  int

	Readings int // how many different ones Memory has given
	readAt   time.Time

	life    context.Context
	end     func()
	helpers sync.WaitGroup
}

// ErrEnded is wrapped by the error of a Service that has ended or started again.
var ErrEnded = errors.New("it is no longer running")

// Watch finds a running container. If that is "", it is the one that kubectl would choose.
func (c *Cluster) Watch(ctx context.Context, name, container string) (_ *Service, err error) {
	name = strings.TrimPrefix(name, "pod/")
	if !dnsName.MatchString(name) {
		return nil, fmt.Errorf("%q cannot be the name of a pod; 'kubectl get pods' lists them", name)
	}
	var p pod
	if err := c.kubectlJSON(ctx, &p, "", "get", "pod", name); err != nil {
		return nil, err
	}
	var names []string
	for _, c := range p.Spec.Containers {
		names = append(names, c.Name)
	}
	container = cmp.Or(container, p.Metadata.Annotations["kubectl.kubernetes.io/default-container"], cmp.Or(names...))
	if !slices.Contains(names, container) {
		return nil, fmt.Errorf("pod %s has no container %q; it has %s", name, container, strings.Join(names, ", "))
	} else if p.status(container).State.Running == nil {
		return nil, fmt.Errorf("container %s of pod %s is not running", container, name)
	}
	s := &Service{cluster: c, pod: p.Metadata, container: container, restarts: p.status(container).RestartCount}
	s.api, err = c.openAPI(ctx)
	if err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

// Close ends every kubectl that was started for the service.
func (s *Service) Close() {
	s.end()
	s.helpers.Wait()
	s.api.close()
}

// Check returns ErrEnded, with Kubernetes' reason, if the container that was found has ended.
func (s *Service) Check(ctx context.Context) error {
	var p pod
	err := s.api.get(ctx, "/api/v1/namespaces/"+s.pod.Namespace+"/pods/"+s.pod.Name, &p)
	if refused(err, http.StatusNotFound) || err == nil && p.Metadata.UID != s.pod.UID {
		return fmt.Errorf("%w: %s", ErrEnded, podDeleted)
	} else if err != nil {
		return err
	}
	status := p.status(s.container)
	if status.State.Running != nil && status.RestartCount == s.restarts {
		return nil
	}
	why := p.Status.String()
	if end := cmp.Or(status.State.Terminated, status.LastState.Terminated); end != nil && why == "" {
		why = fmt.Sprintf("%v, exit status %d", end.cause, end.ExitCode)
	}
	return fmt.Errorf("%w: %s", ErrEnded, cmp.Or(why, "it was started again"))
}

// Memory returns the container's working set in bytes, as `kubectl top` shows it.
// The cluster takes a new reading only every 15 seconds or more.
func (s *Service) Memory(ctx context.Context) (float64, error) {
	var metrics struct {
		Timestamp  time.Time
		Containers []struct {
			Name  string
			Usage struct{ Memory string }
		}
	}
	if err := s.api.get(ctx, "/apis/metrics.k8s.io/v1beta1/namespaces/"+s.pod.Namespace+"/pods/"+s.pod.Name, &metrics); err != nil {
		return 0, fmt.Errorf("the cluster's metrics API, which metrics-server provides, gives nothing for pod %s: %w", s.pod.Name, err)
	}
	for _, c := range metrics.Containers {
		if c.Name == s.container {
			if !metrics.Timestamp.Equal(s.readAt) {
				s.Readings, s.readAt = s.Readings+1, metrics.Timestamp
			}
			return size.Kubernetes.Float(c.Usage.Memory)
		}
	}
	return 0, fmt.Errorf("the cluster's metrics API has nothing yet for container %s of pod %s", s.container, s.pod.Name)
}

var forwarding = regexp.MustCompile(`127\.0\.0\.1:(\d+)`)

// Forward returns an address on loopback that leads to a port of the pod until Close.
func (s *Service) Forward(ctx context.Context, port string) (string, error) {
	start := func(ctx context.Context, local string) (*helper, string, error) {
		return s.cluster.startHelper(ctx, "port-forward", "pod/"+s.pod.Name, local+":"+port, "--address=127.0.0.1")
	}
	h, said, err := start(ctx, "")
	if err != nil {
		return "", err
	}
	addr := forwarding.FindStringSubmatch(said)
	if addr == nil {
		h.stop()
		return "", fmt.Errorf("kubectl port-forward said %q, and not where it listens", said)
	}
	s.helpers.Go(func() {
		// kubectl gives up at the first connection that fails, and a soak may last for days.
		for ok := true; ok; ok = sleep(s.life, pause) {
			if h == nil {
				h, _, _ = start(s.life, addr[1]) // whoever uses the address finds out
			}
			if h != nil {
				select {
				case <-h.ended:
				case <-s.life.Done():
				}
				h.stop()
				h = nil
			}
		}
	})
	return addr[0], nil
}
