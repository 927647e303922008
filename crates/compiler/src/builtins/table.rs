//! The built-ins that take or give more than text.

use prompt_core::filters::{Constant, Param, ParamKind, Signature};
use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;

use super::{Builtin, Meaning, Operation, Operator, Position};

const OTHER: &[Param] = &[Param { names: &["other"], kind: ParamKind::Value, default: None }];

pub(super) static ROWS: &[Builtin] = &[
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Default),
        signature: &Signature {
            names: &["default"],
            params: &[
                Param { names: &["value", "default_value"], kind: ParamKind::Value, default: None },
                Param { names: &["boolean"], kind: ParamKind::Flag, default: Some(Constant::Flag(false)) },
            ],
            doc: "Replaces a missing value. `default(x, true)` also replaces false values.",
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
            params: &[Param {
                names: &["indent"],
                kind: ParamKind::Count { least: 0, most: 16 },
                default: Some(Constant::Count(0)),
            }],
            doc: "JSON, with keys as they were declared. It is compact unless `indent` is given.",
            example: ["{{ ['a', 'b'] | json }}", "[\"a\",\"b\"]"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operator(Operator::At(0)),
        signature: &Signature {
            names: &["first"],
            params: &[],
            doc: "The first item or character, which is optional.",
            example: ["{{ [1, 2] | first | default(0) }}", "1"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operator(Operator::At(-1)),
        signature: &Signature {
            names: &["last"],
            params: &[],
            doc: "The last item or character, which is optional.",
            example: ["{{ 'ab' | last | default('') }}", "b"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Reverse),
        signature: &Signature {
            names: &["reverse"],
            params: &[],
            doc: "A list or text, backwards.",
            example: ["{{ [1, 2] | reverse | join }}", "21"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Attribute),
        signature: &Signature {
            names: &["map"],
            params: &[Param { names: &["attribute"], kind: ParamKind::Text, default: None }],
            doc: "One field of each item. The name may have dots.",
            example: ["{{ users | map(attribute='name') | join(', ') }}", "ann, bo"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operator(Operator::Items),
        signature: &Signature {
            names: &["items"],
            params: &[],
            doc: "Marks a loop as one over keys and values.",
            example: ["{% for k, v in sizes | items %}{{ k }}={{ v }}{% endfor %}", "a=1"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Apply(Op::Abs)),
        signature: &Signature {
            names: &["abs"],
            params: &[],
            doc: "A number without its sign.",
            example: ["{{ -2 | abs }}", "2"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Apply(Op::Round)),
        signature: &Signature {
            names: &["round"],
            params: &[Param {
                names: &["precision"],
                kind: ParamKind::Count { least: 0, most: 15 },
                default: Some(Constant::Count(0)),
            }],
            doc: "Rounds to `precision` decimals, with halves away from zero.",
            example: ["{{ 2.25 | round(1) }}", "2.3"],
        },
    },
    Builtin {
        position: Position::Filter,
        meaning: Meaning::Operator(Operator::Fixed),
        signature: &prompt_core::filters::table::FIXED.row.signature,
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
        position: Position::Test,
        meaning: Meaning::Operation(Operation::Apply(Op::StartsWith)),
        signature: &Signature {
            names: &["startingwith", "starting_with", "startswith", "starts_with"],
            params: &[Param { names: &["prefix"], kind: ParamKind::Value, default: None }],
            doc: "Whether text starts so.",
            example: ["{{ 'ab' is startingwith('a') }}", "true"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operation(Operation::Apply(Op::EndsWith)),
        signature: &Signature {
            names: &["endingwith", "ending_with", "endswith", "ends_with"],
            params: &[Param { names: &["suffix"], kind: ParamKind::Value, default: None }],
            doc: "Whether text ends so.",
            example: ["{{ 'ab' is endingwith('a') }}", "false"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operator(Operator::Contains),
        signature: &Signature {
            names: &["containing", "contains"],
            params: &[Param { names: &["value"], kind: ParamKind::Value, default: None }],
            doc: "As `in`, the other way round.",
            example: ["{{ [1, 2] is containing(2) }}", "true"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operator(Operator::HasRemainder(1)),
        signature: &Signature {
            names: &["odd"],
            params: &[],
            doc: "Whether a number is odd.",
            example: ["{{ 3 is odd }}", "true"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operator(Operator::HasRemainder(0)),
        signature: &Signature {
            names: &["even"],
            params: &[],
            doc: "Whether a number is even.",
            example: ["{{ 3 is even }}", "false"],
        },
    },
    Builtin {
        position: Position::Test,
        meaning: Meaning::Operator(Operator::HasRemainder(0)),
        signature: &Signature {
            names: &["divisibleby"],
            params: &[Param { names: &["divisor"], kind: ParamKind::Value, default: None }],
            doc: "Whether it divides a number.",
            example: ["{{ 9 is divisibleby(3) }}", "true"],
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
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operator(Operator::Lookup),
        signature: &Signature {
            names: &["lookup"],
            params: &[Param { names: &["key"], kind: ParamKind::Value, default: None }],
            doc: "As `a[key]`.",
            example: ["{{#if (lookup [1, 2] 1)}}a{{/if}}", "a"],
        },
    },
    Builtin {
        position: Position::Helper,
        meaning: Meaning::Operation(Operation::Length),
        signature: &Signature {
            names: &["len"],
            params: &[],
            doc: "As `length`.",
            example: ["{{len 'abc'}}", "3"],
        },
    },
    Builtin {
        position: Position::Method,
        meaning: Meaning::Operation(Operation::Length),
        signature: &Signature {
            names: &["len"],
            params: &[],
            doc: "As `length`.",
            example: ["{{ 'abc'.len() }}", "3"],
        },
    },
    Builtin {
        position: Position::Method,
        meaning: Meaning::Operator(Operator::IsEmpty),
        signature: &Signature {
            names: &["is_empty"],
            params: &[],
            doc: "Whether the length is 0.",
            example: ["{{ ''.is_empty() }}", "true"],
        },
    },
    Builtin {
        position: Position::Method,
        meaning: Meaning::Operator(Operator::Defined),
        signature: &Signature {
            names: &["is_some"],
            params: &[],
            doc: "As `is defined`.",
            example: ["{{ [1][0].is_some() }}", "true"],
        },
    },
    Builtin {
        position: Position::Method,
        meaning: Meaning::Operator(Operator::Undefined),
        signature: &Signature {
            names: &["is_none"],
            params: &[],
            doc: "As `is none`.",
            example: ["{{ [1][5].is_none() }}", "true"],
        },
    },
    Builtin {
        position: Position::Method,
        meaning: Meaning::Operation(Operation::Keys),
        signature: &Signature {
            names: &["keys"],
            params: &[],
            doc: "A list of a map's keys.",
            example: ["{{ sizes.keys() | join }}", "a"],
        },
    },
    Builtin {
        position: Position::Method,
        meaning: Meaning::Operation(Operation::Values),
        signature: &Signature {
            names: &["values"],
            params: &[],
            doc: "A list of a map's values.",
            example: ["{{ sizes.values() | join }}", "1"],
        },
    },
];
