//! Syntax trees as text. Each name is shown with its position.

use super::{each_case, position};
use crate::source::{Sources, Span};
use crate::syntax::{self, Call, Dialect, Expr, ExprKind, Name, Node, Whitespace};

#[test]
fn templates() {
    each_case("template", |text, file, sources, report| {
        let dialect = if sources.path(file).ends_with(".hbs") { Dialect::Handlebars } else { Dialect::Mixed };
        Printer(sources).nodes(&syntax::parse(text, file, Whitespace::Lines, dialect, report))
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
            Node::Print(expr) => format!("print {}\n", self.expr(expr)),
            Node::Brace(span) => format!("brace {}\n", self.0.text(*span)),
            Node::Actions { expr, .. } => format!("actions {}\n", self.expr(expr)),
            Node::If { branches, otherwise } => {
                let branches = branches
                    .iter()
                    .map(|each| self.block(&format!("if {}", self.expr(&each.test)), &each.body));
                branches.collect::<String>() + &self.otherwise(otherwise)
            }
            Node::For(each) => {
                let item: String = each.item.iter().map(|item| self.name(item) + " ").collect();
                let head = format!(
                    "{} {item}in {}",
                    if each.is_context { "each" } else { "for" },
                    self.expr(&each.list)
                );
                self.block(&head, &each.body) + &self.otherwise(&each.otherwise)
            }
            Node::Filter { calls, body } => {
                let calls: Vec<String> = calls.iter().map(|call| self.call("filter", None, call)).collect();
                self.block(&calls.join(" "), body)
            }
            Node::Message { role, body, .. } => self.block(&format!("message {role}"), body),
            Node::Cache(_) => "cache\n".to_owned(),
            Node::Include(tag) => {
                format!("{} {:?}\n", if tag.is_partial { "partial" } else { "include" }, tag.path)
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
        let mut parts = vec![kind.to_owned(), self.name(&call.name)];
        parts.extend(input.map(|input| self.expr(input)));
        for argument in &call.arguments {
            let name: String = argument.name.iter().map(|name| self.name(name) + "=").collect();
            parts.push(name + &self.expr(&argument.value));
        }
        format!("({})", parts.join(" "))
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
            ExprKind::In(part, whole) => self.list("in", [&**part, whole]),
        }
    }
}
