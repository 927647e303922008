usual:
  vars: {issue_number: 123}
