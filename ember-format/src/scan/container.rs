//! The quotations and list items that a line stands in.

/// Deeper nesting is read as text, which keeps the cost of each line bounded.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    Quote,
    /// A list item whose content is indented by this many columns.
    Item(usize),
}

/// A place in a line's prefix. A tab can be partly used up, so columns are kept beside bytes.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, line_start: usize) -> Self {
        Self {
            text: text.as_bytes(),
            at: line_start,
            column: 0,
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\r' | b'\n'))
    }

    /// Passes up to `most` columns of blanks and says how many there were.
    pub fn skip_blanks(&mut self, most: usize) -> usize {
        let from = self.column;
        while self.column - from < most {
            match self.peek() {
                Some(b' ') => self.at += 1,
                Some(b'\t') => self.at += usize::from(self.column % 4 == 3),
                _ => break,
            }
            self.column += 1;
        }
        self.column - from
    }

    fn advance(&mut self, bytes: usize) {
        self.at += bytes;
        self.column += bytes;
    }

    /// Passes the prefixes of the containers that this line continues, and counts them.
    pub fn follow(&mut self, containers: &[Container]) -> usize {
        containers
            .iter()
            .take_while(|container| self.enter(**container))
            .count()
    }

    fn enter(&mut self, container: Container) -> bool {
        let mut ahead = *self;
        let entered = match container {
            Container::Item(width) => ahead.skip_blanks(width) == width || ahead.at_line_end(),
            Container::Quote => {
                ahead.skip_blanks(3);
                let quoted = ahead.peek() == Some(b'>');
                ahead.advance(1);
                ahead.skip_blanks(1);
                quoted
            }
        };
        if entered {
            *self = ahead;
        }
        entered
    }

    /// Passes the marker of a container that starts here, inside `depth` others.
    pub fn open(&mut self, depth: usize) -> Option<Container> {
        if depth >= MAX_DEPTH {
            return None;
        }
        if self.enter(Container::Quote) {
            return Some(Container::Quote);
        }
        let mut ahead = *self;
        ahead.skip_blanks(3);
        let rest = &self.text[ahead.at..];
        let digits = rest
            .iter()
            .take(9)
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        match (digits, rest.get(digits)?) {
            (0, b'-' | b'+' | b'*') | (1.., b'.' | b')') => ahead.advance(digits + 1),
            _ => return None,
        }
        let marker = ahead.column - self.column;
        let mut content = ahead;
        let gap = match content.skip_blanks(5) {
            5 => 1,
            _ if content.at_line_end() => 1,
            0 => return None,
            gap => gap,
        };
        ahead.skip_blanks(gap);
        *self = ahead;
        Some(Container::Item(marker + gap))
    }
}

/// What a new line must start with to stay inside `containers` at this indent.
pub(super) fn prefix(containers: &[Container], indent: usize) -> String {
    let mut prefix = String::new();
    for container in containers {
        match container {
            Container::Quote => prefix.push_str("> "),
            Container::Item(width) => prefix.push_str(&" ".repeat(*width)),
        }
    }
    prefix + &" ".repeat(indent)
}

/// `lines` without their prefixes. The first has none if it starts in the middle of a line.
pub(super) fn strip(
    lines: &str,
    containers: &[Container],
    indent: usize,
    mid_line: bool,
) -> String {
    if containers.is_empty() && indent == 0 {
        return lines.to_owned();
    }
    let mut body = String::with_capacity(lines.len());
    for (index, line) in lines.split_inclusive('\n').enumerate() {
        let mut cursor = Cursor::new(line, 0);
        if (index > 0 || !mid_line) && cursor.follow(containers) == containers.len() {
            cursor.skip_blanks(indent);
        }
        body.push_str(&line[cursor.at..]);
    }
    body
}
