// Package valuepath is the language of paths into ASN.1 values, such as
// "initiatingMessage.value.protocolIEs[id=85].value". docs/tables.md describes it for users.
//
// [Parse] splits a path into steps. There are two ways to use them.
//
// # Plain paths
//
// A plain step leads to at most one value: a name, *, an index or a search. Package
// dynamic offers only these. [Step.Child] takes one step, and [Path.Check] checks a
// path against a type (valuepath.go).
//
// # Resolved paths
//
// The command line has more steps: every element of a list, any depth, an IE by its
// name, and the inside of an opened string. Such a path may lead to several values.
// It is used in two phases.
//
// First, a [Resolver] follows the path through the types, once for a whole run. After
// each step it has the set of types that a value may have there. An empty set means that
// the path is wrong. The resolver also records in each step what makes it fast to take,
// such as the id of a named IE.
//
//	resolve.go    the Resolver
//	resolved.go   its result and its error
//	typeset.go    sets of types
//	any_depth.go  the step **
//	names.go      the names of IEs and of numbers
//	message.go    the ways in which a path may begin at a message
//	spellings.go  the spellings of other tools
//
// Then a [Walker] follows the resolved path through each message (walk.go).
// [Path.Direct] is a faster way for a path that does not branch (direct.go).
// Neither changes the path, so goroutines may share it.
package valuepath
