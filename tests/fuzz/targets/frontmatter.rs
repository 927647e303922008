#![no_main]

// Workflows and `prompts.toml` go through the same YAML and TOML readers.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let between = |line: &[u8]| [line, bytes, b"\n", line, b"# A\n{{ a }}{% if b %} B{% endif %}"].concat();
    prompt_fuzz::exercise(&[("p.md", &between(b"---\n")), ("q.md", &between(b"+++\n")), ("workflows/w.yml", bytes), ("prompts.toml", bytes)]);
});
