# `promptc test prompts` compares each of these with its snapshot, and `promptc preview prompts` shows them.
small:
  vars:
    title: Retry on timeout
    files: [src/net.rs, tests/net.rs]
