//! Typed replies and whole requests, through generated code.

mod budget;
mod properties;
mod requests;
mod types;

mod prompts {
    prompt_runtime::prompts!("tests/fixtures/replies");
}

mod own_tools {
    prompt_runtime::prompts!("tests/fixtures/own-tools");
}

mod replies {
    /// A judgement.
    #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
    #[serde(rename_all = "camelCase")]
    pub(crate) struct Verdict {
        /// Why.
        pub the_reason: Option<String>,
        pub outcome: Outcome,
        #[schemars(range(max = 5))]
        pub marks: u8,
        pub appeal: Option<Box<Verdict>>,
    }

    #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
    pub(crate) enum Outcome {
        Pass,
        Fail { count: u32 },
    }
}
