name: Close a duplicate
description: Point an issue to the one that it repeats, and close it.
version: 1
driver_version: cautious
params:
  issue: {type: integer, required: true}
  original: {type: integer, required: true}
steps:
  - id: comment
    call: tracker.comment
    input_template:
      number: "{{params.issue}}"
      text: "This repeats #{{params.original}}, so let us carry on there."
  - id: close
    call: tracker.close
    deps: [comment]
    input_template: {number: "{{params.issue}}"}
