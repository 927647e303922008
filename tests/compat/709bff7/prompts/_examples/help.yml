reads first:
  vars: {question: Which port?}
  expect_calls: [{name: read_file, arguments: {path: {$contains: port}}}]
remembers:
  vars: {question: Say it again.}
  history:
    - {role: user, content: Which port?}
    - {role: assistant, tool_calls: [{id: c1, name: read_file, arguments: {path: port.txt}}]}
    - {role: tool, content: "8080", tool_result: {id: c1, name: read_file}}
    - {role: assistant, content: It is 8080.}
  expect: {$contains: "8080"}
