# A Rust value is given as the JSON that serde would write, and a method's result as a key.
at work:
  vars:
    workspace: {root: /srv/app, branch: main, env: {RUST_LOG: debug}}
    tools: [{name: grep, note: fast, schema: {pattern: string}}]
    history:
      - Read: {path: src/main.rs}
      - Ran: {command: cargo test, output: 1 failed}
      - Waited: {as_secs: 5}
    budget: {turns_left: 7}
