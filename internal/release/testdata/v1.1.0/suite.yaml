# Every key of a suite, and a trial of every status.
title: Every key of a suite
words: {go: Go, ues: "with {} UEs"}
repeat: 2
benchmarks:
  - name: attach
    about: A few attaches.
    question:
      text: Does a higher GOGC help?
      by: [server_cpu_ns_per_op]
      among: servers
      subject: tuned
    words: {plain: the default, ues=10: with a few UEs}
    op: attach
    beside: spawn
    show: [server_cpu_ns_per_op, latency_p99_ns]
    sweep:
      ues: {from: 10, to: 20, plus: 10}
      gogc: "200"
    full:
      ues: {from: 100, to: 400, times: 2}
    servers:
      plain: busyhour rrc enb
      tuned:
        run: [busyhour, rrc, enb, --listen, "127.0.0.1:{port}"]
        env: {GOGC: "{gogc}"}
        cores: all
        ready: tcp
        timeout: 5m
    commands:
      go: busyhour rrc ue {addr} --ues {ues} --json
  - name: spawn
    question: How long does it take to start a goroutine?
    warmup: 1
    prepare: busyhour version
    exit_codes: [0]
    sweep:
      procs: [10, 0100]
    commands:
      go: busyhour micro spawn --procs {procs} --json
  - name: echo
    repeat: 1
    servers:
      go: busyhour tcp serve
    commands:
      go: busyhour tcp load {addr} --conns 2 --requests 5 --json
  - name: session
    repeat: 1
    servers:
      go: busyhour http serve
    commands:
      go: busyhour http load http://{addr} --scenario scenario.yaml --clients 2 --requests 3 --json
  - name: shop
    repeat: 1
    servers:
      go: busyhour http serve
    commands:
      go:
        run: busyhour http load http://{addr} --scenario shop.yaml --clients 2 --requests 3 --json
        warmup: 1
        exit_codes: [0, 3]
        prepare: {run: busyhour version, env: {GOGC: "200"}, timeout: 1m, exit_codes: [0]}
  - name: core
    repeat: 1
    commands:
      go: busyhour ngap load --scenario mix.yaml --subscribers subscribers.csv --json
  - name: trouble
    repeat: 1
    commands:
      absent: a-program-that-nobody-has
      refused: busyhour micro spawn --procs none
