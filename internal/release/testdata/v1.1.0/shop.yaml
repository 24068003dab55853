# The keys of a scenario for rows, random values, checks and pauses, for 'busyhour http serve'.
csv:
  users: users.csv
  plans: {file: plans.csv, per: request, reuse: true, columns: [name, price], separator: ";", allow_empty: true}
random:
  count: 1..1000
  id: uuid
  pin: {value: 8 digits, per: client}
  colour: [red, green]
setup:
  - request: POST /sessions
    json: {user: "${users.full_name}", password: "${pin}"}
    capture: {session: header.Location, token: json.token}
    check:
      contains: token
      matches: '"token"'
      json.token:
      header.X-Absent: null
    pause: 1ms..2ms
steps:
  - request: PATCH ${session}
    headers: {Authorization: "Bearer ${token}", X-Request: "${id} ${colour} ${plans.name} ${plans.price}"}
    json: {count: ${count}}
    check: {lacks: error}
  - pause: 1ms
