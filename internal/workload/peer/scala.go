package peer

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

const scalaRemedy = "install a JDK, 17 or later, and Maven: 'apt-get install default-jdk-headless maven', or 'brew install maven'"

// ErrNotBuilt is what FindScala gives until BuildScala has run.
var ErrNotBuilt = errors.New("the Scala peer is not built; run 'busyhour peer scala build', which needs Maven and takes about a minute")

// A Scala is the Scala peer, and the java on the PATH.
type Scala struct {
	java string
	Dir  string // holds its source, classes and libraries
}

func scalaCache() (cache, error) {
	return cacheFor("scala", "", filepath.Join("target", "classes", "busyhour", "peer.class"))
}

// FindScala returns the peer if it is in the user's cache. It never builds.
func FindScala() (Scala, error) {
	c, err := scalaCache()
	if err != nil {
		return Scala{}, err
	} else if !c.built() {
		return Scala{}, ErrNotBuilt
	}
	java, err := exec.LookPath("java")
	if err != nil {
		return Scala{}, fmt.Errorf("the Java runtime is %w; %s", ErrMissing, scalaRemedy)
	}
	return Scala{java, c.dir}, nil
}

// BuildScala builds the peer into the user's cache, unless it is there. It calls
// starting before it runs Maven, which downloads the compiler.
func BuildScala(starting func()) (Scala, error) {
	c, err := scalaCache()
	if err != nil {
		return Scala{}, err
	}
	err = c.fill(func(draft string) error {
		mvn, err := exec.LookPath("mvn")
		if err != nil {
			return fmt.Errorf("the Scala peer is built with Maven, which is %w; %s", ErrMissing, scalaRemedy)
		}
		starting()
		cmd := exec.Command(mvn, "--batch-mode", "--quiet", "compile")
		cmd.Dir = draft
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("building the Scala peer, which needs JDK 17 or later and Maven Central: %w\n%s", err, strings.TrimSpace(string(out)))
		}
		return nil
	})
	if err != nil {
		return Scala{}, err
	}
	return FindScala()
}

// Command returns the command that runs one of the peer's programs.
func (s Scala) Command(program string, params measure.Params) *exec.Cmd {
	target := filepath.Join(s.Dir, "target")
	args := []string{
		"-Xlog:disable", "-Xlog:all=warning:stderr", // standard output is ours
		"-cp", filepath.Join(target, "classes") + string(os.PathListSeparator) + filepath.Join(target, "dependency", "*"),
		"busyhour.peer", program,
	}
	for _, p := range params {
		args = append(args, p.Name, p.Value)
	}
	return exec.Command(s.java, args...)
}
