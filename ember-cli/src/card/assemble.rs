//! Puts a card together from the files of its folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use ember_format::Runtime;
use ember_format::card::Picture;
use serde_yaml::value::TaggedValue;
use serde_yaml::{Mapping, Value};

use super::front_end::{self, FrontEnd};
use super::tree::{self, text_of};
use super::{charx, chunks, escape, importable, layout};
use crate::input;
use crate::report::{App, Lines, Problem};

/// An error is ready for the terminal, since only its finder knows which file it is in.
type Outcome<T> = Result<T, String>;

pub struct Folder {
    root: PathBuf,
    bytes_read: u64,
    /// For a text's hash, its file and how many lines it has before that file's first.
    origins: HashMap<u64, (PathBuf, isize)>,
}

/// A file, and the keys that lead to a value in it.
struct Place<'a> {
    file: &'a Path,
    keys: String,
}

impl<'a> Place<'a> {
    fn top(file: &'a Path) -> Self {
        Self {
            file,
            keys: String::new(),
        }
    }

    fn at(&self, key: impl std::fmt::Display) -> Self {
        let keys = format!("{}.{key}", self.keys);
        Self { keys, ..*self }
    }

    fn error(&self, cause: impl std::fmt::Display, remedy: &str) -> String {
        let message = match self.keys.strip_prefix('.') {
            Some(keys) => format!("at {keys}, {cause}"),
            None => cause.to_string(),
        };
        Problem::new(message, remedy).render(self.file)
    }
}

impl Folder {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.into(),
            bytes_read: 0,
            origins: HashMap::new(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    pub fn card(&mut self) -> Outcome<Value> {
        if !self.has(layout::CARD) {
            let remedy = "make a card's folder with `ember card new` or `ember card unpack`";
            return Err(Place::top(&self.root).error("there is no card.yaml here", remedy));
        }
        let mut card = self.data(&self.own(layout::CARD)?)?;
        if !tree::is_card(&card) {
            let remedy = "give it `spec: chara_card_v2`, and a `name` under `data`";
            return Err(
                Place::top(&self.own(layout::CARD)?).error("this is not a character card", remedy)
            );
        }
        importable::mend(&mut card);
        Ok(card)
    }

    pub fn png(&mut self, card: &Value) -> Outcome<Vec<u8>> {
        if !self.has(layout::AVATAR) {
            let remedy = "add one, or build a .json file with --output";
            return Err(Place::top(&self.root).error("a PNG card needs an avatar.png", remedy));
        }
        let avatar = self.own(layout::AVATAR)?;
        let picture = input::read_bytes(&avatar).and_then(|it| Ok(Picture::read(&it)?));
        let picture = picture.map_err(|it| it.render(&avatar))?;
        let described = if self.has(layout::CHUNKS) {
            self.data(&self.own(layout::CHUNKS)?)?
        } else {
            chunks::usual(card)
        };
        let chunks = chunks::make(card, &described);
        Ok(picture.with_cards(&chunks.map_err(|it| it.render(&self.root.join(layout::CHUNKS)))?))
    }

    pub fn charx(&self, card: &Value) -> Outcome<Vec<u8>> {
        let fail = |problem: Problem| problem.render(&self.root);
        if card.get("spec").is_none() {
            let remedy = "give it `spec: chara_card_v3`, with its fields under `data`";
            return Err(fail(Problem::new("a CHARX card needs a `spec`", remedy)));
        }
        let mut assets = Vec::new();
        if self.has(layout::ASSETS) {
            let folder = self.own(layout::ASSETS)?;
            for name in charx::names_in(&folder).map_err(|it| it.render(&folder))? {
                let path = self.own(&format!("{}/{name}", layout::ASSETS))?;
                assets.push((name, path));
            }
        }
        charx::write(&tree::to_json(card, false), &assets).map_err(fail)
    }

    /// Points a finding about the built card at the file that it came from.
    pub fn trace(&self, app: &mut App) {
        if let Some((file, shift)) = self.origins.get(&app.text_hash) {
            app.move_to(file.to_string_lossy().into(), *shift);
        }
    }

    fn own(&self, name: &str) -> Outcome<PathBuf> {
        self.path(&name.into(), &Place::top(&self.root))
    }

    /// A stranger's folder must not pull the author's other files into a card.
    fn path(&self, name: &Value, place: &Place) -> Outcome<PathBuf> {
        let name = text_of(name).ok_or_else(|| {
            place.error(
                "a file's name is missing",
                "write it as in `!text description.md`",
            )
        })?;
        let path = self.root.join(name.trim().replace('\\', "/"));
        let real = path.canonicalize().map_err(|error| {
            place.error(
                format!("cannot read {name}: {error}"),
                "give its path from the card's folder",
            )
        })?;
        if !self
            .root
            .canonicalize()
            .is_ok_and(|root| real.starts_with(root))
        {
            return Err(place.error(format!("{name} is outside the card's folder"), "copy it in"));
        }
        Ok(path)
    }

    fn read(&mut self, path: &Path) -> Outcome<String> {
        let text = input::read_bytes(path)
            .and_then(input::decode)
            .map_err(|it| it.render(path))?;
        self.bytes_read += text.len() as u64;
        if self.bytes_read > input::MAX_BYTES {
            let cause = format!("the card is over {} MB", input::MAX_BYTES >> 20);
            return Err(Place::top(path).error(cause, "leave something out"));
        }
        Ok(text.replace("\r\n", "\n"))
    }

    fn data(&mut self, path: &Path) -> Outcome<Value> {
        let text = self.read(path)?;
        let parse = if extension(path) == "json" {
            tree::from_json
        } else {
            tree::from_yaml
        };
        self.resolve(
            parse(&text).map_err(|it| it.render(path))?,
            &Place::top(path),
        )
    }

    fn note_origin(&mut self, text: &str, file: PathBuf, shift: isize) {
        self.origins.insert(Lines::new(text).hash(), (file, shift));
    }

    /// Replaces each tag with what it stands for.
    fn resolve(&mut self, value: Value, place: &Place) -> Outcome<Value> {
        match value {
            Value::Sequence(items) => (items.into_iter().enumerate())
                .map(|(index, item)| self.resolve(item, &place.at(index)))
                .collect::<Outcome<_>>()
                .map(Value::Sequence),
            Value::Mapping(fields) => self.fields(fields, place).map(Value::Mapping),
            Value::Tagged(tagged) => self.tag(*tagged, place),
            Value::Number(number) if !number.is_finite() => Err(place.error(
                format!("JSON has no number {number}"),
                "put quotes around it",
            )),
            plain => Ok(plain),
        }
    }

    fn fields(&mut self, fields: Mapping, place: &Place) -> Outcome<Mapping> {
        let field = |(key, value)| {
            let key = match key {
                Value::String(key) => key,
                Value::Number(number) => number.to_string(),
                Value::Bool(flag) => flag.to_string(),
                _ => {
                    let remedy =
                        "put quotes around a text that starts with a brace, such as '{{user}}'";
                    return Err(place.error("a field's name is not text", remedy));
                }
            };
            let value = self.resolve(value, &place.at(&key))?;
            Ok((key.into(), value))
        };
        fields.into_iter().map(field).collect()
    }

    fn tag(&mut self, TaggedValue { tag, value }: TaggedValue, place: &Place) -> Outcome<Value> {
        let name = tag.to_string().to_lowercase();
        let is_in = |file| place.file == self.root.join(file);
        match (&name[1..], value) {
            (layout::DATA_TAG | layout::LOREBOOK_TAG, _) if !is_in(layout::CARD) => {
                Err(place.error(format!("{name} works only in card.yaml"), "move it there"))
            }
            (tag @ (layout::TEXT_TAG | layout::CRLF_TAG), file) => {
                let path = self.path(&file, place)?;
                let text = layout::text_in(&self.read(&path)?, tag);
                self.note_origin(&text, path, 0);
                Ok(text.into())
            }
            (layout::DATA_TAG, file) => match self.path(&file, place)? {
                path if path == place.file => Err(place.error("card.yaml names itself", "name another file")),
                path => self.data(&path),
            },
            (layout::LOREBOOK_TAG, folder) => self.lorebook(&self.path(&folder, place)?),
            (layout::FRONT_END_TAG, Value::Mapping(fields)) => self.front_end(fields, place),
            (layout::JOIN_TAG, Value::Sequence(pieces)) => self.join(pieces, place),
            (tree::JSON_TAG, Value::String(json)) => {
                tree::from_json(&json).map_err(|_| place.error("!json has no valid JSON", "correct it"))
            }
            (chunks::ABSENT_TAG, value) if is_in(layout::CHUNKS) => Ok(tree::tagged(chunks::ABSENT_TAG, value)),
            _ => Err(place.error(
                format!("{name} is not a tag that can stand here"),
                "write `!text FILE`, `!data FILE`, `!lorebook FOLDER`, `!front-end { tag: …, file: … }` or `!join [ … ]`; put quotes around text that starts with !",
            )),
        }
    }

    fn join(&mut self, pieces: Vec<Value>, place: &Place) -> Outcome<Value> {
        let (mut joined, mut files) = (String::new(), Vec::new());
        for (index, piece) in pieces.into_iter().enumerate() {
            let place = place.at(index);
            let Value::String(text) = self.resolve(piece, &place)? else {
                return Err(place.error("!join takes only text", "put quotes around it"));
            };
            if let Some((file, 0)) = self.origins.get(&Lines::new(&text).hash()) {
                files.push((file.clone(), joined.len()));
            }
            joined += &text;
        }
        if let [(file, start)] = &files[..] {
            self.note_origin(
                &joined,
                file.clone(),
                -(joined[..*start].matches('\n').count() as isize),
            );
        }
        Ok(joined.into())
    }

    fn front_end(&mut self, fields: Mapping, place: &Place) -> Outcome<Value> {
        let mut fields = self.fields(fields, place)?;
        let tag = fields.shift_remove("tag").unwrap_or_default();
        let Some(tag) = text_of(&tag)
            .map(str::trim)
            .filter(|it| front_end::is_tag(it))
        else {
            return Err(place.error(
                "the front end needs a tag of one line",
                "add one, such as `tag: <Map/>`",
            ));
        };
        if let Some(field) = front_end::FIXED.iter().find(|it| fields.contains_key(it)) {
            let remedy = "leave it out, or write an ordinary regex script";
            return Err(place.error(format!("a front end sets {field} itself"), remedy));
        }
        let path = self.path(
            &fields.shift_remove("file").unwrap_or_default(),
            &place.at("file"),
        )?;
        let runtime = match &*extension(&path) {
            "html" | "htm" => Runtime::Html,
            "js" | "mjs" => Runtime::Javascript,
            _ => return Err(place.error("a front end is a .html or .js file", "rename the file")),
        };
        let source = layout::text_in(&self.read(&path)?, layout::TEXT_TAG);
        let source = escape::for_replacement(runtime, &source).map_err(|it| it.render(&path))?;
        let front_end = FrontEnd {
            tag: tag.into(),
            runtime,
            source,
        };
        let mut script = front_end.script(&path.file_stem().unwrap_or_default().to_string_lossy());
        script.extend(fields);
        self.note_origin(
            &front_end.replacement(),
            path,
            -(front_end::LINES_BEFORE as isize),
        );
        Ok(script.into())
    }

    /// In the order of the numbers that the names start with, and then of the names.
    fn lorebook(&mut self, folder: &Path) -> Outcome<Value> {
        let place = Place::top(folder);
        let listing = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let listing = listing.map_err(|error| {
            place.error(
                format!("cannot list the entries: {error}"),
                "give !lorebook a folder",
            )
        })?;
        let mut names = Vec::from_iter(
            listing
                .iter()
                .map(|it| it.file_name().to_string_lossy().into_owned()),
        );
        names.retain(|it| !layout::is_litter(it));
        names.sort_by_cached_key(|name| {
            let digits = name.split(|it: char| !it.is_ascii_digit()).next();
            (
                digits.and_then(|it| it.parse().ok()).unwrap_or(u64::MAX),
                name.to_lowercase(),
                name.clone(),
            )
        });
        let within = folder.strip_prefix(&self.root).unwrap_or(folder);
        let entry = |name: &String| {
            let path = self.path(&within.join(name).to_string_lossy().into(), &place)?;
            self.entry(&path)
        };
        names
            .iter()
            .map(entry)
            .collect::<Outcome<_>>()
            .map(Value::Sequence)
    }

    fn entry(&mut self, path: &Path) -> Outcome<Value> {
        const REMEDY: &str =
            "start the file with `---`, a line such as `keys: [harbour]`, and `---` again";
        let place = Place::top(path);
        if !matches!(&*extension(path), "md" | "txt") {
            return Err(place.error(
                "a lorebook entry is a .md or .txt file",
                "rename it, or move it out",
            ));
        }
        let text = self.read(path)?;
        let (settings, body) =
            front_matter(&text).ok_or_else(|| place.error("the entry has no settings", REMEDY))?;
        let mut fields = match tree::from_yaml(settings).map_err(|it| it.render(path))? {
            Value::Mapping(fields) => fields,
            Value::Null => Mapping::new(),
            _ => return Err(place.error("the entry's settings are not a set of fields", REMEDY)),
        };
        let content = match fields.get("content") {
            None => Some(layout::TEXT_TAG),
            Some(Value::Tagged(it)) if it.tag == layout::CRLF_TAG && it.value.is_null() => {
                Some(layout::CRLF_TAG)
            }
            Some(_) if body.trim().is_empty() => None,
            Some(_) => {
                return Err(place.error("the entry has both `content` and a text", "remove one"));
            }
        };
        if let Some(content) = content.map(|tag| layout::text_in(body, tag)) {
            let settings = text[..text.len() - body.len()].matches('\n').count();
            self.note_origin(&content, path.into(), settings as isize);
            fields.insert("content".into(), content.into());
        }
        for (key, value) in layout::entry_defaults() {
            fields.entry(key.into()).or_insert(value);
        }
        self.fields(fields, &place).map(Value::Mapping)
    }
}

/// The settings with their opening line, so that errors count lines as the file does, and the rest.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let mut end = 0;
    let mut lines = (text.split_inclusive('\n'))
        .map(|line| {
            end += line.len();
            (line.trim_end(), end - line.len()..end)
        })
        .skip_while(|(line, _)| line.is_empty());
    lines.next().filter(|(line, _)| *line == "---")?;
    let (_, closer) = lines.find(|(line, _)| *line == "---")?;
    Some((&text[..closer.start], &text[closer.end..]))
}

pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
