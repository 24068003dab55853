package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockFile is an empty file that stays in the folder. The lock on it is the
// operating system's, so it ends with its process, even one that is killed.
const lockFile = ".lock"

// ErrLocked is the error of a folder that another run is writing to.
var ErrLocked = errors.New("another run is writing to it")

// lockFolder creates the folder if necessary, and locks it. It does not wait for the lock,
// because the other run may last for days.
func (r *Recorder) lockFolder() error {
	if err := os.MkdirAll(r.Dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the result folder: %w", err)
	}
	r.lock = flock.New(filepath.Join(r.Dir, lockFile), flock.SetPermissions(0o666))
	locked, err := r.lock.TryLock()
	pathErr, _ := errors.AsType[*fs.PathError](err)
	switch {
	case locked:
		return nil
	case err == nil:
		return fmt.Errorf("%s: %w; wait for that to end, or choose another --out", r.Dir, ErrLocked)
	case pathErr != nil && pathErr.Op == "open":
		return fmt.Errorf("cannot write to the result folder: %w", err)
	}

	// Some network file systems have no locks, and are still fit for one run at a time.
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s cannot be locked (%v), so see to it that no other run writes to it", r.Dir,
		err))
	return nil
}
