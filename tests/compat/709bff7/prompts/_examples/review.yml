judged:
  vars: {diff: "+loop {}"}
  expect: {verdict: reject, reason: {$contains: never}}
  judge: is_polite
