// Package peer builds and starts the programs in peers/, which do our benchmarks' work in other languages.
//
// Their source is embedded in this binary. Each is built once into the user's cache, in a folder that is named by
// a hash of its source (cache.go). erlang.go, scala.go and go.go know the three toolchains. If one is not
// installed, the error wraps [ErrMissing] and says how to install it.
//
// A peer takes its parameters as NAME VALUE pairs (params.go). [Exec] replaces this process with a peer, and
// [Records] runs one and reads its results. megaco.go does that for OTP's H.248 codecs.
package peer
