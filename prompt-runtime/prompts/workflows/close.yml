params:
  issue: {type: integer, required: true}
steps:
  - id: close
    call: tracker.close
    input_template: {number: "{{params.issue}}"}
