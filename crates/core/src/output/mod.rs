//! The output of one rendering. Generated code and the evaluator both write through these types,
//! which is why they give the same bytes.

pub mod chat;
pub mod edges;
pub mod writer;
