usual:
  vars: {iteration: 2, completion_keyword: DONE}
