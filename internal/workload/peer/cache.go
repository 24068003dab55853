package peer

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/busyhour/busyhour/peers"
)

// A cache is the folder in which one version of one peer is built.
type cache struct {
	dir     string
	source  fs.FS
	product string // a file that only a finished build has
}

// cacheFor names the folder after the source, and after whatever else the build depends on.
func cacheFor(language, dependsOn, product string) (cache, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return cache{}, fmt.Errorf("there is no cache to build the %s peer in: %w", language, err)
	}
	source, err := fs.Sub(peers.Source, language)
	if err != nil {
		return cache{}, err
	}
	h := sha256.New()
	fmt.Fprint(h, dependsOn)
	err = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(source, name)
		fmt.Fprintf(h, "%q %q", name, text)
		return err
	})
	dir := filepath.Join(root, "busyhour", fmt.Sprintf("%s-%.8x", language, h.Sum(nil)))
	return cache{dir: dir, source: source, product: product}, err
}

func (c cache) built() bool {
	_, err := os.Stat(filepath.Join(c.dir, c.product))
	return err == nil
}

// fill builds the peer, unless it is built already. It compiles in a temporary folder and then renames that, so
// that peers which start together never see half a build.
func (c cache) fill(compile func(draft string) error) error {
	if c.built() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(c.dir), 0o777); err != nil {
		return fmt.Errorf("cannot make the peer's cache: %w", err)
	}
	draft, err := os.MkdirTemp(filepath.Dir(c.dir), "building-")
	if err != nil {
		return fmt.Errorf("cannot write to the peer's cache: %w", err)
	}
	defer os.RemoveAll(draft)
	if err := os.CopyFS(draft, c.source); err != nil {
		return err
	}
	if err := compile(draft); err != nil {
		return err
	}
	// The rename fails if another process has finished the same build first.
	if err := os.Rename(draft, c.dir); err != nil && !c.built() {
		return fmt.Errorf("%w; delete %s and try again", err, c.dir)
	}
	return nil
}

// identify returns a text that changes when a runtime is replaced. It uses the file's path and time, since asking
// for the version would take as long as a trial.
func identify(runtime string) (string, error) {
	runtime, err := filepath.EvalSymlinks(runtime)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(runtime)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%q %d", runtime, info.ModTime().Unix()), nil
}
