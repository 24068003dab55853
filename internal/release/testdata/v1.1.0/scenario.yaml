# Every key of a scenario, for 'busyhour http serve'.
headers:
  X-Client: client ${client}
setup:
  - name: login
    request: POST /sessions
    json: {user: "user-${client}", password: any}
    expect: 201
    capture:
      session: header.Location
      token: json.token
steps:
  - name: patch
    request: PATCH ${session}
    headers:
      Authorization: Bearer ${token}
      Content-Type: application/json
    body: '{"count": ${request}}'
  - name: upload
    request: PATCH ${session}
    headers: {Authorization: "Bearer ${token}"}
    file: body.json
    expect: 2xx
  - request: GET /sessions/none
    expect: [401, 404]
teardown:
  - name: logout
    request: DELETE ${session}
    headers: {Authorization: "Bearer ${token}"}
    expect: 204
