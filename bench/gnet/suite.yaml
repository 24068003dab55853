# Our engines beside gnet. From this folder:
#
#   go build -tags poll_opt . && busyhour run suite.yaml
benchmarks:
  - name: echo-gnet
    about: >-
      An echo of 1,000 bytes on every connection at once, with one core for the
      server. gnet is built with its faster poller, and run in both of its modes.
    op: request
    repeat: 9
    show: [server_cpu_ns_per_op, cpu_ns_per_op, requests_per_second, server_bytes_per_conn]
    sweep:
      conns: [100, 10000]
    servers:
      epoll: {run: "busyhour tcp serve --engine epoll", cores: 1}
      goroutine: {run: "busyhour tcp serve --engine goroutine", cores: 1}
      gnet: {run: "./gnet -listen {addr}", cores: 1}
      gnet-edge: {run: "./gnet -listen {addr} -edge", cores: 1}
    commands:
      go: busyhour tcp load {addr} --conns {conns} --size 1000 --warmup 100ms --duration 500ms --json
