//! Writes a program's nodes.

use super::scope::Scope;
use crate::Value;
use crate::filters::Call;
use crate::output::chat::Chat;
use crate::output::edges::Edges;
use crate::output::writer::Writer;
use crate::program::{Expr, FilterCall, Node};
use crate::value::scalar::AsScalar as _;

pub(super) struct Machine<'m> {
    pub out: &'m mut Writer,
    pub chat: Chat<'m>,
}

impl Machine<'_> {
    pub fn nodes(&mut self, nodes: &[Node], scope: &Scope<'_>, edges: &mut Edges) {
        for node in nodes {
            let start = self.out.position();
            match node {
                Node::Text(from, to) => self.out.text(&scope.run.program.text, *from, *to),
                Node::Print(expr) => {
                    match scope.stored(expr) {
                        Some(Value::Text(text)) => self.out.push(text),
                        Some(Value::Int(number @ 0..=0xFFFF_FFFF)) => self.out.unsigned(*number as u64),
                        _ => scope.print(expr, self.out),
                    }
                    edges.value(start, self.out.position());
                }
                Node::If(branches, otherwise) => {
                    let taken = branches.iter().find(|(test, _)| scope.test(test));
                    self.nodes(taken.map_or(otherwise, |(_, body)| body), scope, edges);
                }
                Node::For(list, body, otherwise) => {
                    if !scope.each(&scope.value(list), |inner, _| self.nodes(body, inner, edges)) {
                        self.nodes(otherwise, scope, edges);
                    }
                }
                Node::Filter(filters, body) => {
                    #[cfg(feature = "tools")]
                    let probes = self.chat.probes();
                    let inner = self.region(body, scope);
                    scope.with_calls(filters, |calls| {
                        #[cfg(feature = "tools")]
                        self.chat.filter_probes(probes, start, &self.out.buffer[start..], calls);
                        inner.filter(self.out, calls, edges)
                    });
                }
                Node::Trim(body) => {
                    // Every render comes here, and copying the edges out of `region` shows in a profile.
                    let mut inner = Edges::open(self.out);
                    self.nodes(body, scope, &mut inner);
                    let removed = inner.close(self.out);
                    self.chat.trimmed(start, removed, self.out.position());
                    edges.value(start, self.out.position());
                }
                Node::Message(role, body) => {
                    self.chat.open(self.out);
                    self.region(body, scope);
                    self.chat.close(*role, self.out.position());
                }
                Node::Suffix(body) => {
                    self.region(body, scope);
                    self.chat.suffix(self.out, start);
                }
                Node::Priority(level, body) => {
                    self.chat.open_block(start, scope.value(level).scalar());
                    self.nodes(body, scope, edges);
                    self.chat.close_block(self.out.position());
                }
                Node::Cache => self.chat.cache(start),
                #[cfg(not(feature = "tools"))]
                Node::Probe(_) => {}
                #[cfg(feature = "tools")]
                Node::Probe(probe) => {
                    scope.run.reached.borrow_mut().insert(*probe);
                    self.chat.probe(start, *probe);
                }
                Node::History => self.chat.history(),
                Node::Media(media) => self.chat.media(start, scope.value(media).scalar()),
                Node::Let(slot, expr) => scope.keep(*slot, scope.value(expr).into_owned().into_static()),
            }
        }
    }

    fn region(&mut self, nodes: &[Node], scope: &Scope<'_>) -> Edges {
        let mut edges = Edges::open(self.out);
        self.nodes(nodes, scope, &mut edges);
        edges
    }
}

impl Scope<'_> {
    /// Text that is computed is written straight to the output, and filtered there.
    pub fn print(&self, expr: &Expr, out: &mut Writer) {
        if let Expr::Join(list, separator) = expr {
            self.each(&self.value(list), |_, pass| {
                out.separate(pass.index, separator);
                out.print(pass.item.scalar());
            });
        } else if let Expr::Json(value) = expr {
            self.value(value).write_json(out);
        } else if let Expr::Filter(value, filters) = expr {
            let start = out.position();
            self.print(value, out);
            self.with_calls(filters, |calls| out.filter(start, calls));
        } else if let Expr::Block(nodes) = expr {
            Machine { out, chat: Chat::new(None) }.region(nodes, &self.inner());
        } else {
            out.print(self.value(expr).scalar());
        }
    }

    /// Evaluates the arguments of `filters`, which must outlive the calls that borrow them.
    fn with_calls(&self, filters: &[FilterCall], run: impl FnOnce(&[Call<'_>])) {
        let values: Vec<Vec<_>> =
            filters.iter().map(|call| call.arguments.iter().map(|each| self.value(each)).collect()).collect();
        let calls = filters.iter().zip(&values).map(|(call, values)| {
            call.filter.with(&values.iter().map(|value| value.scalar()).collect::<Vec<_>>())
        });
        run(&calls.collect::<Vec<Call<'_>>>());
    }
}
