//! Starts child processes one at a time.
//!
//! macOS makes a pipe and marks it as not to be inherited in two steps. A child that another thread
//! starts between them holds that pipe open, so its reader never learns that the writer has died.

use std::io;
use std::process::{Child, Command, Output, Stdio};

use parking_lot::Mutex;

static TURN: Mutex<()> = Mutex::new(());

pub(crate) fn start(command: &mut Command) -> io::Result<Child> {
    let _turn = TURN.lock();
    command.spawn()
}

/// Runs a command that reads `input`, and gives what it printed.
pub(crate) fn output(command: &mut Command, input: Stdio) -> io::Result<Output> {
    let piped = command
        .stdin(input)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    start(piped)?.wait_with_output()
}
