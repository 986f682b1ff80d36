//! Refuses JavaScript that would overflow the parser's stack, before the parser sees it.
//!
//! Brackets are not the only thing that nests: so do `!!!x`, `a = b = c`, `a ? b : c ? d : e` and
//! `else if`. And a lexer alone cannot always tell a regular expression from a division, which
//! would let a source hide brackets in what only looks like a string. Where it is in doubt, this
//! one follows both readings until one fails or they meet again.

/// What a level of brackets costs, where an operator or statement that nests costs 1.
const BRACKET: u32 = 4;
const MAX_COST: u32 = 800;
const MAX_READINGS: usize = 16;

/// The offset at which `code` nests too deeply, if it does.
pub(crate) fn too_deep(code: &str) -> Option<usize> {
    let start = if code.starts_with("#!") {
        line_end(code, 0)
    } else {
        0
    };
    let mut readings = vec![Reading {
        at: start,
        ..Reading::default()
    }];
    let mut forks = Vec::new();
    // Always advancing the hindmost reading lets those that agree again meet.
    while let Some(index) = (0..readings.len()).min_by_key(|&index| readings[index].at) {
        let reading = &mut readings[index];
        let alive = reading.step(code, &mut forks).is_some();
        let at = reading.at;
        if reading.level.cost() > MAX_COST || readings.len() > MAX_READINGS {
            return Some(at.min(code.len()));
        }
        let twin = |other: &usize| *other != index && readings[*other].meets(&readings[index]);
        if !alive {
            readings.swap_remove(index);
        } else if let Some(other) = (0..readings.len()).find(twin) {
            let merged = readings[index].clone();
            readings[other].absorb(&merged);
            readings.swap_remove(index);
        }
        readings.append(&mut forks);
    }
    None
}

#[derive(Clone, Default)]
struct Reading {
    at: usize,
    after: After,
    new_line: bool,
    level: Level,
    outer: Vec<Level>,
}

/// What the last token lets follow.
#[derive(Clone, Copy, Default, PartialEq)]
enum After {
    #[default]
    Semicolon,
    Operator,
    /// `if`, `for`, `while` or `with`, whose parentheses a statement follows.
    Control,
    Dot,
    Value,
    /// `}`, which ends a block or a value.
    Brace,
    /// `++`, `--` or a word that is only sometimes a keyword.
    Either,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Opener {
    #[default]
    Paren,
    Control,
    Square,
    Brace,
    Template,
}

/// What is open inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    opener: Opener,
    /// The cost of all that is outside.
    base: u32,
    statements: u32,
    operators: u32,
    /// The statement has had a comma, so no label can follow.
    in_expression: bool,
    /// `statements` at the last `if`, to which an `else` returns.
    at_if: u32,
    /// The same for `do`, and how many of them wait for their `while`.
    at_do: u32,
    open_dos: u32,
}

impl Level {
    fn cost(&self) -> u32 {
        self.base + self.statements + self.operators
    }

    fn end_statement(&mut self) {
        (self.statements, self.operators, self.in_expression) = (0, 0, false);
    }
}

impl Reading {
    fn meets(&self, other: &Self) -> bool {
        let openers = |reading: &Self| (reading.level.opener, reading.outer.len());
        (self.at, self.after, self.new_line) == (other.at, other.after, other.new_line)
            && openers(self) == openers(other)
            && self
                .outer
                .iter()
                .zip(&other.outer)
                .all(|(a, b)| a.opener == b.opener)
    }

    fn absorb(&mut self, other: &Self) {
        let ours = self.outer.iter_mut().chain([&mut self.level]);
        for (ours, theirs) in ours.zip(other.outer.iter().chain([&other.level])) {
            ours.base = ours.base.max(theirs.base);
            ours.statements = ours.statements.max(theirs.statements);
            ours.operators = ours.operators.max(theirs.operators);
            ours.in_expression &= theirs.in_expression;
            ours.at_if = ours.at_if.max(theirs.at_if);
            ours.at_do = ours.at_do.max(theirs.at_do);
            ours.open_dos = ours.open_dos.max(theirs.open_dos);
        }
    }

    /// Reads one token. `None` is the end of the code, or an error that ends the parse too.
    fn step(&mut self, code: &str, forks: &mut Vec<Self>) -> Option<()> {
        let rest = code.get(self.at..)?;
        let first = rest.chars().next()?;
        if is_blank(first) {
            self.new_line |= ends_line(first);
            self.at += first.len_utf8();
            return Some(());
        }
        if rest.starts_with("//") {
            self.at = line_end(code, self.at);
            return Some(());
        }
        if let Some(comment) = rest.strip_prefix("/*") {
            let length = comment.find("*/")?;
            self.new_line |= comment[..length].contains(ends_line);
            self.at += length + 4;
            return Some(());
        }
        // These start a comment in a classic script, but not in a module.
        if rest.starts_with("<!--")
            || ((self.new_line || self.after == After::Semicolon) && rest.starts_with("-->"))
        {
            forks.push(Self {
                at: line_end(code, self.at),
                ..self.clone()
            });
        }
        let new_line = std::mem::take(&mut self.new_line);
        if is_word(first) {
            let length = word_length(rest);
            self.at += length;
            self.after = self.word(&rest[..length], new_line);
            return Some(());
        }
        self.at += 1;
        self.after = match first {
            '"' | '\'' => self.string(code, first as u8)?,
            '`' => self.template(code)?,
            '/' => self.slash(code, new_line, forks)?,
            '(' if self.after == After::Control => self.open(Opener::Control),
            '(' => self.open(Opener::Paren),
            '[' => self.open(Opener::Square),
            '{' => self.open(Opener::Brace),
            ')' | ']' | '}' => self.close(code, first)?,
            _ => self.operator(rest),
        };
        Some(())
    }

    fn word(&mut self, word: &str, new_line: bool) -> After {
        if self.after == After::Dot {
            return After::Value;
        }
        let level = &mut self.level;
        let continues = matches!(
            word,
            "in" | "instanceof" | "of" | "extends" | "catch" | "finally"
        );
        if !continues && (self.after == After::Brace || (self.after == After::Value && new_line)) {
            level.end_statement();
        }
        match word {
            // An escape may spell any keyword.
            _ if word.contains('\\') => {
                level.statements += 2;
                After::Either
            }
            "if" | "for" | "while" | "with" => {
                if word == "while" && level.open_dos > 0 {
                    level.open_dos -= 1;
                    level.statements = level.statements.max(level.at_do);
                }
                level.statements += 1;
                if word == "if" {
                    level.at_if = level.statements;
                }
                After::Control
            }
            "else" => {
                level.statements = level.statements.max(level.at_if);
                After::Operator
            }
            "do" => {
                level.statements += 1;
                level.at_do = level.statements;
                level.open_dos += 1;
                After::Operator
            }
            "await" if self.after == After::Control => After::Control,
            "await" | "yield" | "of" | "let" | "async" | "using" => {
                level.operators += u32::from(matches!(word, "await" | "yield"));
                After::Either
            }
            "break" | "continue" | "debugger" => After::Either,
            "class" | "extends" | "new" | "import" | "export" => {
                level.operators += 2;
                After::Operator
            }
            "typeof" | "void" | "delete" => {
                level.operators += 1;
                After::Operator
            }
            "case" | "const" | "default" | "function" | "in" | "instanceof" | "return"
            | "throw" | "var" => After::Operator,
            _ if word.starts_with('#') => {
                level.operators += u32::from(self.after != After::Semicolon);
                After::Value
            }
            _ => After::Value,
        }
    }

    fn operator(&mut self, rest: &str) -> After {
        let (length, cost, after) = match rest.as_bytes() {
            [b';', ..] => {
                self.level.end_statement();
                (1, 0, After::Semicolon)
            }
            [b',', ..] => {
                self.level.operators = 0;
                self.level.in_expression = true;
                (1, 0, After::Operator)
            }
            [b'.', b'.', b'.', ..] => (3, 0, After::Operator),
            [b'.', ..] => (1, 0, After::Dot),
            [b'?', b'.', next, ..] if !next.is_ascii_digit() => (2, 0, After::Dot),
            [b'=' | b'!', b'=', b'=', ..] => (3, 0, After::Operator),
            [b'=' | b'!', b'=', ..] | [b'?', b'?', ..] => (2, 0, After::Operator),
            [b'=', b'>', ..] => (2, 3, After::Operator),
            [b'*', b'*', ..] => (2, 1, After::Operator),
            [b'+', b'+', ..] | [b'-', b'-', ..] => (2, 1, After::Either),
            [b'+' | b'-', ..] => (1, u32::from(self.after != After::Value), After::Operator),
            // A label stays open across commas. The colon of a later property is no label.
            [b':', ..] if !self.level.in_expression => {
                self.level.statements += 1;
                (1, 0, After::Operator)
            }
            [b':' | b'=' | b'?' | b'!' | b'~' | b'@', ..] => (1, 1, After::Operator),
            [b'<', ..] => (1, u32::from(self.after != After::Value), After::Operator),
            _ => (1, 0, After::Operator),
        };
        self.at += length - 1;
        self.level.operators += cost;
        after
    }

    fn open(&mut self, opener: Opener) -> After {
        let inner = Level {
            opener,
            base: self.level.cost() + BRACKET,
            ..Level::default()
        };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        After::Operator
    }

    fn close(&mut self, code: &str, closer: char) -> Option<After> {
        let inner = std::mem::replace(&mut self.level, self.outer.pop()?);
        match (inner.opener, closer) {
            (Opener::Paren, ')') | (Opener::Square, ']') => Some(After::Value),
            (Opener::Control, ')') => Some(After::Operator),
            (Opener::Brace, '}') => Some(After::Brace),
            (Opener::Template, '}') => self.template(code),
            _ => None,
        }
    }

    /// The next byte, or a blank in place of an escaped one.
    fn byte(&mut self, code: &str) -> Option<u8> {
        let byte = *code.as_bytes().get(self.at)?;
        self.at += if byte == b'\\' { 2 } else { 1 };
        Some(if byte == b'\\' { b' ' } else { byte })
    }

    fn string(&mut self, code: &str, quote: u8) -> Option<After> {
        loop {
            match self.byte(code)? {
                b'\n' => return None,
                byte if byte == quote => return Some(After::Value),
                _ => {}
            }
        }
    }

    fn template(&mut self, code: &str) -> Option<After> {
        loop {
            match self.byte(code)? {
                b'`' => return Some(After::Value),
                b'$' if code[self.at..].starts_with('{') => {
                    self.at += 1;
                    return Some(self.open(Opener::Template));
                }
                _ => {}
            }
        }
    }

    fn slash(&mut self, code: &str, new_line: bool, forks: &mut Vec<Self>) -> Option<After> {
        // A new line is in doubt even after a value: `let x` may have ended with the last one.
        match self.after {
            After::Value | After::Dot if !new_line => return Some(After::Operator),
            After::Value | After::Dot | After::Brace | After::Either => {
                forks.push(Self {
                    after: After::Operator,
                    ..self.clone()
                });
            }
            _ => {}
        }
        let mut in_class = false;
        loop {
            match self.byte(code)? {
                b'\n' => return None,
                b'/' if !in_class => break,
                b'[' => in_class = true,
                b']' => in_class = false,
                _ => {}
            }
        }
        self.at += word_length(&code[self.at..]);
        Some(After::Value)
    }
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '_' | '$' | '#' | '\\')
        || !(character.is_ascii() || is_blank(character))
}

/// The length of the name or number that starts `text`.
fn word_length(text: &str) -> usize {
    let number = text.starts_with(|first: char| first.is_ascii_digit());
    let (mut dots, mut in_escape) = (0, false);
    let ends = |&(at, each): &(usize, char)| match each {
        '.' if number => {
            dots += 1;
            dots > 1
                || !text[..at]
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'_')
        }
        '{' => {
            in_escape = text[..at].ends_with("\\u");
            !in_escape
        }
        '}' => !std::mem::take(&mut in_escape),
        _ => !is_word(each),
    };
    text.char_indices()
        .find(ends)
        .map_or(text.len(), |(at, _)| at)
}

fn line_end(code: &str, from: usize) -> usize {
    code[from..]
        .find(ends_line)
        .map_or(code.len(), |at| from + at)
}
