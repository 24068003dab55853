terminations:
  line/1: 0x20000001
  rtp/$: 0x40000000/$5c
digitMaps: {national: 0x0010}
packages:
  - name: acme
    id: 0x8001
    extends: nt
    properties:
      - {name: realm, id: 1, type: string}
    statistics:
      - {name: loss, id: 9, type: fixedPoint}
    events:
      - {name: hum, id: 1, parameters: [{name: mains, id: 1, type: boolean}]}
    signals:
      - {name: beep, id: 1, parameters: [{name: level, id: 1, type: enumeration, values: {soft: 1, loud: 2}}]}
