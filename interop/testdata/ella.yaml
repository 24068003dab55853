logging:
  system: {level: warn, output: stdout}
  audit: {output: file, path: /tmp/ella/audit.log}
db: {path: /tmp/ella/ella.db}
interfaces:
  n2: {address: 127.0.0.1, port: 38412}
  n3: {name: n3}
  n6: {name: n6}
  api: {address: 127.0.0.1, port: 5002}
xdp: {attach-mode: generic}
telemetry: {enabled: false}
