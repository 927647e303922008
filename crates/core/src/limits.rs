//! The bounds past which input is refused, so that none can exhaust time, memory or the stack.

/// One file.
pub const FILE_BYTES: usize = 8 << 20;
/// One prompt, with all that it includes.
pub const COMPOSED_BYTES: usize = 32 << 20;
/// The tags of a file or a prompt, with each name, literal and operator in them.
pub const PARTS: usize = 500_000;
/// The same, of all a set's prompts in all their variants.
pub const SET_PARTS: usize = 2_000_000;
/// The text of all a set's prompts in all their variants.
pub const SET_BYTES: usize = 128 << 20;

/// Levels of blocks, expressions or data inside one another.
pub const NESTING: usize = 64;
/// The prompts of one set.
pub const PROMPTS: usize = 50_000;
/// Calls of macros and blocks in one prompt.
pub const EXPANSIONS: usize = 100_000;
/// Nodes that YAML aliases, or references between named types, may expand to.
pub const EXPANDED_NODES: usize = 10_000;
