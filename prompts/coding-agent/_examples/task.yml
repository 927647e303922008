first try:
  vars: {goal: Make `parse_date` accept leap days.}

after a failure:
  vars:
    goal: Make `parse_date` accept leap days.
    test_output: "FAILED: 2024-02-29"
