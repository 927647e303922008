asks for tools:
  reply: '{"mode": "tool_request", "requests": [{"tool": "run_tests"}], "why": "To see it fail."}'

finishes:
  reply: |
    ```json
    {"mode": "feature_summary", "summary": "Leap days parse.", "status": "complete"}
    ```
