//! The state of one generated function: its loops, and its temporaries.
//!
//! An expression of a program becomes some statements, and then a Rust expression that borrows from
//! them. What it borrows must outlive any branch in which it was computed, so a temporary is declared
//! at the start of a *scope*, and assigned where its value is known.

use prompt_core::program::Program;

use super::operand::Operand;
use super::writer::Writer;

pub(super) struct Function<'f> {
    out: &'f mut String,
    pub program: &'f Program,
    /// The item of each enclosing loop.
    pub loops: Vec<Operand>,
    /// How many regions with their own `Edges` enclose this point.
    pub regions: usize,
    /// The declarations that the innermost scope needs so far.
    declarations: String,
    names: usize,
}

impl Writer for Function<'_> {
    fn buffer(&mut self) -> &mut String {
        self.out
    }
}

impl<'f> Function<'f> {
    pub fn new(out: &'f mut String, program: &'f Program) -> Self {
        Self { out, program, loops: Vec::new(), regions: 0, declarations: String::new(), names: 0 }
    }

    /// A name that nothing else in this function has.
    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    /// Declares a temporary that lives to the end of the scope, for the caller to assign.
    pub fn declare(&mut self) -> String {
        let name = self.fresh("value");
        self.declarations.line(format_args!("let {name};"));
        name
    }

    /// Runs `write`, whose temporaries end when it does.
    pub fn scope(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.out.len(), std::mem::take(&mut self.declarations));
        write(self);
        let declarations = std::mem::replace(&mut self.declarations, outer);
        if !declarations.is_empty() {
            let statements = self.out.split_off(start);
            self.short_block("", format_args!("{declarations}{statements}"));
        }
    }

    /// What `write` returns, as one Rust expression with the statements that it needs inside it.
    /// The result must borrow no temporary.
    pub fn expression(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (start, outer) = (self.out.len(), std::mem::take(&mut self.declarations));
        let result = write(self);
        let (declarations, statements) =
            (std::mem::replace(&mut self.declarations, outer), self.out.split_off(start));
        if statements.is_empty() {
            return result;
        }
        // Before the 2024 edition, a block's last expression outlives the block's variables.
        format!("({{ {declarations}{statements} let result = {result}; result }})")
    }
}
