//! Standard output and error, and how a command fails.

use std::io::{self, IsTerminal, Write as _};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// The reader went away, as `head` does. That is no error.
    ClosedPipe,
    /// The cause has been printed.
    Reported,
    Message(String),
}

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self::Message(cause.to_string())
    }
}

impl Failure {
    /// The cause, to be a part of a longer message.
    pub fn message(self) -> String {
        if let Self::Message(message) = self {
            message
        } else {
            "there are errors, which are shown above".to_owned()
        }
    }
}

pub fn print(text: &str) -> Outcome {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Err(Failure::ClosedPipe),
        result => Ok(result?),
    }
}

/// Prints text that a model or a server wrote. A terminal shows its control characters, and does not obey them.
pub fn print_foreign(text: &str) -> Outcome {
    if io::stdout().is_terminal() { print(&visible(text)) } else { print(text) }
}

/// Writes each control character but a line break or a tab as JSON would, so that JSON stays valid.
pub fn visible(text: &str) -> String {
    let shown = |c: char| {
        if c.is_control() && c != '\n' && c != '\t' {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

pub fn print_json(json: &serde_json::Value) -> Outcome {
    print(&format!("{json:#}\n"))
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    !is_set("NO_COLOR")
        && (is_set("CLICOLOR_FORCE")
            || (stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")))
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Rows with their columns aligned.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count())));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn control_characters_are_shown() {
        assert_eq!(super::visible("a\u{1b}[2J\u{9b}\rb\r\n\té"), "a\\u001b[2J\\u009b\\u000db\n\té");
    }
}
