// Package suite reads a suite file, and plans it as a list of trials.
//
// A [Suite] is a list of benchmarks. A benchmark has commands, optional servers, and a
// sweep of parameters. Each combination of the sweep's values is a point. A [Trial] is one
// command with one server, at one point, in one repeat. This package runs nothing; package
// trial does that.
//
// # Reading
//
// [Load] accepts YAML (yaml*.go, question.go) and the one-line form of older test rigs
// (oneline.go). sweep.go expands ranges, and command.go splits command lines and fills in
// placeholders. The parser continues after an error, so the user sees all mistakes at
// once, before anything runs.
//
// # Planning
//
// [Suite.Trials] lists the trials in the order to run them (plan.go). [Only], [Shards] and
// [Unfinished] select from that list. [Suite.MoreRounds] adds to it when a gate cannot
// decide (baseline.go).
//
// # Invariants
//
//   - [Trial.ID] is stored in results, and a resumed run finds its trials by it. The id of
//     an unchanged trial must stay the same from one version to the next.
//   - The trials of one point are compared with each other, so they are never split
//     between machines.
package suite
