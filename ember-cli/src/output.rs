//! Standard output.

use std::io::{self, Write};

use crate::report::Problem;

/// A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<(), Problem> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Problem::new(
            format!("cannot write the output: {error}"),
            "send it somewhere else",
        )),
        _ => Ok(()),
    }
}
