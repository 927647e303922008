usual:
  vars: {iteration: 2, issue_number: 123}
