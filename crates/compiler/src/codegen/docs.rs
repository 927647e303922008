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
    let text = description.map(plain_markdown).filter(|text| !text.is_empty());
    format!("#[doc = {:?}]", format!(" {}", visible(text.as_deref().unwrap_or(fallback))))
}

/// `text` with its controls spelt out. `promptc generate` makes comments of docs, in which rustc
/// refuses one that changes the direction of text.
fn visible(text: &str) -> String {
    let is_control = |c: char| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\r');
    let spelt = |c: char| if is_control(c) { format!("U+{:04X}", u32::from(c)) } else { c.to_string() };
    if text.contains(is_control) { text.chars().map(spelt).collect() } else { text.to_owned() }
}

/// `text` as inline code in Markdown.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n'], " "))
}
