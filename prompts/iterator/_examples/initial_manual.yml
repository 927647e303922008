usual:
  vars: {topic: Caching, completion_keyword: DONE, input_text: Start with the reads.}
