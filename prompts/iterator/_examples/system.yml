usual:
  vars: {agent_name: iterator, completion_criteria: The tests pass.}
