//! `ember card`: between a character card and a folder of ordinary files.
//!
//! `card.yaml` is the card's own JSON, with YAML tags where a value lives in another file. JSON has
//! no tags, so nothing that a card says can be taken for one, and unknown fields need no rule.

mod assemble;
mod charx;
mod chunks;
mod escape;
mod front_end;
mod importable;
mod layout;
mod split;
mod starter;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use ember_format::card::{CardFile, Container, Picture};

use crate::output::{print, write_file};
use crate::report::{self, Problem};
use crate::{check, input};
use assemble::{Folder, extension};
use split::Files;

#[derive(Subcommand)]
pub enum Command {
    /// Start a folder with a small card that works
    New {
        /// A folder that is empty, or not there yet
        folder: PathBuf,
        /// The character's name, if not the folder's
        #[arg(long)]
        name: Option<String>,
    },
    /// Turn a folder into a card, and check its code
    Build {
        /// The folder that holds card.yaml
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// A .png, .json or .charx file; without it the card goes beside the folder
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Replace a file that is already there
        #[arg(short, long)]
        force: bool,
    },
    /// Turn a card into a folder
    Unpack {
        /// A character card, as PNG, JSON or CHARX
        file: PathBuf,
        /// A folder that is empty, or not there yet; without it, one beside the card
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<PathBuf>,
    },
}

impl Command {
    /// Says whether all is well.
    pub fn run(self) -> Result<bool, String> {
        match self {
            Self::New { folder, name } => new(&folder, name).map(|()| true),
            Self::Build {
                folder,
                output,
                force,
            } => build(&folder, output, force),
            Self::Unpack { file, output } => {
                let files = unpack(&file).map_err(|it| it.render(&file))?;
                write_folder(&output.unwrap_or_else(|| file.with_extension("")), &files)
                    .map(|()| true)
            }
        }
    }
}

fn new(folder: &Path, name: Option<String>) -> Result<(), String> {
    let name = name.or_else(|| Some(named(folder).file_name()?.to_string_lossy().into()));
    let name = Vec::from_iter(name.as_deref().unwrap_or_default().split_whitespace()).join(" ");
    if name.is_empty() {
        return Err(Problem::new("the card has no name", "give it one with --name").render(folder));
    }
    write_folder(folder, &starter::files(&name))
}

fn build(root: &Path, output: Option<PathBuf>, force: bool) -> Result<bool, String> {
    let mut folder = Folder::new(root);
    let card = folder.card()?;
    let usual = if folder.has(layout::ASSETS) {
        "charx"
    } else if folder.has(layout::AVATAR) {
        "png"
    } else {
        "json"
    };
    let output = output.unwrap_or_else(|| named(root).with_added_extension(usual));
    let bytes = match &*extension(&output) {
        "png" => folder.png(&card)?,
        "charx" => folder.charx(&card)?,
        "json" => (tree::to_json(&card, true) + "\n").into(),
        _ => {
            let problem = Problem::new(
                "a card is a .png, .json or .charx file",
                "end its name with one of them",
            );
            return Err(problem.render(&output));
        }
    };
    write_file(&output, &bytes, force).map_err(|it| it.render(root))?;
    let mut found = check::file(&output);
    found
        .apps
        .iter_mut()
        .chain(&mut found.templates)
        .for_each(|app| folder.trace(app));
    let is_well = found.error_count() == 0;
    let outcome = if is_well {
        ""
    } else {
        ", with those errors in it"
    };
    let text = format!(
        "{}Wrote {}{outcome}\n",
        report::render(&[found]),
        output.display()
    );
    print(&text).map_err(|it| it.render(root))?;
    Ok(is_well)
}

fn unpack(file: &Path) -> Result<Files, Problem> {
    let bytes = input::read_bytes(file)?;
    let stored = CardFile::read(&bytes)?;
    let card = tree::from_json(stored.json())?;
    if !tree::is_card(&card) {
        return Err(Problem::new(
            "this is not a character card",
            "export one from SillyTavern, as PNG or JSON",
        ));
    }
    let mut files = Files::new();
    for asset in stored.assets()? {
        files.insert(format!("{}/{}", layout::ASSETS, asset.path), asset.bytes);
    }
    if stored.container() == Container::Png {
        let picture = Picture::read(&bytes)?;
        files.insert(layout::AVATAR.into(), picture.with_cards(&[]));
        let described = chunks::describe(&card, &picture.cards);
        if described != chunks::usual(&card) {
            files.insert(layout::CHUNKS.into(), tree::to_yaml(&described).into());
        }
    }
    files.extend(split::split(card));
    Ok(files)
}

/// A path to the folder that ends with its name, which `.` does not.
fn named(folder: &Path) -> PathBuf {
    match folder.file_name() {
        Some(_) => folder.components().collect(),
        None => folder.canonicalize().unwrap_or_else(|_| folder.into()),
    }
}

/// Files that were there could become part of the card, so nothing is merged.
fn write_folder(folder: &Path, files: &Files) -> Result<(), String> {
    let fail = |problem: Problem| problem.render(folder);
    let is_free = fs::read_dir(folder)
        .map(|mut all| all.all(|it| it.is_ok_and(|it| it.file_name() == ".git")));
    if !is_free.unwrap_or(!folder.exists()) {
        let cause = format!(
            "{} already exists, and is not an empty folder",
            folder.display()
        );
        return Err(fail(Problem::new(cause, "choose another folder")));
    }
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|error| {
            fail(Problem::new(
                format!("cannot make the folder: {error}"),
                "choose another place",
            ))
        })?;
        write_file(&path, bytes, false).map_err(fail)?;
    }
    print(&format!("Wrote {}\n", folder.display())).map_err(fail)
}
