use std::fmt;

/// Who a chat message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Instructions for the whole conversation.
    System,
    /// The person or program that asks.
    User,
    /// The model.
    Assistant,
}

impl Role {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::System, Self::User, Self::Assistant];

    /// The role as `{% message %}` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One chat message of a rendered prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Who it is from.
    pub role: Role,
    /// Its text.
    pub content: String,
    /// The byte offsets in `content` at which `{% cache %}` stood, in ascending order.
    pub cache_points: Vec<usize>,
}

impl Message {
    /// A message with no cache points, such as a model's reply.
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into(), cache_points: Vec::new() }
    }
}
