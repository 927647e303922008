steps:
  - {id: first, call: t, deps: [second]}
  - {id: second, call: t, deps: [first]}
