a crash:
  vars: {subject: Stop the crash on an empty config file}
  expect: {kind: fix}
a new flag:
  vars: {subject: Add a --quiet flag}
  expect: {kind: {$not: docs}}
