package peer

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

const scalaRemedy = "install a JDK, 17 or later, and Maven: 'apt-get install default-jdk-headless maven', or 'brew install maven'"

// ErrNotBuilt is what FindScala gives until BuildScala has run.
var ErrNotBuilt = errors.New("the Scala peer is not built; " +
	"run 'busyhour peer scala build', which needs Maven and takes about a minute")

// A Scala is the Scala peer, and the java on the PATH.
type Scala struct {
	java    string
	archive string // the JVM's class data archive, which speeds up its start; it may be missing
	Dir     string // holds its source, classes and libraries

	// QuickJIT turns off the optimizing compiler. That needs a second or more to finish its work, and meanwhile
	// takes the core from what is being measured.
	QuickJIT bool
}

const scalaJar = "peer.jar"

func scalaCache() (cache, error) { return cacheFor("scala", "", scalaJar) }

// FindScala returns the peer if it is in the user's cache. It never builds.
func FindScala() (Scala, error) {
	c, err := scalaCache()
	if err != nil {
		return Scala{}, err
	}
	if !c.built() {
		return Scala{}, ErrNotBuilt
	}
	java, err := exec.LookPath("java")
	if err != nil {
		return Scala{}, fmt.Errorf("the Java runtime is %w; %s", ErrMissing, scalaRemedy)
	}
	runtime, err := identify(java)
	archive := filepath.Join(c.dir, fmt.Sprintf("classes-%.8x.jsa", sha256.Sum256([]byte(runtime))))
	return Scala{java: java, archive: archive, Dir: c.dir}, err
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
			return fmt.Errorf("building the Scala peer, which needs JDK 17 or later and Maven Central: %w\n%s",
				err, strings.TrimSpace(string(out)))
		}
		return makeJar(filepath.Join(draft, scalaJar), filepath.Join(draft, "target", "classes"))
	})
	if err != nil {
		return Scala{}, err
	}
	s, err := FindScala()
	if err == nil && !s.archived() {
		s.archiveClasses()
	}
	return s, err
}

// makeJar packs a folder of classes. The JVM archives classes only from a jar.
func makeJar(path, classes string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	jar := zip.NewWriter(file)
	return errors.Join(jar.AddFS(os.DirFS(classes)), jar.Close(), file.Close())
}

func (s Scala) archived() bool {
	_, err := os.Stat(s.archive)
	return err == nil
}

// archiveClasses makes the JVM save the classes that the peer's warm-up loads, which halves its start-up time. If
// the JVM cannot do that, the peer still runs.
func (s Scala) archiveClasses() {
	draft := fmt.Sprintf("%s.%d", s.archive, os.Getpid())
	defer os.Remove(draft)
	s.QuickJIT = true
	params := Address(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}).
		With("conns", 0).With("size", 1).With("expect", Bytes("x")).
		With("nodelay", true).With("timeout_ns", int64(time.Second))
	cmd := s.command("-XX:ArchiveClassesAtExit="+draft, "tcp_load", params)
	cmd.Stdin = strings.NewReader("close\n")
	if err := cmd.Run(); err == nil {
		_ = os.Rename(draft, s.archive)
	}
}

// Command returns the command that runs one of the peer's programs.
func (s Scala) Command(program string, params measure.Params) *exec.Cmd {
	if s.archived() {
		return s.command("-XX:SharedArchiveFile="+s.archive, program, params)
	}
	return s.command("-Xshare:auto", program, params)
}

// command is Command with the JVM's flag for class data sharing given.
func (s Scala) command(sharing, program string, params measure.Params) *exec.Cmd {
	libraries := filepath.Join(s.Dir, "target", "dependency", "*")
	classPath := filepath.Join(s.Dir, scalaJar) + string(os.PathListSeparator) + libraries
	args := []string{
		// Keep the JVM's log off standard output, which we read. A stale archive is not worth a warning.
		"-Xlog:disable", "-Xlog:all=warning,cds*=off:stderr",
		sharing, "-cp", classPath,
	}

	// The peer first makes this many round trips with itself, so that the JIT compiles it. The optimizing compiler
	// starts on a method after about 15,000 calls, and the quick one after 200.
	rehearsal := 24_000
	if s.QuickJIT {
		args = append(args, "-XX:TieredStopAtLevel=1")
		rehearsal = 2_400
	}
	args = slices.Concat(args, []string{"busyhour.peer", program}, words(params.With("rehearsal", rehearsal)))
	return exec.Command(s.java, args...)
}
