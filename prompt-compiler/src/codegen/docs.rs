//! Rustdoc, in which the user's words stay words.

/// `text` as one line of Markdown that means nothing to rustdoc: no links, HTML, lists or doctests.
fn plain_markdown(text: &str) -> String {
    let mut plain = String::new();
    for word in text.split_whitespace() {
        for c in word.chars() {
            if matches!(c, '\\' | '`' | '[' | ']' | '<' | '>' | '*' | '_' | '~' | ':' | '|')
                || (plain.is_empty() && c.is_ascii_punctuation())
            {
                plain.push('\\');
            }
            plain.push(c);
        }
        plain.push(' ');
    }
    plain.pop();
    plain
}

/// A doc attribute: `description` if there is one, and otherwise `fallback`, which is Markdown.
pub(super) fn doc(description: Option<&str>, fallback: &str) -> String {
    match description.map(plain_markdown).filter(|text| !text.is_empty()) {
        Some(text) => format!("#[doc = {:?}]", format!(" {text}")),
        None => format!("#[doc = {:?}]", format!(" {fallback}")),
    }
}

/// `text` as inline code in Markdown.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n'], " "))
}
