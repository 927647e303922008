//! A conversation that a program can store.

use prompt_core::{Author, Message, Purpose, Role};
use prompt_reply::{Calls, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Called;

/// A list of messages that only grows. Nothing in it is ever changed or removed.
///
/// With serde it is a JSON list, in the format of `--history`. So you can store it as one file, or store each new
/// message as a line or a row. A conversation that is read back behaves exactly like the one that was stored.
///
/// ```
/// use prompt_runtime::reply::Conversation;
///
/// let mut chat = Conversation::default();
/// chat.say("Mend the build.");
/// let saved = serde_json::to_string(&chat)?;
/// assert_eq!(saved, r#"[{"role":"user","content":"Mend the build."}]"#);
/// assert_eq!(serde_json::from_str::<Conversation>(&saved)?, chat);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conversation {
    messages: Vec<Message>,
    // These positions follow from the messages. With them, a turn never reads what has been summarised.
    system_messages: Vec<usize>,
    user_messages: Vec<usize>,
    /// The first message that the last summary does not stand in for.
    unsummarised: usize,
}

impl Conversation {
    /// Adds a message from the user.
    pub fn say(&mut self, text: impl Into<String>) {
        self.push(Message::new(Role::User, text));
    }

    /// Adds any message, such as a tool's output.
    pub fn push(&mut self, message: Message) {
        let at = self.messages.len();
        match message.purpose {
            Purpose::Summary { keeps } => self.unsummarised = at.saturating_sub(keeps),
            _ if message.role == Role::System => self.system_messages.push(at),
            _ if message.is_from_user() => self.user_messages.push(at),
            _ => {}
        }
        self.messages.push(message);
    }

    /// All the messages, oldest first. Those that have been summarised are still here.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The calls that have no result yet, as in `chat.pending::<prompts::tools::Call>()`.
    ///
    /// Resume from these after a crash or an approval. Once the user has spoken, a call counts as interrupted, and is
    /// no longer pending. It is an error if a call does not fit `C`, as when a tool has changed since it was stored.
    pub fn pending<C: Calls>(&self) -> Result<Vec<Called<C>>, Error> {
        let last = self
            .messages
            .iter()
            .rposition(|message| message.role == Role::Assistant || message.is_from_user());
        let Some((asking, later)) = self.messages[last.unwrap_or(0)..].split_first() else {
            return Ok(Vec::new());
        };
        let answered: Vec<&str> =
            later.iter().filter_map(|message| Some(&*message.tool_result.as_ref()?.id)).collect();
        let waiting = asking.tool_calls.iter().filter(|call| !answered.contains(&&*call.id));
        waiting
            .map(|call| Ok(Called { tool: C::parse(&call.name, &call.arguments)?, call: call.clone() }))
            .collect()
    }

    /// Each model that has written here, with all that its messages and summaries have cost.
    pub fn usage(&self) -> Vec<Author> {
        let mut totals: Vec<Author> = Vec::new();
        for author in self.messages.iter().filter_map(|message| message.author.as_deref()) {
            match totals.iter_mut().find(|total| total.api == author.api && total.model == author.model) {
                Some(total) => total.usage += author.usage,
                None => totals.push(author.clone()),
            }
        }
        totals
    }

    /// The messages that a request may still need. The current task is one of the user's last two, since the user
    /// may add a word in the middle of a turn.
    pub(crate) fn recent(&self) -> impl Iterator<Item = &Message> {
        let tasks = self.user_messages.iter().rev().take(2);
        let mut earlier: Vec<usize> =
            self.system_messages.iter().chain(tasks).copied().filter(|at| *at < self.unsummarised).collect();
        earlier.sort_unstable();
        earlier.into_iter().map(|at| &self.messages[at]).chain(&self.messages[self.unsummarised..])
    }
}

impl Extend<Message> for Conversation {
    fn extend<I: IntoIterator<Item = Message>>(&mut self, messages: I) {
        messages.into_iter().for_each(|message| self.push(message));
    }
}

impl FromIterator<Message> for Conversation {
    fn from_iter<I: IntoIterator<Item = Message>>(messages: I) -> Self {
        let mut conversation = Self::default();
        conversation.extend(messages);
        conversation
    }
}

impl Serialize for Conversation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.messages.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Conversation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}
