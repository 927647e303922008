beside others:
  vars:
    task: Add retries to the client.
    coordinated: true
    state:
      interfaces: [{owner: net, signature: "fn send(Request) -> Response"}]
      claims: [{owner: net, file: src/net.rs}]

nothing held:
  vars: {task: Add retries to the client., coordinated: true, state: {interfaces: [], claims: []}}

alone:
  vars: {task: Add retries to the client., coordinated: false}
