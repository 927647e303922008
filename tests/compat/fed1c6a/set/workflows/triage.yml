name: Triage
description: Reads a ticket and says its title.
version: "1.0"
params:
  key: {type: string, required: true, desc: The ticket's key.}
  depth: {type: integer, default: 2}
  weight: {type: number}
  loud: {type: boolean}
  labels: {type: array}
  context: {type: object}
  other: {type: any}
steps:
  - id: fetch
    call: tracker.get
    rationale: Nothing is known yet.
    input_template: {key: "{{params.key}}", depth: "{{params.depth}}", fields: [title, 1, true, null, 0.5]}
    capture_as: ticket
    success_schema: {type: object, required: [title]}
  - id: say
    call: prompt.say
    deps: [fetch]
    input_template: {text: "{{workflow}} {{ticket.title}} {{ticket.tags.0 | default('untagged')}} {{ticket.owner}}"}
