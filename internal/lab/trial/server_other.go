//go:build !linux

package trial

import "os"

func packetPipe() (r, w *os.File, err error) { return os.Pipe() }
func findListener(int, string) Process       { return Process{} }
