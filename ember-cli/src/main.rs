//! The `ember` command: checks and packs apps, and builds cards, without running any.

mod card;
mod check;
mod convert;
mod input;
mod js_string;
mod output;
mod report;
mod sillytavern;
mod templates;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};

use output::print;
use report::FileReport;

/// Checks and packs Ember apps, and builds character cards, without running any.
#[derive(Parser)]
#[command(name = "ember", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List each app with what it will ask for, and point at errors
    Check {
        /// Packages, Markdown or text, .js or .html sources, chats (.jsonl), character cards
        /// (JSON or PNG) and regex script exports; - is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Turn a fence or a source file into a package
    Pack(convert::Pack),
    /// Turn a package into a canonical fence or a source file
    Unpack(convert::Unpack),
    /// Go between a character card and a folder of ordinary files
    #[command(subcommand)]
    Card(card::Command),
    /// Print a JSON Schema
    Schema {
        /// What the schema describes
        of: Described,
    },
}

#[derive(Clone, ValueEnum)]
enum Described {
    Manifest,
    Package,
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check { files, json } => check_files(&files, json),
        Command::Pack(pack) => pack
            .run()
            .map(|()| true)
            .map_err(|problem| problem.render(&pack.file)),
        Command::Unpack(unpack) => unpack
            .run()
            .map(|()| true)
            .map_err(|problem| problem.render(&unpack.file)),
        Command::Card(command) => command.run(),
        Command::Schema { of } => {
            let schema = match of {
                Described::Manifest => ember_format::schema::manifest(),
                Described::Package => ember_format::schema::package(),
            };
            print(&format!("{schema:#}\n"))
                .map(|()| true)
                .map_err(|problem| problem.render("-".as_ref()))
        }
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            eprint!("{message}");
            ExitCode::FAILURE
        }
    }
}

/// Prints the report and says whether all is well.
fn check_files(paths: &[PathBuf], json: bool) -> Result<bool, String> {
    let files: Vec<FileReport> = paths.iter().map(|path| check::file(path)).collect();
    let ok = files.iter().all(|file| file.error_count() == 0);
    let text = if json {
        format!(
            "{:#}\n",
            serde_json::json!({ "version": 1, "ok": ok, "files": files })
        )
    } else {
        report::render(&files)
    };
    print(&text).map_err(|problem| problem.render("-".as_ref()))?;
    Ok(ok)
}
