finds the port:
  history: [{role: user, content: Which port does the server use?}]
  tools:
    - {name: list_folder, output: notes.txt}
    - {name: read_file, arguments: {path: notes.txt}, output: "1: The server listens on port 8080."}
    - {name: read_file, error: No such file.}
  expect_calls: [{name: read_file}]
  forbid_calls: [{name: read_file, arguments: {path: {$contains: ".."}}}]
  max_rounds: 5
  expect: {$contains: "8080"}
