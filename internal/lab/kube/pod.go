package kube

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The types in this file mirror the few fields that we read of Kubernetes' objects.
// encoding/json matches their names without regard to case.

type metadata struct {
	Name, Namespace, UID string
	ResourceVersion      string
	Annotations          map[string]string
	CreationTimestamp    time.Time
	DeletionTimestamp    time.Time // when its grace period ends
}

// A cause is Kubernetes' account of what happened: a one-word reason, and a message for people.
type cause struct{ Reason, Message string }

// String returns "Reason: message" on one line, or "" if both are empty.
func (c cause) String() string {
	message := strings.Join(strings.Fields(c.Message), " ")
	return strings.Trim(c.Reason+": "+message, ": .")
}

type condition struct {
	Type, Status string
	cause
}

type conditions []condition

// causeOf returns the cause of the condition that has the given type and status, or "".
func (all conditions) causeOf(conditionType, status string) string {
	for _, c := range all {
		if c.Type == conditionType && c.Status == status {
			return c.String()
		}
	}
	return ""
}

// A containerState has at most one field that is not nil.
type containerState struct {
	Waiting    *cause
	Running    *struct{}
	Terminated *struct {
		cause
		ExitCode int
	}
}

type containerStatus struct {
	Name         string
	State        containerState
	RestartCount int
	LastState    containerState
}

type pod struct {
	Metadata metadata
	Spec     struct {
		NodeName   string
		Containers []struct{ Name string }
	}
	Status struct {
		Phase string
		cause
		Conditions        conditions
		ContainerStatuses []containerStatus
	}
	isDeleted bool // the other fields hold the last state that was seen
}

// index returns the pod's index in its Job, counted from 0.
func (p *pod) index() (int, bool) {
	i, err := strconv.Atoi(p.Metadata.Annotations["batch.kubernetes.io/job-completion-index"])
	return i, err == nil
}

// status returns the status of one container. The pod's phase is not enough, because a
// service mesh may add a sidecar that never ends.
func (p *pod) status(name string) containerStatus {
	for _, c := range p.Status.ContainerStatuses {
		if c.Name == name {
			return c
		}
	}
	return containerStatus{}
}

// started reports whether the worker's command has started. It may have ended since.
func (p *pod) started() bool {
	state := p.status(container).State
	return state.Running != nil || state.Terminated != nil || p.Status.Phase == "Succeeded"
}

// ended reports whether the worker's command has ended, or must be taken to have ended.
func (p *pod) ended(now time.Time) bool {
	// A pod on a lost node keeps its last status, and its deletion never completes.
	deletion := p.Metadata.DeletionTimestamp
	isStuck := !deletion.IsZero() && now.Sub(deletion) > gracePeriod

	hasFinalPhase := p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed"
	return p.isDeleted || isStuck || hasFinalPhase || p.status(container).State.Terminated != nil
}

// pendingReason returns why the pod has not started, or "" if it is starting normally.
func (p *pod) pendingReason() string {
	if w := p.status(container).State.Waiting; w != nil && w.Reason != "ContainerCreating" && w.Reason != "PodInitializing" {
		return w.String()
	}
	return p.Status.Conditions.causeOf("PodScheduled", "False")
}

// canNeverStart reports whether the pod has a problem that waiting will not solve.
func (p *pod) canNeverStart() bool {
	w := p.status(container).State.Waiting
	return w != nil && (w.Reason == "InvalidImageName" || w.Reason == "ErrImageNeverPull")
}

// disruption returns why Kubernetes or a user ended the pod, or "" if nobody did.
func (p *pod) disruption() string {
	end := p.status(container).State.Terminated
	why := cmp.Or(p.Status.String(), p.Status.Conditions.causeOf("DisruptionTarget", "True"))
	switch {
	case why != "":
		return why
	case end != nil && end.Reason == "OOMKilled":
		return "OOMKilled: it needs more than its --worker-memory"
	case p.isDeleted || !p.Metadata.DeletionTimestamp.IsZero():
		return podDeleted
	}
	return ""
}

// podDeleted is the disruption of a pod that was deleted for no stated reason.
const podDeleted = "the pod was deleted"

// exit returns how the pod's command ended, or "" if it succeeded.
func (p *pod) exit() string {
	if end := p.status(container).State.Terminated; end != nil && end.ExitCode != 0 {
		return fmt.Sprintf("%s, exit status %d", cmp.Or(end.String(), "Error"), end.ExitCode)
	}
	if p.Status.Phase == "Failed" {
		return "Failed"
	}
	return ""
}
