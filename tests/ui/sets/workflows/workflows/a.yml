steps:
  - {id: fetch, call: get, capture_as: ticket}
  - {id: fetch, call: get}
  - id: say
    call: prompt.say
    deps: [fetsh]
    input_template:
      text: |
        Title: {{ticket.title}}
        Key: {{tiket.key}}
