package main

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// kernelPackage depends on the current kernel for virtual machines.
const kernelPackage = "linux-image-cloud-amd64"

// A system is the unpacked kernel and busybox.
type system struct {
	kernel, busybox string
	modules         map[string]string // each module's file by its name; "" for a module that is built in
}

// cachedSystem finds the system in the user's cache, and fetches it if it is not there.
func cachedSystem(ctx context.Context) (system, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return system{}, err
	}
	root := filepath.Join(cache, "busyhour", "guest")
	if err := os.MkdirAll(filepath.Dir(root), 0o755); err != nil {
		return system{}, err
	}
	// go test starts a guest for each package, at the same time.
	lock := flock.New(root + ".lock")
	if err := lock.Lock(); err != nil {
		return system{}, err
	}
	defer lock.Close()

	if _, err := os.Stat(root); err != nil {
		if err := fetch(ctx, root); err != nil {
			return system{}, fmt.Errorf("fetching Debian's kernel, which needs a recent apt-get update: %w", err)
		}
	}
	return readSystem(root)
}

// fetch unpacks the packages into root. It renames a finished folder, so a failed
// fetch leaves no partial cache.
func fetch(ctx context.Context, root string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(root), "fetch")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	depends, err := output(ctx, scratch, "apt-cache", "depends", kernelPackage)
	if err != nil {
		return err
	}
	kernel := regexp.MustCompile(`Depends: (linux-image-\S+)`).FindStringSubmatch(depends)
	if kernel == nil {
		return errors.New("apt knows no " + kernelPackage)
	}
	if _, err := output(ctx, scratch, "apt-get", "download", "busybox-static", kernel[1]); err != nil {
		return err
	}
	// Newer kernels have compressed modules.
	const unpack = `for deb in *.deb; do dpkg-deb -x "$deb" root; done; find root -name '*.ko.xz' -exec unxz {} +`
	if _, err := output(ctx, scratch, "sh", "-ec", unpack); err != nil {
		return err
	}
	return os.Rename(filepath.Join(scratch, "root"), root)
}

// readSystem finds the files by name, since Debian's releases put them in different folders.
func readSystem(root string) (system, error) {
	sys := system{modules: map[string]string{}}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "vmlinuz"):
			sys.kernel = path
		case strings.HasSuffix(path, "/bin/busybox"):
			sys.busybox = path
		case strings.HasSuffix(name, ".ko"):
			sys.modules[moduleName(name)] = path
		case name == "modules.builtin":
			list, err := os.ReadFile(path)
			for file := range strings.FieldsSeq(string(list)) {
				sys.modules[moduleName(file)] = ""
			}
			return err
		}
		return nil
	})
	if err == nil && (sys.kernel == "" || sys.busybox == "") {
		err = fmt.Errorf("%s lacks the kernel or busybox: remove it, and it will be fetched again", root)
	}
	return sys, err
}

func moduleName(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(filepath.Base(file), ".ko"), "-", "_")
}

// appendModules appends the files of the named modules, unless they are in the list already.
// Each comes after the modules that it needs, which is the order in which to load them.
func (s system) appendModules(files, names []string) ([]string, error) {
	for _, name := range names {
		file, ok := s.modules[moduleName(name)]
		if !ok {
			return nil, fmt.Errorf("the kernel has no module %s", name)
		}
		if file == "" || slices.Contains(files, file) {
			continue
		}
		needed, err := dependencies(file)
		if err != nil {
			return nil, err
		}
		files, err = s.appendModules(files, needed)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// dependencies returns the names of the modules that a module needs.
func dependencies(file string) ([]string, error) {
	module, err := elf.Open(file)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	section := module.Section(".modinfo")
	if section == nil {
		return nil, fmt.Errorf("%s is not a kernel module", file)
	}
	info, err := section.Data()
	if err != nil {
		return nil, err
	}
	for field := range strings.SplitSeq(string(info), "\x00") {
		if list, ok := strings.CutPrefix(field, "depends="); ok && list != "" {
			return strings.Split(list, ","), nil
		}
	}
	return nil, nil
}
