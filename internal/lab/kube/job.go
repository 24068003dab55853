package kube

import (
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/size"
)

// These environment variables are set in a worker's pod.
const (
	EnvWorker = "BUSYHOUR_WORKER"      // its value does not matter
	EnvIndex  = "JOB_COMPLETION_INDEX" // the worker's index from 0, set by Kubernetes
)

// A Job is one command to run on many workers.
type Job struct {
	Name      string
	Namespace string // "" leaves the choice to kubectl
	Image     string
	Workers   int
	Args      []string // the words after "busyhour"
	Files     Files

	CPU, Memory          string   // for each worker, as Kubernetes quantities such as 500m and 1Gi
	Secrets, PullSecrets []string // the names of Secrets
	NodeSelector         map[string]string

	Start        time.Time     // when all the workers begin; if it is zero, each begins when it can
	StartTimeout time.Duration // how long to wait for a pod that does not start
	Deadline     time.Duration // how long the whole Job may take before Kubernetes ends it

	// mayRunSerially says that the workers are useful even if they run one after another.
	// That is true of a suite's shards, but not of a load's parts.
	mayRunSerially bool
}

// NewName returns a random name for a Job and its ConfigMap.
func NewName() string { return "busyhour-" + strings.ToLower(rand.Text()[:10]) }

const (
	container = "busyhour"     // the name of a worker's container
	jobLabel  = "busyhour-job" // the label that holds the Job's name on each of its objects

	// timeToLive is how long Kubernetes keeps a finished Job that we could not delete.
	// The user can fetch its logs until then.
	timeToLive = time.Hour

	// gracePeriod is the time from SIGTERM to SIGKILL, in which a worker tears down and prints its record.
	gracePeriod = 30 * time.Second
)

// These are the smallest requests that a worker may make.
const (
	minCores  = 0.001
	minMemory = 16 << 20
)

var (
	dnsLabel  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	dnsName   = regexp.MustCompile(`^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$`)
	imageName = regexp.MustCompile(`^[[:alnum:]\[][\w.:/@+\[\]-]*$`)
)

// Check returns an error for a job that Kubernetes would reject, or would accept and never run.
func (j Job) Check() error {
	if !imageName.MatchString(j.Image) {
		return fmt.Errorf("the image is %q, and should be a name such as registry.example.com/busyhour:1.0", j.Image)
	}
	if j.Namespace != "" && !dnsLabel.MatchString(j.Namespace) {
		return fmt.Errorf("%q cannot be the name of a namespace", j.Namespace)
	}
	for _, name := range slices.Concat(j.Secrets, j.PullSecrets) {
		if !dnsName.MatchString(name) {
			// Do not quote the name: the user may have given the secret itself.
			return fmt.Errorf("a Secret is given by its name, in lower-case letters, digits, '-' and '.'; " +
				"make one with 'kubectl create secret'")
		}
	}

	if cores, err := size.Kubernetes.Float(j.CPU); err != nil || cores < minCores {
		return fmt.Errorf("a worker's CPU is %q, and should be a number of cores, such as 2 or 500m", j.CPU)
	}
	if bytes, err := size.Kubernetes.Float(j.Memory); err != nil || bytes < minMemory {
		return fmt.Errorf("a worker's memory is %q, and should be 16Mi or more, written as 512Mi or 2Gi", j.Memory)
	}

	texts := slices.Clone(j.Args)
	for label, value := range j.NodeSelector {
		texts = append(texts, label, value)
	}
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%.40q is not UTF-8, and a manifest can hold nothing else", text)
		}
	}
	return nil
}

var (
	//go:embed manifests.yaml.tmpl
	manifestText string
	manifests    = template.Must(template.New("").Funcs(template.FuncMap{
		// Every Go escape is valid in YAML too, and YAML reads a quoted scalar on one line as plain text.
		// So the user's text cannot change the structure of a manifest.
		"quote": strconv.Quote,
		// Kubernetes expands $(NAME) in arguments, and turns every $$ back into $.
		"literal": strings.NewReplacer("$", "$$").Replace,
		"base64":  base64.StdEncoding.EncodeToString,
		"seconds": func(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) },
	}).Parse(manifestText))
)

// Manifests returns the YAML of all the objects that running the job creates.
func (j Job) Manifests() string {
	if j.Files.empty() {
		return j.manifest("job")
	}
	return j.manifest("configmap") + "---\n" + j.manifest("job")
}

// templateData is what manifests.yaml.tmpl can refer to.
type templateData struct {
	Job
	Container, Label, EnvWorker string
	TimeToLive, Grace           time.Duration
}

// manifest returns the YAML of one object, whose kind is "job" or "configmap".
func (j Job) manifest(kind string) string {
	data := templateData{
		Job: j, Container: container, Label: jobLabel, EnvWorker: EnvWorker, TimeToLive: timeToLive, Grace: gracePeriod,
	}
	var b strings.Builder
	if err := manifests.ExecuteTemplate(&b, kind, data); err != nil {
		panic(err) // only a bug in the template can cause this
	}
	return b.String()
}
