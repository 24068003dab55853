package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Run creates a job, waits for it to end, and deletes it. It returns the outcome of each
// worker, even with an error. The outcomes are nil only if the job could not be created.
//
// When ctx ends, Run deletes the job, which stops the workers, and waits for their last records.
func (c *Cluster) Run(ctx context.Context, job Job, obs Observer) (_ []Outcome, err error) {
	job.Namespace = c.Namespace
	api, err := c.openAPI(ctx)
	if err != nil {
		return nil, err
	}
	defer api.close()

	objects := &ownedObjects{Cluster: c}
	defer func() { err = errors.Join(err, objects.delete(ctx)) }()
	meta, err := objects.createAll(ctx, job)
	if err != nil {
		return nil, err
	}
	job.Namespace = meta.Namespace // inside a pod, kubectl may have chosen it

	// If this deletion fails, the deferred one tries again and reports the error.
	stopWorkers := func() { _ = objects.delete(ctx) }
	return newRun(job, meta.UID, api, obs, c.Notice).wait(ctx, stopWorkers)
}

// ownedObjects are the objects that a run has created. They are the only ones that it may delete.
type ownedObjects struct {
	*Cluster
	names []string // each is KIND/NAME
}

// createAll creates the ConfigMap, if there are files, and then the Job. It returns the Job's metadata.
func (o *ownedObjects) createAll(ctx context.Context, job Job) (metadata, error) {
	hasFiles := !job.Files.empty()
	if hasFiles {
		if _, err := o.create(ctx, job, "configmap"); err != nil {
			return metadata{}, err
		}
	}

	requestedAt := time.Now()
	meta, err := o.create(ctx, job, "job")
	if err != nil {
		return meta, err
	}
	if !job.Start.IsZero() {
		o.checkClock(requestedAt, meta.CreationTimestamp)
	}

	if hasFiles {
		err = o.attachConfigMap(ctx, job.Name, meta)
	}
	return meta, err
}

// checkClock warns if the cluster's clock differs from ours. If they agree, the timestamp
// of a new object lies between the time of our request and now.
func (o *ownedObjects) checkClock(requestedAt, createdAt time.Time) {
	const tolerance = 2 * time.Second // the timestamp is in whole seconds
	if createdAt.Before(requestedAt.Add(-tolerance)) || createdAt.After(time.Now().Add(tolerance)) {
		offset := time.Since(createdAt).Abs().Round(time.Second)
		o.Notice(fmt.Sprintf("the cluster's clock is %v from this machine's, and the start goes by the cluster's", offset))
	}
}

// attachConfigMap makes the Job the owner of the ConfigMap. If busyhour is killed,
// Kubernetes then deletes both when the Job's time to live is over.
func (o *ownedObjects) attachConfigMap(ctx context.Context, name string, job metadata) error {
	const format = `{"metadata":{"ownerReferences":[{"apiVersion":"batch/v1","kind":"Job","name":%q,"uid":%q}]}}`
	patch := fmt.Sprintf(format, job.Name, job.UID)
	_, err := o.kubectl(ctx, "", "patch", "configmap", name, "--type=merge", "--patch="+patch)
	return err
}

// create creates one object of the job. It uses `kubectl create`, because `kubectl apply`
// would change an existing object that has the same name.
func (o *ownedObjects) create(ctx context.Context, job Job, kind string) (metadata, error) {
	var created struct{ Metadata metadata }
	err := o.kubectlJSON(ctx, &created, job.manifest(kind), "create", "--filename=-")

	// A request that was cut off may still have reached the server, so the object may exist.
	mayExist := err == nil || ctx.Err() != nil || !wasRejected(err)
	if mayExist {
		o.names = append(o.names, kind+"/"+job.Name)
	}
	if ctx.Err() != nil {
		return metadata{}, errors.New("interrupted")
	}
	return created.Metadata, err
}

// rejectionPhrases appear in kubectl's errors when a request has certainly had no effect.
var rejectionPhrases = []string{
	"(AlreadyExists)", "(Forbidden)", "(NotFound)", "(BadRequest)", "is invalid", "error validating", "Unauthorized",
}

func wasRejected(err error) bool {
	return slices.ContainsFunc(rejectionPhrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

// delete deletes the objects, even if ctx has ended. It does not wait for the pods to stop.
// If it fails, its error gives the command with which the user can clean up.
func (o *ownedObjects) delete(ctx context.Context) error {
	if len(o.names) == 0 {
		return nil
	}
	args := append([]string{"delete", "--ignore-not-found", "--wait=false", "--cascade=background"}, o.names...)
	if _, err := o.kubectl(context.WithoutCancel(ctx), "", args...); err != nil {
		manual := o.command(ctx, append([]string{"delete"}, o.names...)...)
		return fmt.Errorf("%w\nto clear up, run: %s", err, strings.Join(manual.Args, " "))
	}
	o.names = nil
	return nil
}
