//! Writes lines and blocks of Rust. Only `block` writes a brace that spans calls, so braces balance.

use std::fmt::{Display, Write as _};

pub(super) trait Writer: Sized {
    fn buffer(&mut self) -> &mut String;

    fn line(&mut self, code: impl Display) {
        // A `String` refuses no write.
        let _ = writeln!(self.buffer(), "{code}");
    }

    /// Writes `header { … }`, and returns what `body` does.
    fn block<T>(&mut self, header: impl Display, body: impl FnOnce(&mut Self) -> T) -> T {
        self.line(format_args!("{header} {{"));
        let result = body(self);
        self.buffer().push_str("}\n");
        result
    }

    /// Writes `header { code }`.
    fn short_block(&mut self, header: impl Display, code: impl Display) {
        self.line(format_args!("{header} {{ {code} }}"));
    }

    /// Writes an `impl` with one function.
    fn implement(&mut self, name: &str, target: &str, signature: &str, code: impl Display) {
        self.line(format_args!("impl __p::{name} for {target} {{ {signature} {{ {code} }} }}"));
    }
}

impl Writer for String {
    fn buffer(&mut self) -> &mut String {
        self
    }
}

pub(super) const FMT: &str = "fn fmt(&self, f: &mut __p::Formatter<'_>) -> __p::Formatted";

pub(super) fn commas(parts: impl IntoIterator<Item = String>) -> String {
    // Each caller gets its own copy of this, and a loop is a tenth of the code that `collect` would be.
    let mut all = Vec::new();
    for part in parts {
        all.push(part);
    }
    all.join(", ")
}
