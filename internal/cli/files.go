package cli

import (
	"io"
	"os"
)

// stdinName is the file name that stands for standard input.
const stdinName = "-"

// eachFile calls read for each file, or for standard input if there are none.
// A file that cannot be opened is passed to report, and the other files are still
// read. An error from read ends the loop.
func eachFile(names []string, report func(error), read func(r io.Reader, name string) error) error {
	if len(names) == 0 {
		names = []string{stdinName}
	}
	for _, name := range names {
		if err := readFile(name, report, read); err != nil {
			return err
		}
	}
	return nil
}

func readFile(name string, report func(error), read func(r io.Reader, name string) error) error {
	if name == stdinName {
		return read(os.Stdin, "stdin")
	}
	file, err := os.Open(name)
	if err != nil {
		report(err)
		return nil
	}
	defer file.Close()
	return read(file, name)
}
