// Package cli is the busyhour command. It parses flags and prints results, and leaves
// the work to the packages below it. Those neither parse flags nor print.
//
// # Commands
//
// [Command] builds the tree of commands, and [Main] runs it and chooses the exit
// status. Each command has a file named after it: `http load` is in http_load.go.
// Most commands follow one pattern:
//
//   - A struct, such as httpLoadFlags, holds the values of the flags.
//   - Its addTo method declares the flags.
//   - Its check method refuses wrong usage, and turns the flags into the settings
//     of the package that does the work.
//   - Its run method calls that package, and prints the result.
//
// # Flags that commands share
//
// A set of flags that several commands take is a struct of its own:
//
//	specFlags        asn1_spec.go       which specification, type and rule
//	resultFlags      results.go         --json and --out
//	settingFlags     load_flags.go      the rate and the requirements of any load
//	loadRunner       load_run.go        runs any load: here, in pods, or to find its capacity
//	distributeFlags  kube_flags.go      shards, and --on kubernetes
//	serviceFlags     service_flags.go   a service that the command starts itself
//	gateFlags        gate.go            --fail-over and --metric
//
// flags.go has the checks and the flag types that belong to no one command.
// help.go lays out --help, and completion.go completes the values of flags.
//
// # Output and errors
//
// Data goes to the variable stdout. Progress, warnings and errors go to the
// variable stderr. A command returns its error, and Main prints it. An error
// from usagef gives exit status 2, and any other gives 1.
//
// # Tests
//
// Most tests are transcripts of a terminal session, in testdata/script. Those
// in testdata/slow run only with the build tag slow.
package cli
