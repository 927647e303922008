//! Syntax trees as text. Each name is shown with its position.

use super::{each_case, position};
use crate::source::{Sources, Span};
use crate::syntax::{
    self, Call, Dialect, Expr, ExprKind, Imported, Name, Node, Pattern, PatternKind, Whitespace,
};

#[test]
fn templates() {
    each_case("template", |text, file, sources, report| {
        let dialect = if sources.path(file).ends_with(".hbs") { Dialect::Handlebars } else { Dialect::Mixed };
        Printer(sources).nodes(&syntax::parse(text, file, Whitespace::Lines, dialect, None, report))
    });
}

struct Printer<'p>(&'p Sources);

impl Printer<'_> {
    fn nodes(&self, nodes: &[Node]) -> String {
        nodes.iter().map(|node| self.node(node)).collect()
    }

    fn block(&self, head: &str, body: &[Node]) -> String {
        format!("{head}\n{}", self.nodes(body).lines().map(|line| format!("  {line}\n")).collect::<String>())
    }

    fn otherwise(&self, body: &[Node]) -> String {
        if body.is_empty() { String::new() } else { self.block("else", body) }
    }

    fn node(&self, node: &Node) -> String {
        match node {
            Node::Text(span) => format!("text {:?}\n", self.0.text(*span)),
            Node::Typing(typing) => format!("cursor {:?}\n", typing.wanted),
            Node::Print(expr) => format!("print {}\n", self.expr(expr)),
            Node::Brace(span) => format!("brace {}\n", self.0.text(*span)),
            Node::Actions { expr, .. } => format!("actions {}\n", self.expr(expr)),
            Node::If { branches, otherwise } => {
                let branches = branches.iter().map(|each| {
                    self.block(
                        &format!("if {}{}", self.patterns(each.pattern.as_slice()), self.expr(&each.test)),
                        &each.body,
                    )
                });
                branches.collect::<String>() + &self.otherwise(otherwise)
            }
            Node::For(each) => {
                let item: String = each.names.iter().map(|item| self.name(item) + " ").collect();
                let head = format!(
                    "{} {item}in {}",
                    if each.is_context { "each" } else { "for" },
                    self.expr(&each.list)
                );
                self.block(&(head + &self.optional(" if ", each.test.as_ref())), &each.body)
                    + &self.otherwise(&each.otherwise)
            }
            Node::Filter { calls, body } => {
                let calls: Vec<String> = calls.iter().map(|call| self.call("filter", None, call)).collect();
                self.block(&calls.join(" "), body)
            }
            Node::Message { role, body, .. } => self.block(&format!("message {role}"), body),
            Node::Cache(_) => "cache\n".to_owned(),
            Node::History { priority, .. } => format!("history{}\n", self.optional(" ", priority.as_ref())),
            Node::Priority { level, body, .. } => self.block(&format!("priority {}", self.expr(level)), body),
            Node::Media(media) => format!("media {}\n", self.expr(media)),
            Node::Include(tag) => format!(
                "{} {:?}{}\n",
                if tag.is_partial { "partial" } else { "include" },
                tag.path,
                self.arguments(&tag.arguments)
            ),
            Node::Match { subject, arms, .. } => {
                let arms = arms.iter().map(|arm| {
                    self.block(format!("when {}", self.patterns(&arm.patterns)).trim(), &arm.body)
                });
                format!("match {}\n{}", self.expr(subject), arms.collect::<String>())
            }
            Node::Set { name, value } => format!("set {} {}\n", self.name(name), self.expr(value)),
            Node::Capture { name, body } => self.block(&format!("set {}", self.name(name)), body),
            Node::With(with) => {
                let head = format!(
                    "with{}{}",
                    self.arguments(with.context.as_slice()),
                    self.arguments(&with.values)
                );
                self.block(&head, &with.body) + &self.otherwise(&with.otherwise)
            }
            Node::Macro(definition) => {
                let params = definition.params.iter().map(|param| {
                    format!(" {}{}", self.name(&param.name), self.optional("=", param.default.as_ref()))
                });
                self.block(
                    &format!("macro {}{}", self.name(&definition.name), params.collect::<String>()),
                    &definition.body,
                )
            }
            Node::Block(block) => self.block(&format!("block {}", self.name(&block.name)), &block.body),
            Node::Extends(tag) => format!("extends {:?}\n", tag.path),
            Node::Import { file, names: Imported::Module(name) } => {
                format!("import {:?} as {}\n", file.path, self.name(name))
            }
            Node::Import { file, names: Imported::Names(names) } => {
                let names = names
                    .iter()
                    .map(|each| format!(" {} as {}", self.name(&each.name), self.name(&each.alias)));
                format!("from {:?} import{}\n", file.path, names.collect::<String>())
            }
            Node::Error { body, .. } => self.block("error", body),
        }
    }

    fn at(&self, text: &str, span: Span) -> String {
        format!("{text}@{}", position(self.0, span))
    }

    fn name(&self, name: &Name) -> String {
        self.at(&name.text, name.span)
    }

    fn list<'e>(&self, head: &str, parts: impl IntoIterator<Item = &'e Expr>) -> String {
        format!(
            "({head}{})",
            parts.into_iter().map(|part| format!(" {}", self.expr(part))).collect::<String>()
        )
    }

    fn call(&self, kind: &str, input: Option<&Expr>, call: &Call) -> String {
        format!(
            "({kind} {}{}{})",
            self.name(&call.name),
            self.optional(" ", input),
            self.arguments(&call.arguments)
        )
    }

    fn arguments(&self, arguments: &[syntax::Argument]) -> String {
        let name = |name: &Option<Name>| name.iter().map(|name| self.name(name) + "=").collect::<String>();
        arguments.iter().map(|each| format!(" {}{}", name(&each.name), self.expr(&each.value))).collect()
    }

    fn optional(&self, before: &str, expr: Option<&Expr>) -> String {
        expr.map(|expr| format!("{before}{}", self.expr(expr))).unwrap_or_default()
    }

    fn patterns(&self, patterns: &[Pattern]) -> String {
        let pattern = |pattern: &Pattern| match &pattern.kind {
            PatternKind::Wildcard => "_ ".to_owned(),
            PatternKind::Literal(value) => value.to_json() + " ",
            PatternKind::Variant { path, bindings, .. } => {
                let bindings =
                    bindings.iter().map(|each| format!(" {}={}", each.field, self.name(&each.name)));
                format!("({}{}) ", path.join("::"), bindings.collect::<String>())
            }
        };
        patterns.iter().map(pattern).collect()
    }

    fn expr(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Literal(value) => value.to_json(),
            ExprKind::Name(name) => self.at(name, expr.span),
            ExprKind::Context(usize::MAX) => "root".to_owned(),
            ExprKind::Context(up) => "../".repeat(*up) + "this",
            ExprKind::LoopData(up, name) => format!("(data {up} {})", self.name(name)),
            ExprKind::Field(base, name) => self.list(&format!("field {}", self.name(name)), [&**base]),
            ExprKind::Index(base, index) => self.list("index", [&**base, index]),
            ExprKind::Call(call) => self.call("call", None, call),
            ExprKind::Helper(call) => self.call("helper", None, call),
            ExprKind::Method(input, call) => self.call("method", Some(input), call),
            ExprKind::Filter(input, call) => self.call("filter", Some(input), call),
            ExprKind::Test(input, call) => self.call("test", Some(input), call),
            ExprKind::Not(of) => self.list("not", [&**of]),
            ExprKind::All(parts) => self.list("and", parts),
            ExprKind::Any(parts) => self.list("or", parts),
            ExprKind::Compare(left, comparison, right) => {
                self.list(&format!("{comparison:?}"), [&**left, right])
            }
            ExprKind::Arithmetic(left, op, right) => self.list(&format!("{op:?}"), [&**left, right]),
            ExprKind::Concat(parts) => self.list("concat", parts),
            ExprKind::Conditional { value, test, otherwise } => {
                self.list("if", [&**test, value].into_iter().chain(otherwise.as_deref()))
            }
            ExprKind::Slice { of, from, to } => format!(
                "(slice {}{}{})",
                self.expr(of),
                self.optional(" from ", from.as_deref()),
                self.optional(" to ", to.as_deref())
            ),
            ExprKind::In(part, whole) => self.list("in", [&**part, whole]),
        }
    }
}
