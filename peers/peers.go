// Package peers holds the separate programs that busyhour builds and measures
// beside its own. It is not an API: it exists so that the binary can embed them.
package peers

import "embed"

// Source has a folder for each language.
//
//go:embed go/*.go erlang/*.erl scala/pom.xml scala/src/*.scala
var Source embed.FS
