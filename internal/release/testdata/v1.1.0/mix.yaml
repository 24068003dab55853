# Every key of a scenario of 'busyhour ngap load'.
rate: 200
flows:
  - name: phone
    weight: 2
    flow: register, session, idle, hold, service, deregister
    hold: 1ms..3ms
  - name: passer-by
    flow: register, deregister
