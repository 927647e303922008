//! Each workload's struct in askama and in sailfish.

use crate::inputs::Ticket;
use crate::ours::{ListItemsItem, TicketsItemsItem};

macro_rules! templates {
    ($($name:ident $(<$life:lifetime>)? at $jinja:tt $sailfish:tt { $($field:ident: $ty:ty),* })*) => {
        pub mod with_askama {
            use super::*;
            $(
                #[derive(askama::Template)]
                #[template(path = $jinja, escape = "none")]
                pub struct $name $(<$life>)? { $(pub $field: $ty),* }
            )*
        }

        pub mod with_sailfish {
            use super::*;
            $(
                #[derive(sailfish::Template)]
                #[template(path = $sailfish, escape = false)]
                pub struct $name $(<$life>)? { $(pub $field: $ty),* }
            )*
        }
    };
}

templates! {
    Small at "small.md" "small.stpl" { iteration: u32, limit: u32, issue: u32 }
    Short<'a> at "short.md" "short.stpl" { name: &'a str, owner: &'a str, branch: &'a str }
    Digits at "digits.md" "digits.stpl" { run: u64, began: i64, bytes: u64 }
    Filters<'a> at "filters.md" "filters.stpl" { name: &'a str, owner: &'a str, branch: &'a str }
    System<'a> at "system.md" "system.stpl" { name: &'a str, repository: &'a str, goal: &'a str, notes: &'a str, strict: bool }
    Question<'a> at "question.md" "question.stpl" { branch: &'a str, owner: &'a str }
    Big<'a> at "big.md" "big.stpl" { document: &'a str }
    List<'a> at "list.md" "list.stpl" { items: &'a [ListItemsItem<'a>] }
    Tickets<'a> at "list.md" "list.stpl" { items: &'a [TicketsItemsItem<'a>] }
    OwnTickets<'a> at "list.md" "list.stpl" { items: &'a [Ticket] }
}
