#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let prompt = b"---\noutput_schema: schemas/s.json\n---\n{uv-a} {input_text}";
    prompt_fuzz::exercise(&[
        ("steps_registry.json", bytes),
        ("schemas/s.json", bytes),
        ("prompts/system.md", prompt),
        ("prompts/steps/initial/issue/f_default.md", prompt),
        ("prompts/steps/retry/plan/f_failed_dirty.md", prompt),
    ]);
});
