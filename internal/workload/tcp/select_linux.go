package tcp

import (
	"math/bits"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A bitSet is laid out as the kernel's fd_set, an array of C longs. The limit of
// 1,024 belongs to the C library's type: the kernel reads as many bits as it is
// told there are.
type bitSet []uint

// put adds fd to the set or removes it. Either way the set grows to include its word.
func (s *bitSet) put(fd int, on bool) {
	word := fd / bits.UintSize
	bit := uint(1) << (fd % bits.UintSize)
	for len(*s) <= word {
		*s = append(*s, 0)
	}
	(*s)[word] &^= bit
	if on {
		(*s)[word] |= bit
	}
}

func (s bitSet) appendMembers(fds []int) []int {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			fds = append(fds, i*bits.UintSize+bits.TrailingZeros(word))
		}
	}
	return fds
}

// A selector is the poller of the select engine. It hands the kernel all of its descriptors at every wait, so an
// idle connection costs as much there as a busy one.
type selector struct {
	read, write       bitSet // always of one length
	canRead, canWrite bitSet // copies, for the kernel to overwrite
}

func (s *selector) change(fd int, _, to interest) error {
	s.read.put(fd, to == readable)
	s.write.put(fd, to == writable)
	return nil
}

func (s *selector) wait(ready []int, timeout time.Duration) ([]int, error) {
	s.canRead = append(s.canRead[:0], s.read...)
	s.canWrite = append(s.canWrite[:0], s.write...)
	var limit *unix.Timespec
	if timeout >= 0 {
		limit = new(unix.NsecToTimespec(int64(timeout)))
	}
	_, _, errno := unix.Syscall6(unix.SYS_PSELECT6, uintptr(len(s.read)*bits.UintSize),
		uintptr(unsafe.Pointer(&s.canRead[0])), uintptr(unsafe.Pointer(&s.canWrite[0])), 0, uintptr(unsafe.Pointer(limit)), 0)
	switch errno {
	case 0:
		ready = s.canRead.appendMembers(ready)
		return s.canWrite.appendMembers(ready), nil
	case unix.EINTR:
		return ready, nil
	}
	return ready, os.NewSyscallError("select", errno)
}

func (s *selector) close() {}
