//! Reads a trace of any format, without holding its text in memory.

mod block;
mod data;
mod element;
mod file;
mod index;
pub mod noise;
mod place;
mod site;
mod store;
mod syntax;
mod types;

pub use block::Block;
pub use data::{Data, Pointers, Seen};
pub use element::Element;
pub use file::{Position, TraceFile};
pub use index::{End, Index, Selection};
pub use place::{Object, Place};
pub use site::Site;
pub use store::Store;
pub use syntax::{Call, Token, Tokens, split_site};
pub use types::{Stretch, Types};

pub use super::vocabulary::{Direction, Unread};
