//! Runs the `ember` command as a user would.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// A folder of its own for one test.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(name: &str) -> Self {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn with(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// The exit code, and all that was printed.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_ember"))
            .current_dir(&self.0)
            .args(arguments)
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    /// The exit code, and the JSON report on one file.
    pub fn check(&self, name: &str, content: impl AsRef<[u8]>) -> (i32, Value) {
        let (code, report) = self.with(name, content).run(&["check", "--json", name]);
        let mut report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report["ok"], code == 0);
        (code, report["files"][0].take())
    }
}
