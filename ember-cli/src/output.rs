//! Standard output, and files.

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::report::Problem;

/// A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<(), Problem> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Problem::new(
            format!("cannot write the output: {error}"),
            "send it somewhere else",
        )),
        _ => Ok(()),
    }
}

/// Only `force` replaces a file that is there.
pub fn write_file(path: &Path, content: &[u8], force: bool) -> Result<(), Problem> {
    let file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .create_new(!force)
        .open(path);
    file.and_then(|mut file| file.write_all(content))
        .map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Problem::new(
                format!("{} already exists", path.display()),
                "add --force to replace it",
            ),
            _ => Problem::new(
                format!("cannot write {}: {error}", path.display()),
                "choose another place with --output",
            ),
        })
}
