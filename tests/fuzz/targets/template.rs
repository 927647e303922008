#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let modes: [&[u8]; 3] = [b"models = ['a', 'b']\nsuffix = 'End'", b"whitespace = 'keep'", b"whitespace = 'trim'"];
    prompt_fuzz::exercise(&[("p.md", bytes), ("_p.md", b"{{ a }}"), ("prompts.toml", modes[bytes.len() % 3])]);
});
