usual:
  vars: {max_iterations: 5, input_text: Tidy the docs.}
