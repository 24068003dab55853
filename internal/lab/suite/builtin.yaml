# The built-in suite. Save it with `busyhour run --print-suite > suite.yaml`,
# change it, and run it with `busyhour run suite.yaml`. Without --full it is to
# take under two and a half minutes on two cores, mostly on what the answers need.
title: Go for telecom signalling
words: {go: Go, erlang: Erlang, scala: Scala}
repeat: 6 # fewer gives no 95% interval
benchmarks:
  - name: deadline
    question:
      text: &realtime Is Go fit for soft real-time signalling, beside Erlang?
      by: missed_percent
    words: &conditions
      condition=alone: when undisturbed
      condition=hogs: when two UEs hog the CPU
      condition=heap: while a live heap is collected
      share: at {} load
    about: >-
      Phones (UEs) attach to a base station (eNodeB) on one core, and each reply
      has 10 ms. Load is a share of the rate that saturates each eNodeB, so the
      faster one gets more. The heap is 64 MiB, or 512 with --full. Jitter is the
      standard deviation of the reply times. Latency is a UE's time to complete, and
      the fairness gap is how far that spreads.
    op: attach
    show: [missed_percent, reply_p999_ns, reply_max_ns, jitter_ns, completion_spread_ns, fairness_percent, offered_per_second]
    sweep:
      condition: [alone, hogs, heap]
      shares: ["25%,50%"]
      duration: [150ms]
      heap: [64MiB]
    full:
      shares: ["25%,50%,75%"]
      duration: [1s]
      heap: [512MiB]
    servers: &enbs # with enough work on each message that the eNodeB gives out before the load does
      go: {run: "busyhour rrc enb --work 10000 --condition {condition} --heap {heap}", cores: 1}
      erlang: {run: "busyhour peer erlang enb --work 10000 --condition {condition} --heap {heap}", cores: 1}
    commands:
      go: busyhour rrc deadline {addr} --condition {condition} --share {shares} --deadline 10ms --duration {duration} --json

  - name: deadline-capacity
    question: {text: *realtime, by: capacity_per_second}
    words: *conditions
    about: >-
      The highest rate of attaches at which fewer than 1% have a reply that takes
      longer than 10 ms, with the eNodeB on one core.
    op: attach
    show: [capacity_per_second, capacity_per_hour, reply_p999_ns]
    sweep:
      condition: [alone]
      duration: [50ms] # of each step of the search
      heap: [64MiB]
    full:
      condition: [alone, hogs, heap]
      duration: [300ms]
      heap: [512MiB]
    servers: *enbs
    commands:
      go: busyhour rrc deadline {addr} --condition {condition} --capacity --deadline 10ms --duration {duration} --json

  - name: attach
    question: {text: *realtime, by: server_cpu_ns_per_op}
    words: {ues: "with {} UEs", cores=1: on one core, cores: "on {} cores"}
    about: >-
      All UEs at once attach to an eNodeB over TCP and detach again, in eleven
      RRC messages each. Latency runs from a UE's first message to its last.
    op: attach
    show: [server_cpu_ns_per_op, ns_per_op, latency_p50_ns, latency_p99_ns, server_peak_rss_bytes]
    sweep:
      cores: [all]
      ues: [500, 2000]
    full: # replaces those values under --full
      cores: {from: 1, to: 8, times: 2}
      ues: [1000, 5000, 10000]
    servers:
      go: {run: busyhour rrc enb, cores: "{cores}"}
      erlang: {run: busyhour peer erlang enb, cores: "{cores}"}
    commands:
      go: busyhour rrc ue {addr} --ues {ues} --warmup 50ms --json

  - name: attach-work
    question: *realtime
    about: >-
      The same storm, with a synthetic computation on each of the six messages
      that the eNodeB receives. The more of it there is, the more this measures
      that computation and the less it measures signalling.
    op: attach
    show: [server_cpu_ns_per_op, ns_per_op, latency_p50_ns, latency_p99_ns, server_peak_rss_bytes]
    beside: work
    sweep:
      work: [5000]
      cores: [all]
      ues: [400]
    full:
      cores: {from: 1, to: 8, times: 2}
      ues: [1000, 5000, 10000]
    servers:
      go: {run: "busyhour rrc enb --work {work}", cores: "{cores}"}
      erlang: {run: "busyhour peer erlang enb --work {work}", cores: "{cores}"}
    commands:
      go: busyhour rrc ue {addr} --ues {ues} --warmup 50ms --json

  - name: work
    question: *realtime
    about: >-
      Two processes take turns at the eNodeB's synthetic computation. A turn is
      as many rounds as a whole attach has in attach-work.
    op: turn
    show: [ns_per_op, cpu_ns_per_op, peak_rss_bytes, checksum]
    sweep:
      work: [30000]
    commands:
      go: busyhour micro work --work {work} --turns 400 --json
      erlang: busyhour peer erlang work --work {work} --turns 400 --json

  - name: codec
    question: *realtime
    about: >-
      An RRC reconfiguration in unaligned PER, grown by adding neighbour cells.
      Both codecs are compiled from the same ASN.1 module.
    op: round trip
    show: [decode_ns, encode_ns, decode_arena_ns, bytes, peak_rss_bytes]
    sweep:
      cells: [1, 32, 1024]
      duration: [15ms]
    full:
      cells: {from: 1, to: 1024, times: 4}
      duration: [200ms]
    commands:
      go: busyhour micro codec --cells {cells} --duration {duration} --json
      erlang: busyhour peer erlang codec --cells {cells} --duration {duration} --json

  - name: signal
    question: &primitives What do the runtime's primitives cost?
    words: {procs: "among {} processes"}
    about: A signal goes round a ring of lightweight processes.
    op: signal
    show: [ns_per_op, cpu_ns_per_op, peak_rss_bytes]
    sweep:
      procs: [10, 10000]
      signals: [100000]
    full:
      procs: {from: 10, to: 100000, times: 10}
      signals: [2000000]
    commands:
      go: busyhour micro signal --procs {procs} --signals {signals} --json
      erlang: busyhour peer erlang signal --procs {procs} --signals {signals} --json

  - name: message
    question: *primitives
    words: {mode=share: when shared, mode=copy: when copied, size: "at {} bytes", procs: "among {} processes"}
    about: >-
      A message of so many bytes goes to and fro between two processes, or round a
      ring of more. It is shared (a slice, a binary) or copied at each step (a copy, a list).
    op: message
    show: [ns_per_op, cpu_ns_per_op, peak_rss_bytes]
    sweep:
      mode: [share, copy]
      size: [4096]
      procs: [2]
      messages: [20000]
    full:
      messages: [50000]
      procs: [2, 100]
      size: {from: 32, to: 131072, times: 4}
    commands:
      go: busyhour micro message --mode {mode} --size {size} --procs {procs} --messages {messages} --json
      erlang: busyhour peer erlang message --mode {mode} --size {size} --procs {procs} --messages {messages} --json

  - name: spawn
    question: *primitives
    words: {threads=1: on one thread, threads=2: on two threads, procs: "with {} processes"}
    about: Each process spawns the next and ends, on one thread and on two.
    op: spawn
    show: [ns_per_op, cpu_ns_per_op, peak_rss_bytes]
    sweep:
      threads: [1, 2]
      procs: [50000]
    full:
      procs: [10000, 100000, 1000000]
    commands:
      go: busyhour micro spawn --procs {procs} --threads {threads} --json
      erlang: busyhour peer erlang spawn --procs {procs} --threads {threads} --json

  - name: memory
    question: *primitives
    words: {procs: "with {} processes"}
    about: >-
      Resident size as idle processes are added, fitted as bytes a process plus
      a base. Go's is a bare program: in the other benchmarks, its peak memory
      includes the rest of busyhour.
    op: process
    show: [bytes_per_process, base_bytes, peak_rss_bytes]
    sweep:
      procs: [30000]
    full:
      procs: [10000, 100000, 250000]
    commands:
      go: busyhour micro memory --procs {procs} --json
      erlang: busyhour peer erlang memory --procs {procs} --json

  - name: megaco
    question:
      text: &encoding Which H.248 encoding is smallest, and which fastest?
      by: [bytes, total_ns]
      among: encoding
    words: {per: PER, per_native: native PER, ber: BER, ber_native: native BER, pretty: pretty text, compact: compact text}
    about: >-
      One message of an H.248 call flow is decoded and encoded again, in each
      encoding. The native ones skip the mapping to the model that all encodings
      share. In the details, erlang-flex is Erlang with a scanner in C for text.
    op: message
    show: [total_ns, decode_ns, encode_ns, bytes]
    commands:
      go: busyhour megaco bench --dialect otp --duration 15ms --json
      erlang: busyhour megaco bench --impl erlang --duration 15ms --json
      erlang-flex: busyhour megaco bench --impl erlang-flex --duration 15ms --json

  - name: mstone
    question: *encoding
    about: >-
      Two workers for each H.248 encoding decode and encode the call flow, all at
      once, as cores are added.
    op: message
    show: [messages_per_second, cpu_ns_per_op, peak_rss_bytes]
    sweep:
      duration: [25ms]
    full:
      duration: [200ms]
    commands:
      go: busyhour megaco mstone --dialect otp --duration {duration} --json
      erlang: busyhour megaco mstone --impl erlang --duration {duration} --json

  - name: echo
    question:
      text: Which server design for many connections?
      by: [server_cpu_ns_per_op, server_bytes_per_conn]
    words: {active: "with {} talking", conns: "at {} connections", conns=1200: "at 1,200 connections"}
    about: >-
      Three designs of server, each on one core, echo 1,000 bytes. A share of the
      connections talks, with one request at a time on each, and the rest idle.
      Memory is the server's own, without the kernel's sockets.
    op: request
    show: [server_cpu_ns_per_op, latency_p50_ns, latency_p99_ns, server_bytes_per_conn, cpu_ns_per_op]
    sweep:
      active: [1%, 100%]
      conns: [1200]
      duration: [50ms]
    full:
      active: [1%, 100%]
      conns: [10000, 40000, 100000]
      duration: [2s]
    servers:
      epoll: {run: "busyhour tcp serve --engine epoll --conns {conns}", cores: 1}
      select: {run: "busyhour tcp serve --engine select --conns {conns}", cores: 1}
      goroutine: {run: "busyhour tcp serve --engine goroutine --conns {conns}", cores: 1}
    commands:
      go: busyhour tcp load {addr} --conns {conns} --active {active} --size 1000 --warmup 10ms --duration {duration} --json

  - name: round-trip
    question:
      text: &jvm Is the JVM faster at small round trips?
      by: [latency_p50_ns, requests_per_second]
      subject: scala
    words:
      epoll: Go on epoll
      goroutine: Go with goroutines
      nodelay: with TCP_NODELAY {}
      jit=quick: without the JVM's optimizing compiler, which needs the longer trials of --full
    about: >-
      100 connections of a Go client send Ping and wait for Pong. The servers epoll
      and goroutine are in Go, and scala is on the JVM. A short trial leaves its
      optimizing compiler off (jit=quick), so the JVM may do better with --full.
    op: ping
    show: &ping-metrics [latency_p50_ns, latency_p99_ns, requests_per_second, server_cpu_ns_per_op, server_peak_rss_bytes]
    sweep: &ping-sweep
      nodelay: ["on"]
      requests: [50] # on each connection
      warmup: [20ms]
      jit: [quick] # the JVM's optimizing compiler cannot settle in so short a trial
    full: &ping-full
      nodelay: ["on", "off"]
      requests: [3000]
      warmup: [2s]
      jit: [full]
    servers: &ping-servers
      epoll: {run: "busyhour tcp serve --engine epoll --reply Pong --nodelay {nodelay}", cores: 1}
      goroutine: {run: "busyhour tcp serve --engine goroutine --reply Pong --nodelay {nodelay}", cores: 1}
      erlang: {run: "busyhour peer erlang tcp-serve --reply Pong --nodelay {nodelay}", cores: 1}
      scala: {run: "busyhour peer scala tcp-serve --jit {jit} --reply Pong --nodelay {nodelay}", cores: 1}
    commands:
      go: &ping-client busyhour tcp load {addr} --conns 100 --requests {requests} --expect Pong --nodelay {nodelay} --warmup {warmup} --json

  - name: pingpong
    question: *jvm
    about: >-
      Every client against every server: 100 connections send Ping and wait for
      Pong. Latency is the time of one round trip, and throughput counts all 100
      connections together, so neither follows from the other alone.
    op: ping
    repeat: 1 # no answer rests on it, and six would take a quarter of the run
    show: *ping-metrics
    sweep: *ping-sweep
    full: *ping-full
    servers: *ping-servers
    commands:
      go: *ping-client
      erlang: busyhour peer erlang tcp-load {addr} --conns 100 --requests {requests} --expect Pong --nodelay {nodelay} --warmup {warmup} --json
      scala: busyhour peer scala tcp-load {addr} --jit {jit} --conns 100 --requests {requests} --expect Pong --nodelay {nodelay} --warmup {warmup} --json

  - name: core
    question: {text: What does hiding the IMSI cost a 5G core?, by: server_cpu_ns_per_op}
    words: {plain: a plain IMSI, profile-a: a SUCI of profile A, ues: "with {} UEs"}
    about: >-
      Phones (UEs) register with the stand-in AMF over NGAP, with real authentication
      and ciphering. Each opens a session, goes idle, comes back and deregisters.
      The stand-in is no real core, so this is the least that those cost.
    op: flow
    show: [server_cpu_ns_per_op, cpu_ns_per_op, ns_per_op, step_register_latency_p99_ns, server_peak_rss_bytes]
    sweep:
      ues: [1500]
    full:
      ues: [20000]
    commands:
      plain: busyhour ngap load --ues {ues} --json
      profile-a: busyhour ngap load --ues {ues} --suci a --json

  - name: http
    about: >-
      Each client logs in to a REST service, and changes its session again and
      again, at a fixed rate in all. Latency runs from when a request was due.
    op: request
    show: [latency_p99_ns, latency_p50_ns, server_cpu_ns_per_op, cpu_ns_per_op, server_peak_rss_bytes]
    sweep:
      rate: [10000]
      duration: [150ms]
    full:
      rate: [1000, 2000, 5000, 10000, 20000]
      duration: [3s]
    commands:
      go: busyhour http load --clients 20 --rate {rate} --warmup 20ms --duration {duration} --json

  - name: tune
    question: Which GOGC?
    about: >-
      The same service is started afresh under each GOGC, and gets 10,000 requests
      a second.
    op: request
    sweep:
      duration: [120ms]
    full:
      duration: [3s]
    commands:
      go: busyhour tune --repeat 1 --rate 10000 --warmup 20ms --duration {duration} --json

  - name: soak
    question: Does the service leak?
    about: >-
      The same service gets 5,000 requests a second, and then none, while its live
      heap, goroutines and descriptors are watched. It takes 10 s to tell.
    op: request
    repeat: 1 # a soak gives its own verdict
    sweep:
      duration: [10500ms]
      settle: [500ms]
    full:
      duration: [1m]
      settle: [10s]
    commands:
      go: busyhour soak --rate 5000 --duration {duration} --settle {settle} --json
