// Package kube runs one busyhour command in each pod of a Kubernetes Indexed Job, and
// collects the records that the pods print. It installs nothing in the cluster and links no
// Kubernetes client. All access goes through the user's own kubectl, with the user's rights.
//
// # Running a job
//
// [Cluster.Run] takes a [Job] through these steps:
//
//  1. job.go fills in manifests.yaml.tmpl. The input [Files] (files.go) go in a ConfigMap.
//  2. cluster.go creates those objects with kubectl commands (kubectl.go).
//  3. watch.go watches the Job and its pods, through a read-only `kubectl proxy` (api.go).
//     pod.go interprets a pod's status.
//  4. log.go follows the log of each pod, and finds the records in it.
//  5. run.go decides when there is nothing more to wait for. worker.go tracks the pods of
//     each worker, and reports an [Outcome] for it.
//  6. cluster.go deletes the objects that it created.
//
// [Cluster.Load] (gather_load.go) and [Cluster.Suite] (gather_suite.go) build on Run. They
// turn the records and outcomes into results, which say what is missing and why.
//
// A worker is one index of the Job, and so one shard of the work. It normally has one pod.
// After a node fails, Kubernetes may give it a second.
//
// # Watching a service
//
// A [Service] (service.go) is a container in someone else's pod, which is under load. This
// package reads its status and its memory, and forwards its ports. It never changes the pod.
//
// # Invariants
//
//   - Only objects that this process created are deleted, and only by name.
//   - Each record is delivered once, however often its log is read.
//   - Only one pod of a worker has its records counted.
//   - A lost connection to the cluster does not end a run. A missing permission does.
package kube
