params:
  key: {type: string, required: true}
steps:
  - id: fetch
    call: tracker.get
    input_template: {key: "{{params.key}}"}
    capture_as: ticket
    success_schema: {type: object, required: [title]}
  - id: say
    call: prompt.say
    deps: [fetch]
    input_template: {text: "{{params.key}}: {{ticket.title}}"}