//! What is known while a source is being read, and how code is added to that.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ember_syntax::html::Token;
use ember_text::Text;
use indexmap::IndexMap;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;

use crate::analysis::{CodeError, OutsideKind};
use crate::findings::Findings;
use crate::lines::Lines;
use crate::script::{self, Failure, Form, Parsed};
use crate::tavern_helper::Untraced;
use crate::tree::Tree;

/// How deep code inside strings inside code is followed.
const MAX_QUOTED: u8 = 3;

pub(super) struct Reader<'a> {
    pub arena: &'a Allocator,
    pub tree: Tree<'a>,
    pub findings: Findings,
    pub tokens: Vec<Token<'a>>,
    pub scripts: Vec<InlineScript>,
    pub outside_tags: Vec<OutsideTag>,
    /// The source's own address, if it was fetched.
    pub base: Option<&'a str>,
    pub handlers: HashMap<usize, usize>,
    pub document: bool,
    pub refusal: Option<CodeError>,
    pub deferred: Deferred,
    pub import_map: IndexMap<String, String>,
    /// How many more bytes may be parsed in search of a script's real end.
    pub retries: usize,
}

/// A script whose code stands in the source.
pub struct InlineScript {
    /// Where its start tag begins.
    pub tag: usize,
    /// Where its code stands.
    pub code: Range<usize>,
    /// The line on which its code starts.
    pub line: usize,
    /// Its tag says that it is a module.
    pub declared_module: bool,
    /// Its unit in the tree, or `None` if it does not parse.
    pub unit: Option<usize>,
}

/// A tag of the markup that loads an outside file.
pub struct OutsideTag {
    /// Where it begins.
    pub tag: usize,
    /// The file's address.
    pub address: String,
    /// What it loads the file as.
    pub kind: OutsideKind,
    /// It waits until all the markup is there.
    pub deferred: bool,
}

/// What can be judged only when all the code has been read.
#[derive(Default)]
pub(super) struct Deferred {
    /// Objects that escaped, with the first line where each did.
    pub escaped: IndexMap<String, usize>,
    /// The kinds of file that the code loads from an address that cannot be followed.
    pub open_loads: HashSet<OutsideKind>,
    /// The strings that are web addresses, with their first lines.
    pub addresses: IndexMap<String, usize>,
    pub untraced: Untraced,
    /// The dialogs that were handed on. A script may have put a value of its own under that name.
    pub dialogs: HashSet<String>,
    /// Whether each path is of any interest. Most repeat, and few are.
    pub notable: HashMap<String, bool>,
}

impl<'a> Reader<'a> {
    pub fn new(arena: &'a Allocator, source: &str) -> Self {
        Self {
            arena,
            tree: Tree::new(),
            findings: Findings::default(),
            tokens: Vec::new(),
            scripts: Vec::new(),
            outside_tags: Vec::new(),
            base: None,
            handlers: HashMap::new(),
            document: false,
            refusal: None,
            deferred: Deferred::default(),
            import_map: IndexMap::new(),
            retries: 4 * source.len() + 1_000_000,
        }
    }

    /// Adds code to the tree. A script's syntax error is the app's; a handler's shows on use.
    pub fn add(
        &mut self,
        code: &str,
        parsed: Result<Parsed<'a>, Failure>,
        line: usize,
        is_script: bool,
    ) -> Option<usize> {
        let mut added = parsed.and_then(|parsed| self.tree.add(&parsed, Lines::new(code, line), 0));
        // `await (x)` and `await [x]` are also valid as uses of a variable called `await`.
        if let Ok(unit) = added
            && self.tree.units[unit].form == Form::Classic
            && self.tree.nodes[self.tree.units[unit].nodes.clone()].iter().any(|node| {
                matches!(node.kind, AstKind::IdentifierReference(name) if name.name == "await")
            })
            && let Ok(parsed) = script::parse(self.arena, code, &[Form::Async])
        {
            self.tree.nodes.truncate(self.tree.units[unit].nodes.start);
            added = self.tree.add(&parsed, Lines::new(code, line), 0);
        }
        let failure = match added {
            Ok(unit) => return Some(unit),
            Err(failure) => failure,
        };
        let line = Some(Lines::new(code, line).at(failure.offset));
        if failure.limit {
            self.over_limit(failure.message, line);
        } else if is_script {
            self.findings
                .analysis
                .syntax_error
                .get_or_insert(CodeError {
                    message: failure.message,
                    line,
                });
        }
        None
    }

    /// Reads a source that is all one script.
    pub fn only_script(&mut self, source: &str, forms: &[Form]) {
        let unit = self.add(source, script::parse(self.arena, source, forms), 1, true);
        self.scripts.push(InlineScript {
            tag: 0,
            code: 0..source.len(),
            line: 1,
            declared_module: false,
            unit,
        });
    }

    pub fn quoted_code(&mut self, code: &str, lines: Lines, quoted: u8) {
        if quoted <= MAX_QUOTED
            && let Ok(parsed) = script::parse(self.arena, code, &[Form::Async, Form::Module])
        {
            // Code that is too deep to read is only a string to us.
            self.tree.add(&parsed, lines, quoted).ok();
        }
    }

    pub fn refuse(&mut self, message: Text, line: Option<usize>) {
        self.refusal.get_or_insert(CodeError { message, line });
    }

    pub fn over_limit(&mut self, message: Text, line: Option<usize>) {
        self.findings.analysis.syntax_error = Some(CodeError {
            message: message.clone(),
            line,
        });
        self.refuse(message, line);
    }
}
