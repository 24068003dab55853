rate: 5
flows:
  - name: phone
    weight: 3
    flow: register, session, idle, hold, service, deregister
    hold: 200ms..1s
  - name: sensor
    weight: 1
    flow: register, session, release, idle, update, deregister
