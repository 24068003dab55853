// Package release checks that today's code keeps the promises of every release.
// docs/compatibility.md lists those promises.
//
// The folder testdata has a snapshot of each release: its API, its commands, code
// that it generated, and files that it stored. Three scripts and the tests use them:
//
//   - freeze makes the snapshot of a new release.
//   - apidiff compares today's Go API, and today's generated code, with each snapshot.
//   - The tests run each snapshot's code, and open its files.
//   - ngap does the same with a real specification. That cannot be in a snapshot, so
//     the script builds each release from the repository's history.
package release
