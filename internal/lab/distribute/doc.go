// Package distribute divides a load or a suite among machines.
//
// There is no coordinator and no protocol of our own. Each machine runs busyhour with the
// whole command line and its own --shard, takes its share of the work, and prints its records.
// The user can do that by hand, or have Kubernetes do it.
//
// On the user's machine:
//
//   - [PlanLoad] (load.go) and [PlanSuite] (suite.go) turn a [Command] into a [Plan]: a
//     Kubernetes Job, with the pods' command line and the files that they need.
//   - secrets.go refuses a plan that would put a secret in a manifest.
//   - [RunLoad] has package kube run the Job, and checks the load's requirements against
//     the sum of the pods' records.
//
// In each part, [ParseShard] says which share is its own, and [RunPart] (part.go) runs that
// share of a load from the agreed start time.
package distribute
