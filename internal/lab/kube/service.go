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

// A Service is a container that is under load, in a pod that we did not create.
// It is not safe for concurrent use.
type Service struct {
	cluster   *Cluster
	api       *api
	pod       metadata
	container string
	restarts  int // the container's restart count when the watch began

	// Readings counts the distinct readings that Memory has returned. The cluster repeats
	// one reading until it takes the next.
	Readings int
	readAt   time.Time // the timestamp of the last reading

	lifetime   context.Context // is cancelled by Close
	cancel     context.CancelFunc
	forwarders sync.WaitGroup
}

// ErrEnded is wrapped by the error that says that a Service's container has ended or restarted.
var ErrEnded = errors.New("it is no longer running")

// Watch finds a running container of the named pod. If container is "", it takes the one
// that kubectl would choose. The caller must close the result.
func (c *Cluster) Watch(ctx context.Context, name, container string) (*Service, error) {
	name = strings.TrimPrefix(name, "pod/")
	if !dnsName.MatchString(name) {
		return nil, fmt.Errorf("%q cannot be the name of a pod; 'kubectl get pods' lists them", name)
	}
	var p pod
	if err := c.kubectlJSON(ctx, &p, "", "get", "pod", name); err != nil {
		return nil, err
	}

	var names []string
	for _, spec := range p.Spec.Containers {
		names = append(names, spec.Name)
	}
	first := cmp.Or(names...)
	container = cmp.Or(container, p.Metadata.Annotations["kubectl.kubernetes.io/default-container"], first)
	if !slices.Contains(names, container) {
		return nil, fmt.Errorf("pod %s has no container %q; it has %s", name, container, strings.Join(names, ", "))
	}
	status := p.status(container)
	if status.State.Running == nil {
		return nil, fmt.Errorf("container %s of pod %s is not running", container, name)
	}

	api, err := c.openAPI(ctx)
	if err != nil {
		return nil, err
	}
	s := &Service{cluster: c, api: api, pod: p.Metadata, container: container, restarts: status.RestartCount}
	s.lifetime, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

// Close ends every kubectl that was started for the service.
func (s *Service) Close() {
	s.cancel()
	s.forwarders.Wait()
	s.api.close()
}

// Check returns an error that wraps [ErrEnded], with Kubernetes' reason, if the container
// has ended or restarted since [Cluster.Watch].
func (s *Service) Check(ctx context.Context) error {
	var p pod
	err := s.api.get(ctx, "/api/v1/namespaces/"+s.pod.Namespace+"/pods/"+s.pod.Name, &p)
	wasReplaced := err == nil && p.Metadata.UID != s.pod.UID // by a new pod with the same name
	if hasStatus(err, http.StatusNotFound) || wasReplaced {
		return fmt.Errorf("%w: %s", ErrEnded, podDeleted)
	}
	if err != nil {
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
	path := "/apis/metrics.k8s.io/v1beta1/namespaces/" + s.pod.Namespace + "/pods/" + s.pod.Name
	if err := s.api.get(ctx, path, &metrics); err != nil {
		return 0, fmt.Errorf("the cluster's metrics API, which metrics-server provides, gives nothing for pod %s: %w",
			s.pod.Name, err)
	}

	for _, c := range metrics.Containers {
		if c.Name == s.container {
			if !metrics.Timestamp.Equal(s.readAt) {
				s.Readings++
				s.readAt = metrics.Timestamp
			}
			return size.Kubernetes.Float(c.Usage.Memory)
		}
	}
	return 0, fmt.Errorf("the cluster's metrics API has nothing yet for container %s of pod %s", s.container, s.pod.Name)
}

// forwardedAddr finds the local address, and its port, in the first line of `kubectl port-forward`.
var forwardedAddr = regexp.MustCompile(`127\.0\.0\.1:(\d+)`)

// Forward returns a loopback address that leads to a port of the pod, until Close is called.
func (s *Service) Forward(ctx context.Context, podPort string) (string, error) {
	forwarder, line, err := s.startForwarder(ctx, "", podPort)
	if err != nil {
		return "", err
	}
	match := forwardedAddr.FindStringSubmatch(line)
	if match == nil {
		forwarder.stop()
		return "", fmt.Errorf("kubectl port-forward said %q, and not where it listens", line)
	}

	addr, localPort := match[0], match[1]
	s.forwarders.Go(func() { s.keepForwarding(forwarder, localPort, podPort) })
	return addr, nil
}

// startForwarder starts `kubectl port-forward`. If localPort is "", kubectl chooses a free one.
func (s *Service) startForwarder(ctx context.Context, localPort, podPort string) (*daemon, string, error) {
	return s.cluster.startDaemon(ctx, "port-forward", "pod/"+s.pod.Name, localPort+":"+podPort, "--address=127.0.0.1")
}

// keepForwarding restarts the forwarder whenever it exits, until Close is called. kubectl
// exits after one failed connection, and a soak test may last for days.
func (s *Service) keepForwarding(forwarder *daemon, localPort, podPort string) {
	for {
		if forwarder != nil {
			select {
			case <-forwarder.ended:
			case <-s.lifetime.Done():
			}
			forwarder.stop()
		}
		if !sleep(s.lifetime, pollInterval) {
			return
		}
		// If this fails, users of the address get errors of their own until a later try succeeds.
		forwarder, _, _ = s.startForwarder(s.lifetime, localPort, podPort)
	}
}
