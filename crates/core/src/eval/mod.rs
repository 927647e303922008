//! Runs a program on run-time values.

pub mod bind;
mod expr;
pub mod lazy;
mod nodes;
mod own;
mod scope;
#[cfg(feature = "tools")]
mod serde_form;

use self::bind::Arguments;
use self::nodes::Machine;
pub use self::own::Callable;
use self::scope::{Run, Scope};
use crate::output::chat::{Chat, Marks, Rendered};
use crate::output::edges::Edges;
use crate::output::writer::Writer;
use crate::program::{Expr, Program, Variant};
use crate::{Error, Message, Value};

impl Program {
    pub fn render(&self, variant: Variant, arguments: &Arguments<'_>) -> Result<String, Error> {
        self.run(variant, arguments, None)
    }

    pub fn messages(&self, variant: Variant, arguments: &Arguments<'_>) -> Result<Vec<Message>, Error> {
        Ok(self.conversation(variant, arguments)?.messages)
    }

    pub fn conversation(&self, variant: Variant, arguments: &Arguments<'_>) -> Result<Rendered, Error> {
        let mut marks = Marks::default();
        let text = self.run(variant, arguments, Some(&mut marks))?;
        Ok(marks.split(text, self.body(variant).role))
    }

    /// Only the user's own types and functions can make this fail, since binding cannot check those.
    fn run(
        &self,
        variant: Variant,
        arguments: &Arguments<'_>,
        mut marks: Option<&mut Marks>,
    ) -> Result<String, Error> {
        let mut out = Writer::new(String::new());
        out.reserve(self.text.len() + arguments.values.iter().map(likely_size).sum::<usize>());
        let mut edges = Edges::open(&out);
        let run = Run {
            functions: arguments.functions,
            lazy_variables: arguments.lazy,
            has_stand_ins: arguments.has_stand_ins,
            ..Run::new(self, &arguments.values)
        };
        Machine { out: &mut out, chat: Chat::new(marks.as_deref_mut()) }.nodes(
            &self.body(variant).nodes,
            &Scope::new(&run),
            &mut edges,
        );
        if let Some(marks) = marks {
            marks.reached = run.reached.take();
        }
        let problems = run.problems.into_inner();
        if problems.is_empty() { Ok(out.finish()) } else { Err(Error::values(&self.id, problems)) }
    }
}

impl Expr {
    /// The value of an expression that reads no variable, for folding at build time.
    pub fn evaluate(&self) -> Value<'static> {
        Scope::new(&Run::new(&Program::default(), &[])).value(self).into_owned().into_static()
    }

    /// Whether a constant expression is true.
    pub fn is_true(&self) -> bool {
        Scope::new(&Run::new(&Program::default(), &[])).test(self)
    }
}

fn likely_size(value: &Value<'_>) -> usize {
    const PER_ITEM: usize = 64;
    match value {
        Value::List(items) => items.len() * PER_ITEM,
        Value::Text(text) => text.len(),
        _ => PER_ITEM / 4,
    }
}
