// Idle holds idle goroutines, for `busyhour micro memory`. It is a program of its
// own so that its size is that of Go's runtime, and not of all that busyhour links.
//
// It prints the version of Go. Then for each line of input, which is a number, it
// starts that many more goroutines, and answers with a line once they all run.
package main

import (
	"bufio"
	"os"
	"runtime"
	"strconv"
	"sync"
)

func main() {
	answer(runtime.Version())
	never := make(chan struct{})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		count, err := strconv.Atoi(lines.Text())
		if err != nil {
			panic(err)
		}
		var started sync.WaitGroup
		for ; count > 0; count-- {
			started.Add(1)
			go func() {
				started.Done()
				<-never
			}()
		}
		started.Wait()
		answer("started")
	}
}

func answer(line string) {
	if _, err := os.Stdout.WriteString(line + "\n"); err != nil {
		panic(err)
	}
}
