//! The built-ins that take or give more than text.

use prompt_core::filters::{Constant, Param, ParamKind, Signature};
use prompt_core::value::scalar::Comparison;

use super::{Builtin, Meaning, Operation, Operator, Position};

const OTHER: &[Param] = &[Param { names: &["other"], kind: ParamKind::Value, default: None }];

pub(super) static ROWS: &[Builtin] = &[
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Default),
        signature: &Signature {
            names: &["default"],
            params: &[Param { names: &["value"], kind: ParamKind::Value, default: None }],
            doc: "Gives `value` for an absent input. Empty text stays empty.",
            example: ["{{ 'a' | default('b') }}", "a"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Join),
        signature: &Signature {
            names: &["join"],
            params: &[Param { names: &["sep"], kind: ParamKind::Text, default: Some(Constant::Text("")) }],
            doc: "Joins a list of text or numbers.",
            example: ["{{ [1, 2] | join(', ') }}", "1, 2"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Length),
        signature: &Signature {
            names: &["length"],
            params: &[],
            doc: "Counts a list's items, or the characters of text.",
            example: ["{{ 'é!' | length }}", "2"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Json),
        signature: &Signature {
            names: &["json", "tojson"],
            params: &[],
            doc: "Compact JSON.",
            example: ["{{ ['a', 'b'] | json }}", "[\"a\",\"b\"]"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operator(Operator::Identity),
        signature: &Signature {
            names: &["safe"],
            params: &[],
            doc: "Nothing, since nothing is escaped unasked.",
            example: ["{{ '<' | safe }}", "<"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operator(Operator::Defined),
        signature: &Signature {
            names: &["defined"],
            params: &[],
            doc: "Whether an optional is present.",
            example: ["{{ 1 is defined }}", "true"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operator(Operator::Undefined),
        signature: &Signature {
            names: &["none", "None", "undefined"],
            params: &[],
            doc: "Whether an optional is absent.",
            example: ["{{ 1 is none }}", "false"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Not),
        signature: &Signature {
            names: &["not"],
            params: &[],
            doc: "The opposite of a test.",
            example: ["{{#if (not true)}}a{{else}}b{{/if}}", "b"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::All),
        signature: &Signature {
            names: &["and"],
            params: OTHER,
            doc: "Whether all of two or more are true.",
            example: ["{{#if (and 1 0)}}a{{else}}b{{/if}}", "b"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Any),
        signature: &Signature {
            names: &["or"],
            params: OTHER,
            doc: "Whether any of two or more is true.",
            example: ["{{#if (or 1 0)}}a{{else}}b{{/if}}", "a"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Compare(Comparison::Eq)),
        signature: &Signature {
            names: &["eq"],
            params: OTHER,
            doc: "As `==`.",
            example: ["{{eq 1 2}}", "false"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Compare(Comparison::Ne)),
        signature: &Signature {
            names: &["ne"],
            params: OTHER,
            doc: "As `!=`.",
            example: ["{{ne 1 2}}", "true"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Compare(Comparison::Lt)),
        signature: &Signature {
            names: &["lt"],
            params: OTHER,
            doc: "As `<`.",
            example: ["{{lt 1 2}}", "true"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Compare(Comparison::Le)),
        signature: &Signature {
            names: &["lte"],
            params: OTHER,
            doc: "As `<=`.",
            example: ["{{lte 1 2}}", "true"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Compare(Comparison::Gt)),
        signature: &Signature {
            names: &["gt"],
            params: OTHER,
            doc: "As `>`.",
            example: ["{{gt 1 2}}", "false"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Compare(Comparison::Ge)),
        signature: &Signature {
            names: &["gte"],
            params: OTHER,
            doc: "As `>=`.",
            example: ["{{gte 1 2}}", "false"],
        },
    },
];
