one file:
  vars:
    goal: Accept leap days.
    changes: [{path: date.rs, added: 12, note: null}]
  reply: '{"verdict": "approve", "reason": "It is tested."}'