// Package trial runs one trial of a suite, and leaves no process behind.
//
// [Runner.Do] takes these steps:
//
//  1. It chooses the cores of the server and the command (cores.go).
//  2. It starts the server, if there is one, and waits until that is ready (server.go).
//  3. It does the warm-up runs and the prepare command, which are not timed (prepare.go).
//  4. It runs the command, and reads records from its output (output.go, gotest.go).
//  5. It stops the server, and completes the records with what the kernel measured.
//
// A trial always gives at least one record. A crash or a timeout gives a failed record,
// and a missing program gives a skipped one.
//
// Each process is a child (child.go) in a process group of its own, so that its
// descendants are stopped with it. On Linux a command is forked from a shell, so that
// the kernel reports its true peak memory; shell_linux.go explains why.
//
// Other packages use [Launch] by itself, to start a server that they tune or load.
package trial
