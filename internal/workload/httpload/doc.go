// Package httpload puts an HTTP service under load, and times its replies.
//
// # From a scenario to a plan
//
// Each client goes through a [Scenario], one request at a time. A scenario has set-up steps, steps that are
// repeated, and tear-down steps. One trip through the repeated steps is a pass. A load without a scenario gets one
// with a single step.
//
// A scenarioParser reads the YAML file (scenario.go, scenario_body.go). Each text in it becomes a template
// (template.go), in which a placeholder is a slot: an index into the client's values. A value is captured from a
// reply (capture.go), or comes from a source (source.go): a CSV file (table.go) or a random generator (random.go).
// It is escaped for the place where it lands (escape.go).
//
// A plan (plan.go) joins the scenario with the URL (target.go, override.go) and the command line's headers, so
// that each step (step.go) is complete before the first request.
//
// # Running
//
// [Load.Run] divides the clients among a few loops, and takes all loops through four phases together: set-up,
// warm-up, measuring and tear-down (load.go). A loop decides when requests are due (loop.go), and judges the
// replies (loop_reply.go, check.go). It counts them in a tally (tally.go), and the tallies make the record
// (record.go).
//
// An engine carries a loop's requests. Plain HTTP/1.1 on Linux has our own engine (epoll_linux.go, response.go),
// and everything else uses net/http (nethttp.go). Engines neither pace nor count, so every figure means the same
// with both. The engine is also the loop's clock, which lets the tests simulate time.
//
// # Invariants
//
//   - A client is in at most one place: the loop's ready queue, its heap of sleeping clients, or the engine.
//   - Any part of a request or a reply may be a secret. So no record, row or error quotes a header, a body, a
//     query or a value. Only [Load.OnFailure] sees them (failure.go).
//   - A reply cannot send the load to another host: of a captured URL, only the path and the query are used.
package httpload
