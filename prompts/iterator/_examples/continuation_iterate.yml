usual:
  vars: {iteration: 2, max_iterations: 5, remaining: 3}

last:
  vars: {iteration: 5, max_iterations: 5, remaining: 0}
