//! The binary form in which tests go to the agent. Numbers are little-endian.
//!
//! ```text
//! batch      0, build: u8, options: u8, time left: u32, slow: u32,
//!            watched: u16 x edge: u16, tests: u32 x test
//! test       size: u32, steps: u32, world: u16, varied marks: u16, mutants: u16 x u16,
//!            statements: u8 x statement
//! statement  NULL | primitive's tag, 8 bytes | TEXT or CHARS, u16 x u16 | BYTES, u16 x u8
//!            | CALL, member: u16, inputs: u8 x u8
//! ```
//!
//! The answer has, for each test, its observation if one was asked for, then its trace, then
//! its diagnosis and its path condition (u32 x u8 of JSON), each if it was asked for. From the
//! mutants' build, there follows each mutant that ran, with its observation if that differs.
//!
//! The two times are in milliseconds. The agent starts no test once the first has passed, or once a
//! statement has taken longer than the second. The answer ends with that statement's number, or 255.

mod decode;
mod encode;

pub(super) use decode::decode;
pub(crate) use encode::{Pace, encode};

const BATCH: u8 = 0;
pub(super) const COMMAND: u8 = 1;

mod tag {
    pub const NULL: u8 = 0;
    pub const FIRST_PRIMITIVE: u8 = 1;
    pub const TEXT: u8 = 9;
    pub const BYTES: u8 = 10;
    pub const CHARS: u8 = 11;
    pub const CALL: u8 = 12;
    pub const LONG_TEXT: u8 = 13;
    pub const ENUM: u8 = 14;
    pub const ARRAY: u8 = 15;
    pub const LIST: u8 = 16;
    pub const SAME: u8 = 17;
    pub const OBJECT: u8 = 18;
    pub const CALLS: u8 = 19;
    pub const PARSED: u8 = 20;
    pub const UNKNOWN: u8 = 21;
    pub const JOURNAL: u8 = 22;
    pub const CLASS: u8 = 23;
    pub const MAP: u8 = 24;
    pub const SET: u8 = 25;
    pub const RESPONSE: u8 = 30;
    pub const COMPOSITE: u8 = 31;
}
