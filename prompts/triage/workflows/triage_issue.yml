name: Triage an issue
description: Classify a new issue, look for others like it, and label it.
version: 1
params:
  issue: {desc: The issue's number., type: integer, required: true}
  similar: {desc: How many similar issues to fetch., type: integer, default: 5}
steps:
  - id: fetch
    call: tracker.get_issue
    input_template: {number: "{{params.issue}}"}
    capture_as: issue
    success_schema: {type: object, required: [title]}
  - id: search
    call: tracker.search
    deps: [fetch]
    input_template: {query: "{{issue.title}}", limit: "{{params.similar}}"}
    capture_as: similar
  - id: classify
    call: analysis.classify
    deps: [search]
    rationale: Earlier issues show how this project uses its labels.
    input_template: {issue: "{{issue}}", similar: "{{similar}}"}
    capture_as: verdict
    success_schema:
      type: object
      required: [kind, priority]
      properties:
        kind: {enum: [bug, feature, question]}
        priority: {type: integer, minimum: 1, maximum: 3}
  - id: label
    call: tracker.add_labels
    deps: [classify]
    input_template:
      number: "{{params.issue}}"
      labels: ["{{verdict.kind}}", "p{{verdict.priority}}"]
  - id: report
    call: prompt.say
    deps: [label]
    input_template:
      text: "#{{params.issue}} is a {{verdict.kind}}. Similar issues: {{similar}}."
