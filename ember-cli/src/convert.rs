//! `pack` and `unpack`.

use std::path::PathBuf;

use clap::Args;
use ember_format::{Artifact, Form, Package, Runtime, scan};

use crate::check::block_problem;
use crate::input::{self, Input};
use crate::output::{print, write_file};
use crate::report::{Lines, Problem};

#[derive(Args)]
pub struct Pack {
    /// Text with a fence in it, or a .js or .html file; - is standard input
    pub file: PathBuf,
    /// Which app to take from a text that has several, counted from 1
    #[arg(long, value_name = "N")]
    app: Option<usize>,
    /// Set the id, under which the app keeps its state
    #[arg(long)]
    id: Option<String>,
    /// Set the title
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Unpack {
    /// A .ember.json file; - is standard input
    pub file: PathBuf,
    /// Write only the source, without its manifest
    #[arg(long)]
    source: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
struct Output {
    /// Write to this file, or into this folder, and not to standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(short, long)]
    force: bool,
}

impl Pack {
    pub fn run(&self) -> Result<(), Problem> {
        let artifact = match input::read(&self.file)? {
            Input::Source(form, text) => {
                Artifact::parse(form, &text).map_err(|error| Problem::of(&error, &text))?
            }
            Input::Markdown(text) => self.choose(&text)?,
            Input::Package(_) => {
                return Err(Problem::new(
                    "this is a package already",
                    "use `ember unpack` to get its fence",
                ));
            }
            Input::Chat(_) | Input::Tavern(_) => {
                return Err(Problem::new(
                    "this is neither a fence nor a source file",
                    "copy the app's fence into a text file",
                ));
            }
        };
        let mut manifest = artifact.written_manifest();
        manifest.id = self.id.clone().or(manifest.id);
        manifest.title = self.title.as_deref().map_or(manifest.title, Into::into);
        let package = Package::from(
            Artifact::new(manifest, artifact.source()).map_err(|error| Problem::of(&error, ""))?,
        );
        self.output.write(&package.file_name(), &package.to_json())
    }

    fn choose(&self, text: &str) -> Result<Artifact, Problem> {
        let mut blocks = scan(text);
        if blocks.iter().any(|block| block.form != Form::Static) {
            blocks.retain(|block| block.form != Form::Static);
        }
        let block = match (self.app, blocks.as_slice()) {
            (_, []) => {
                return Err(Problem::new(
                    "the file holds no app",
                    "put the source in a `js`, `html` or `ember` fence, or name the file .js or .html",
                ));
            }
            (None, [only]) => only,
            (number, _) => number
                .and_then(|number| blocks.get(number.checked_sub(1)?))
                .ok_or_else(|| {
                    let count = blocks.len();
                    Problem::new(
                        format!(
                            "the file holds {count} app{}",
                            if count == 1 { "" } else { "s" }
                        ),
                        format!("choose one with --app, from 1 to {count}"),
                    )
                })?,
        };
        block
            .artifact()
            .map_err(|error| block_problem(&error, block, &Lines::new(text)))
    }
}

impl Unpack {
    pub fn run(&self) -> Result<(), Problem> {
        let Input::Package(text) = input::read(&self.file)? else {
            return Err(Problem::new(
                "the file is not an Ember package",
                "choose a `.ember.json` file",
            ));
        };
        let package =
            Package::parse(text.as_bytes()).map_err(|error| Problem::of(&error, &text))?;
        let artifact = package.artifact();
        let (extension, content) = match (self.source, artifact.manifest().runtime) {
            (false, _) => ("md", artifact.canonical_fence() + "\n"),
            (true, Runtime::Javascript) => ("js", artifact.source().to_owned()),
            (true, Runtime::Html) => ("html", artifact.source().to_owned()),
        };
        self.output
            .write(&format!("{}.{extension}", package.library_id()), &content)
    }
}

impl Output {
    /// `name` is the file's in a folder.
    fn write(&self, name: &str, content: &str) -> Result<(), Problem> {
        let Some(path) = self.output.as_deref().filter(|path| *path != "-") else {
            return print(content);
        };
        let path = if path.is_dir() {
            path.join(name)
        } else {
            path.to_owned()
        };
        write_file(&path, content.as_bytes(), self.force)?;
        print(&format!("{}\n", path.display()))
    }
}
