//! A card and its frame, which answers the updater's questions.

use ember_variables::Path;
use ember_variables::mvu::{
    self, Answer, Book, Edit, Entry, Event, Message, Outcome, Progress, Question, Scripts, Source,
    Verdict,
};
use serde_json::{Value, json};

type Listener<'a> = Box<dyn FnMut(&mut [Value]) + 'a>;

#[derive(Default)]
pub struct Card<'a> {
    pub schema: Option<&'a str>,
    pub listeners: Vec<(Event, Listener<'a>)>,
    pub questions: usize,
}

pub fn book(name: &str, content: &str) -> Book {
    let (title, content) = ("[initvar]".into(), content.into());
    Book {
        name: name.into(),
        primary: name == "own",
        entries: vec![Entry { title, content }],
    }
}

pub fn message<'a>(text: &'a str, source: Source<'a>) -> Message<'a> {
    Message {
        text,
        expanded: text,
        source,
    }
}

impl<'a> Card<'a> {
    pub fn with_schema(schema: &'a str) -> Self {
        Self {
            schema: Some(schema),
            ..Self::default()
        }
    }

    pub fn on(&mut self, event: Event, listener: impl FnMut(&mut [Value]) + 'a) {
        self.listeners.push((event, Box::new(listener)));
    }

    pub fn greet(&mut self, books: &[Book], text: &str) -> Outcome {
        self.update(
            json!({}),
            message(text, Source::Greeting { swipe: 0, books }),
        )
    }

    /// One reply after an empty greeting. Only the reply's questions are counted.
    pub fn play(&mut self, initial: &str, reply: &str) -> Outcome {
        let table = self.greet(&[book("own", initial)], "").table;
        self.questions = 0;
        self.update(table, message(reply, Source::Reply))
    }

    pub fn update(&mut self, table: Value, message: Message) -> Outcome {
        let events = self.listeners.iter().map(|it| it.0).collect();
        let scripts = Scripts {
            events,
            schema: self.schema.is_some(),
        };
        let mut progress = mvu::start(table, message, &scripts);
        loop {
            match progress {
                Progress::Done(outcome) => return outcome,
                Progress::Waiting(waiting) => {
                    let answer = self.answer(waiting.question().clone());
                    progress = waiting.resume(Some(answer));
                }
            }
        }
    }

    fn answer(&mut self, question: Question) -> Answer {
        self.questions += 1;
        match question {
            Question::Emit { event, mut args } => {
                for (_, listener) in self.listeners.iter_mut().filter(|it| it.0.name() == event) {
                    listener(&mut args);
                }
                Answer::Emitted(args)
            }
            Question::Validate { mut state, steps } => {
                let mut try_step = |edits: Vec<Edit>| {
                    let mut copy = state.clone();
                    edits
                        .into_iter()
                        .try_for_each(|it| apply(it, &mut copy))
                        .ok_or("an edit threw")?;
                    let output = crate::zod::parse_state(self.schema.unwrap(), &copy)?;
                    if output == copy {
                        state = copy;
                        return Ok(Verdict::Unchanged);
                    }
                    copy.as_object_mut()
                        .unwrap()
                        .extend(output.as_object().unwrap().clone());
                    state = copy;
                    Ok(Verdict::Output(output))
                };
                let verdicts = steps
                    .into_iter()
                    .map(|it| try_step(it).unwrap_or_else(Verdict::Error));
                Answer::Validated(verdicts.collect())
            }
        }
    }
}

fn apply(edit: Edit, copy: &mut Value) -> Option<()> {
    match edit {
        Edit::Set { path, value } => Path::from_keys(path).set(copy, value).ok()?,
        Edit::Unset { path } => drop(Path::from_keys(path).unset(copy)),
        Edit::Add { path, amount } => {
            let place = Path::from_keys(path).get_mut(copy)?;
            *place = (place.as_f64()? + amount).to_string().parse().ok()?;
        }
        Edit::Splice {
            path,
            start,
            remove,
            items,
        } => {
            let list = Path::from_keys(path).get_mut(copy)?.as_array_mut()?;
            let start = list.len().min(start.try_into().unwrap());
            list.splice(start..list.len().min(start + remove as usize), items);
        }
    }
    Some(())
}
