//! The rule that an untrusted value cannot close the delimiters round it.
//!
//! Text either goes straight to the prompt, or is first kept: by `set`, or by a `filter` block that escapes. Kept text
//! has delimiters of its own. A value is checked against those when it is written, and the kept text is checked
//! again wherever it is printed.

use prompt_core::filters::table::{
    ESCAPE_CLOSING_TAGS, ESCAPE_LAST_BACKSLASH, FENCE, INSIDE_QUOTES, LIMIT_BLOCK, REPLACE, REVERSE_TEXT,
};
use prompt_core::program::{Expr, FilterCall};

use super::Lowerer;
use super::typed::{Escapes, Trust};
use crate::builtins::Operation;
use crate::checks::delimiters::{Delimiter, Delimiters, Quote};
use crate::diagnostics::{Code, Problem};
use crate::resolve::{self, Call, ExprKind, Node};
use crate::source::Span;

/// The text that is being written.
#[derive(Default)]
pub(super) struct Output {
    /// `None` where no rule needs them, since following them means reading all the text.
    pub delimiters: Option<Delimiters>,
    /// Whether the text is kept, so that a later filter may still escape it.
    pub is_kept: bool,
    /// The least trusted of what has been printed.
    pub trust: Trust,
    /// What was open at each untrusted value.
    pub surroundings: Vec<Vec<Delimiter>>,
}

/// One placeholder, or one `filter` block that escapes.
pub(super) struct Printed<'p> {
    pub trust: Trust,
    pub span: Span,
    pub last_filter: Option<&'p Call>,
    /// The template's text right after it.
    pub next: &'p str,
}

impl Output {
    /// An empty text of the same template.
    pub fn restarted(&self) -> Self {
        Self { delimiters: self.delimiters.as_ref().map(Delimiters::restarted), ..Self::default() }
    }

    pub fn read(&mut self, text: &str) {
        self.delimiters.iter_mut().for_each(|delimiters| delimiters.read(text));
    }

    pub fn open(&self, next: &str) -> Vec<Delimiter> {
        self.delimiters.as_ref().map(|delimiters| delimiters.open(next)).unwrap_or_default()
    }

    /// Adds what another branch has left open.
    pub fn join(&mut self, other: Option<Delimiters>) {
        if let Some((own, other)) = self.delimiters.as_mut().zip(other) {
            own.join(other);
        }
    }
}

impl Lowerer<'_> {
    /// The output at the start of a template that consists of `parts`.
    pub(super) fn first_output(&self, parts: [&[Node]; 2]) -> Output {
        let has_untrusted = self.signature.fields.iter().any(|field| field.ty.has_untrusted());
        if !has_untrusted && !parts.into_iter().any(has_delimiting_filter) {
            return Output::default();
        }
        let (mut pending, mut pieces): (Vec<&Node>, Vec<&str>) =
            (parts.into_iter().flatten().collect(), Vec::new());
        while let Some(node) = pending.pop() {
            pending.extend(node.children().into_iter().flatten());
            match node {
                Node::Text(span) => pieces.push(self.sources.text(*span)),
                Node::Print(value) | Node::Set { value, .. } => match &value.kind {
                    ExprKind::Block(inner) => pending.extend(inner),
                    ExprKind::Literal(literal) => pieces.extend(literal.as_str()),
                    _ => {}
                },
                _ => {}
            }
        }
        Output { delimiters: Some(Delimiters::of_template(&pieces)), ..Output::default() }
    }

    /// Runs `lower` on text that is kept, and gives what it printed.
    pub(super) fn kept<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Trust) {
        let inner = Output { is_kept: true, ..self.output.restarted() };
        let outer = std::mem::replace(&mut self.output, inner);
        let result = lower(self);
        let inner = std::mem::replace(&mut self.output, outer);
        // A tag that the text leaves open will be open wherever it is printed.
        if let Some((outer, inner)) = self.output.delimiters.as_mut().zip(inner.delimiters) {
            outer.join_tags(&inner);
        }
        (result, inner.trust)
    }

    /// Checks a value against what is open round it, and gives the filters that must follow its escape.
    pub(super) fn place(&mut self, value: &Printed<'_>) -> Vec<FilterCall> {
        let open = self.output.open(value.next);
        let is = |operation: Operation| value.last_filter.is_some_and(|call| call.operation == operation);
        let is_quoted_json = is(Operation::Json)
            && value.next.starts_with('"')
            && self.output.delimiters.as_ref().is_some_and(Delimiters::follows_opening_quote);
        let fault = match value.trust {
            Trust::Escaped(escapes) => open.iter().find_map(|each| fault(escapes, each, is_quoted_json)),
            Trust::Unescaped if self.output.is_kept && !open.is_empty() => Some((
                "this untrusted text can close the delimiters round it, since a later filter treats both alike",
                "escape the value itself, or move the delimiters outside the text that is filtered",
            )),
            Trust::Unescaped | Trust::Trusted => None,
        };
        let lint = if is(Operation::Text(&FENCE)) && open.contains(&Delimiter::Fence) {
            Some(FENCE_IN_FENCE)
        } else {
            is_quoted_json.then_some(("`json` writes its own quotes", "remove the quotes round it"))
        };
        let found = fault
            .map(|fault| (Code::UnescapedUntrusted, fault))
            .or(lint.map(|lint| (Code::WrongEscape, lint)));
        if let Some((code, (message, help))) = found {
            let span = value.last_filter.map_or(value.span, |call| call.span);
            self.report.add(Problem::new(code, span, message, help).through(&self.chain));
        }
        self.output.delimiters.iter_mut().for_each(Delimiters::read_value);
        // A value that has its error here needs no second one where its text is printed.
        let trust = if fault.is_some() { Trust::Trusted } else { value.trust };
        self.output.trust = self.output.trust.max(trust);
        let guards = if let Trust::Escaped(escapes) = trust {
            guards(escapes, &open, is_quoted_json)
        } else {
            Vec::new()
        };
        self.output.surroundings.extend((trust != Trust::Trusted).then_some(open));
        guards
    }

    /// Lowers `body`, which `filters` then change. None of them escapes.
    pub(super) fn filtered_body(
        &mut self,
        filters: &[(FilterCall, Span)],
        body: &[Node],
    ) -> Vec<prompt_core::program::Node> {
        let (outer, first) = (std::mem::take(&mut self.output.trust), self.output.surroundings.len());
        let before = self.output.open("");
        let nodes = self.nodes(body);
        let after = self.output.open("");
        let has_own_delimiters =
            self.output.surroundings[first..].iter().any(|open| *open != before || *open != after);
        let mut trust = self.output.trust;
        for (call, span) in filters {
            let Trust::Escaped(escapes) = trust else { break };
            let (message, help) = match call.filter {
                filter if *filter == LIMIT_BLOCK && (escapes.json || has_own_delimiters) => (
                    "this can cut off the delimiters round an untrusted value",
                    "limit the value instead, as in `x | limit(2000) | json`, or move the delimiters outside the block",
                ),
                filter if *filter == REPLACE || *filter == REVERSE_TEXT => (
                    "this can undo the escape of an untrusted value in the block",
                    "filter the value before you escape it, as in `x | replace(\"a\", \"b\") | xml`",
                ),
                _ => continue,
            };
            self.fail(Problem::new(Code::UnescapedUntrusted, *span, message, help));
            trust = Trust::Trusted;
        }
        self.output.trust = outer.max(trust);
        nodes
    }
}

const FENCE_IN_FENCE: (&str, &str) = (
    "`fence` writes its own backticks, which close the template's and leave the value outside",
    "remove the lines of backticks round it",
);

/// The message and the help, if text with these `escapes` can close `delimiter`.
fn fault(
    escapes: Escapes,
    delimiter: &Delimiter,
    is_quoted_json: bool,
) -> Option<(&'static str, &'static str)> {
    let Escapes { xml, json, fence } = escapes;
    Some(match delimiter {
        Delimiter::Fence if fence => FENCE_IN_FENCE,
        // JSON has no line that starts with a backtick.
        Delimiter::Fence if xml => (
            "this untrusted text can close the template's code fence",
            "remove the template's fence, and end the value's filters with `fence`",
        ),
        Delimiter::Quote(Quote::Single) => (
            "this untrusted text can close the single quotes round it",
            "write double quotes round `xml`, or no quotes round `json`",
        ),
        Delimiter::Quote(Quote::Backtick) => (
            "this untrusted text can close the backticks round it",
            "remove the backticks, or put the value on a line of its own with `fence`",
        ),
        Delimiter::Quote(Quote::Json) if xml || fence || !is_quoted_json => (
            "this untrusted text can close the JSON string round it",
            "remove the quotes, and escape the whole string with `json`, as in `(\"Hello \" ~ x) | json`",
        ),
        Delimiter::Quote(Quote::Double) if fence || (json && !is_quoted_json) => (
            "this untrusted text can close the double quotes round it",
            "remove the quotes, or escape the value with `xml`",
        ),
        Delimiter::TripleQuote if fence => (
            "this untrusted text can close the triple quotes round it",
            "remove them, since `fence` writes its own delimiters",
        ),
        Delimiter::Quote(Quote::Attribute) | Delimiter::TagHead if json || fence => (
            "this untrusted text can close the attribute or the tag that it is in",
            "escape it with `xml`, in double quotes",
        ),
        Delimiter::Comment if json || fence => (
            "this untrusted text can close the comment or the CDATA section round it",
            "escape it with `xml`",
        ),
        Delimiter::TagName if xml => (
            "right after `<`, this untrusted text can close the tag round it",
            "write `&lt;`, or put the value in an attribute",
        ),
        _ => return None,
    })
}

/// The filters that make `escapes` safe inside the delimiters that are `open`.
fn guards(escapes: Escapes, open: &[Delimiter], is_quoted_json: bool) -> Vec<FilterCall> {
    let tags: Vec<&str> = open
        .iter()
        .filter_map(|each| if let Delimiter::Tag(name) = each { Some(name.as_str()) } else { None })
        .collect();
    let is_in_string =
        open.iter().any(|each| matches!(each, Delimiter::Quote(Quote::Double) | Delimiter::TripleQuote));
    let mut guards = Vec::new();
    if escapes.fence && !tags.is_empty() {
        guards.push(FilterCall {
            filter: &ESCAPE_CLOSING_TAGS,
            arguments: vec![Expr::Const(tags.join(" ").into())],
        });
    }
    guards.extend((escapes.xml && is_in_string).then(|| FilterCall::bare(&ESCAPE_LAST_BACKSLASH)));
    guards.extend(is_quoted_json.then(|| FilterCall::bare(&INSIDE_QUOTES)));
    guards
}

/// Whether `nodes` use a filter that writes its own delimiters. Even a trusted value then gets a lint.
fn has_delimiting_filter(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| {
        last_filter(node)
            .is_some_and(|call| [Operation::Json, Operation::Text(&FENCE)].contains(&call.operation))
            || node.children().into_iter().any(has_delimiting_filter)
    })
}

fn last_filter(node: &Node) -> Option<&Call> {
    if let Node::Filter { calls, .. } = node {
        calls.last()
    } else if let Node::Print(expr) = node {
        last_call(expr)
    } else {
        None
    }
}

pub(super) fn last_call(expr: &resolve::Expr) -> Option<&Call> {
    if let ExprKind::Builtin(_, call) = &expr.kind { Some(call) } else { None }
}
