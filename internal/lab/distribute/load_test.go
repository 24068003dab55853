package distribute

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// An idle is a load that only waits for its start.
type idle struct{ load.Settings }

func (l idle) Outline() load.Outline {
	return load.Outline{Settings: l.Settings, Host: "service", Size: 4, SizeFlag: "clients"}
}

func (idle) RunPart(ctx context.Context, _ measure.Shard, settings load.Settings) (measure.Record, error) {
	return measure.Record{}, settings.Begin(ctx)
}

func TestWhatThePodsAreTold(t *testing.T) {
	for _, c := range []struct {
		deadline, jobDeadline time.Duration
		require               string
		want                  []string
	}{
		{time.Hour, 0, "p99<1s", nil},
		{time.Hour, time.Hour, "p99<1s", []string{"--deadline=D"}},
		{time.Hour, 0, "misses=0", []string{"--deadline=D"}},
		{time.Millisecond, 0, "errors<1%", []string{"--deadline=D", "--require=errors<=100%"}},
	} {
		required, _ := load.ParseRequirement(c.require)
		job := kube.Job{Image: "busyhour", Workers: 2, CPU: "1", Memory: "1Gi", Deadline: c.jobDeadline}
		command := Command{Flags: []Flag{{Name: "deadline", Value: "D"}, {Name: "require", Value: c.require}}}
		plan, err := PlanLoad(job, idle{load.Settings{Deadline: c.deadline, Require: []load.Requirement{required}}}, command, nil)
		if err != nil {
			t.Fatal(err)
		}
		const common = 3 // --json, --shard and --start-at
		if got := plan.Job.Args[common : len(plan.Job.Args)-1]; !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestALatePartSaysHowLate(t *testing.T) {
	rec, err := RunPart(t.Context(), idle{}, measure.Shard{I: 2, N: 2}, time.Now().Add(-time.Hour))
	if err != nil || rec.Parts[0].Late < time.Hour.Seconds() || len(rec.Warnings) != 1 {
		t.Errorf("got %+v and %v", rec, err)
	}
}

func TestASecretIsRefusedAndNotShown(t *testing.T) {
	err := CheckNeeds(kube.Job{}, load.Needs{
		Literals: []load.Literal{{Name: "Accept", Value: "*/*"}, {Name: "X-Api-Key", Value: "hunter2"}},
	})
	if !errors.As(err, new(UsageError)) || !strings.Contains(err.Error(), "X-Api-Key") || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
