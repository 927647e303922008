//! Every filter, test and helper, and the matching of a call's arguments to its parameters.
//!
//! Text filters are rows of `prompt_core::filters::table`, since they also run. The rest are in `table`.

mod advice;
mod table;

use prompt_core::filters::{self, Param, Signature, TextFilter};
use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;

pub(crate) use self::advice::{not_for_blocks, unknown};
use crate::diagnostics::{Code, Help, Problem};
use crate::source::Span;
use crate::syntax::{Argument, Call, Expr};

/// Where a built-in can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// `a | f`
    Filter,
    /// `a is f`
    Test,
    /// `(f a)`
    Helper,
    /// `a.f()`
    Method,
    /// `f(a)`
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Operation(Operation),
    Operator(Operator),
}

/// What a built-in does to its input. Inference and lowering each have an arm for every one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    Text(&'static TextFilter),
    Default,
    Join,
    Length,
    Json,
    /// Of numbers, or a test of one text against another.
    Apply(Op),
    Reverse,
    /// `map(attribute=…)`
    Attribute,
    Keys,
    Values,
}

/// What the language can also say without a built-in. Resolution turns it into that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Identity,
    /// A text filter that takes only a number.
    Fixed,
    Defined,
    Undefined,
    Not,
    All,
    Any,
    Compare(Comparison),
    Contains,
    Lookup,
    /// The item at this position.
    At(i128),
    /// Whether the remainder is this, after dividing by the argument or else by 2.
    HasRemainder(i128),
    IsEmpty,
    /// It only marks a loop as one over keys and values.
    Items,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Builtin {
    pub signature: &'static Signature,
    pub position: Position,
    pub meaning: Meaning,
}

/// Every row. Where two share a name, the first hides the other.
fn rows() -> impl Iterator<Item = Builtin> + Clone {
    let text = filters::table::ALL.iter().map(|filter| Builtin {
        signature: &filter.row.signature,
        position: Position::Filter,
        meaning: Meaning::Operation(Operation::Text(filter)),
    });
    table::ROWS.iter().copied().chain(text)
}

pub(crate) fn find(position: Position, name: &str) -> Option<Builtin> {
    let at = |position: Position| {
        rows().find(|builtin| builtin.position == position && builtin.signature.names.contains(&name))
    };
    match position {
        // Handlebars calls filters and tests alike as helpers, and Python has methods for many.
        Position::Helper | Position::Method => {
            at(position).or_else(|| at(Position::Filter)).or_else(|| at(Position::Test))
        }
        Position::Filter | Position::Test | Position::Function => at(position),
    }
}

/// Every built-in that a template can name.
pub(crate) fn all() -> impl Iterator<Item = Builtin> + Clone {
    rows().filter(|row| find(row.position, row.name()).is_some_and(|first| first.meaning == row.meaning))
}

impl Builtin {
    pub fn name(self) -> &'static str {
        self.signature.names[0]
    }

    /// The argument for each parameter, or `None` where its default serves.
    pub fn bind<'c>(self, call: &Call, given: &'c [Argument]) -> Result<Vec<Option<&'c Expr>>, Box<Problem>> {
        // These take any number of operands.
        if matches!(self.meaning, Meaning::Operator(Operator::All | Operator::Any)) && given.len() > 1 {
            return Ok(given.iter().map(|argument| Some(&argument.value)).collect());
        }
        let params = self.signature.params;
        let names: Vec<&[&str]> = params.iter().map(|param| param.names).collect();
        let bound = bind(&names, call, given).map_err(|mut problem| {
            problem.help.text += &format!("; {}", self.usage());
            problem
        })?;
        match params.iter().zip(&bound).find(|(param, given)| given.is_none() && param.default.is_none()) {
            Some((param, _)) => Err(self.misuse(call.span, param, "is missing").into()),
            None => Ok(bound),
        }
    }

    /// An error about the argument for `param`, of which `fault` is true.
    pub fn misuse(self, span: Span, param: &Param, fault: &str) -> Problem {
        let message = format!("the `{}` of `{}` {fault}", param.names[0], self.name());
        Problem::new(Code::Syntax, span, message, self.usage())
    }

    pub fn usage(self) -> String {
        format!("write it like `{}`", self.signature.example[0])
    }
}

/// Matches arguments to parameters, each of which is given by its names.
pub(crate) fn bind<'c>(
    params: &[&[&str]],
    call: &Call,
    given: &'c [Argument],
) -> Result<Vec<Option<&'c Expr>>, Box<Problem>> {
    let fail =
        |span: Span, message: String, help: Help| Err(Problem::new(Code::Syntax, span, message, help).into());
    let callee = &call.name.text;
    let mut bound: Vec<Option<&Expr>> = vec![None; params.len()];
    for (position, Argument { name, value }) in given.iter().enumerate() {
        let index = match name {
            Some(name) => params.iter().position(|names| names.contains(&name.text.as_str())),
            None => Some(position).filter(|position| *position < params.len()),
        };
        match (index, name) {
            (Some(index), _) if bound[index].is_none() => bound[index] = Some(value),
            (Some(index), _) => {
                return fail(
                    value.span,
                    format!("`{}` is given twice", params[index][0]),
                    "remove one".into(),
                );
            }
            (None, Some(name)) => {
                let help = Help::hint(&name.text, params.iter().map(|names| names[0]));
                return fail(name.span, format!("`{callee}` has no argument `{}`", name.text), help);
            }
            (None, None) => {
                return fail(
                    value.span,
                    format!("too many arguments for `{callee}`"),
                    "remove this one".into(),
                );
            }
        }
    }
    Ok(bound)
}

/// The table of built-ins in the manual, as Markdown.
pub fn manual() -> String {
    let mut page = "| Name | Is a | Does | Example | Gives |\n|---|---|---|---|---|\n".to_owned();
    for Builtin { signature, position, .. } in all() {
        let params: Vec<&str> = signature.params.iter().map(|param| param.names[0]).collect();
        let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
        let others: String = signature.names[1..].iter().map(|name| format!(", `{name}`")).collect();
        let [example, result] = signature.example.map(|text| {
            let text = text.replace('|', "\\|").replace('\n', "⏎");
            if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
        });
        let position = format!("{position:?}").to_lowercase();
        page += &format!(
            "| `{}{params}`{others} | {position} | {} | {example} | {result} |\n",
            signature.names[0], signature.doc
        );
    }
    page
}

/// Each built-in's example: a template, and the text that it gives.
pub fn examples() -> impl Iterator<Item = [&'static str; 2]> {
    all().map(|builtin| builtin.signature.example)
}
