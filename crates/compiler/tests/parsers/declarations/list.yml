[topic, "round: u32", uv-issueNumber: u64]
