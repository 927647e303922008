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

prompt_runtime::prompt! {
    /// Two inline prompts can share a module.
    pub struct Greet = "Hello, {{ name }}.";
}
prompt_runtime::prompt! { struct Listed = "{% for row in rows %}{{ row.score | fixed(1) }} {% endfor %}"; }

#[test]
fn an_inline_prompt_has_its_struct_and_the_types_of_its_variables() {
    assert_eq!(Greet { name: "Ada" }.render(), "Hello, Ada.");
    assert_eq!(
        Listed { rows: &[ListedRowsItem { score: 0.25 }, ListedRowsItem { score: 2.0 }] }.render(),
        "0.2 2.0"
    );
}
