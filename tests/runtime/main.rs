//! The project's own sets, through the macro.

mod allocations;
mod catalog;
mod guarded;
mod overrides;
mod own;
mod systems;
mod workflows;

mod iterator {
    prompt_runtime::prompts!("prompts/iterator");
}
mod pipeline {
    prompt_runtime::prompts!("prompts/pipeline");
}
mod coding {
    prompt_runtime::prompts!("prompts/coding-agent");
}
mod coordination {
    prompt_runtime::prompts!("prompts/coordination");
}
mod triage {
    prompt_runtime::prompts!("prompts/triage");
}
