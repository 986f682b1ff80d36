//! `Mvu.reloadInitVar`: adds the initial values of lorebooks that the app has read to its table.

use std::convert::Infallible;

use ember_text::text;
use ember_variables::mvu::{self, Book, Entry};
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use crate::kernel::{Call, Capability, Context, Declarations, Descriptor, Parsed};
use crate::refusal::Refusal;
use crate::text::parse_json;

const LOAD: Descriptor = Descriptor::free("initialValues", r#"{"table":"{}","books":[]}"#);

/// A lorebook's name, with the title and the content of each entry.
type ReadBook = (String, Vec<(String, String)>);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum InitialValuesRequest {
    /// Gives the table with their values, and stores nothing.
    InitialValues { table: String, books: Vec<ReadBook> },
}

#[derive(Default)]
pub struct InitialValues;

impl Capability for InitialValues {
    type Request = InitialValuesRequest;
    type Action = Infallible;
    const CALLS: &[Descriptor] = &[LOAD];

    fn declare(types: &mut Declarations) {
        types.request::<InitialValuesRequest>();
    }

    fn parse(
        &self,
        _: Call,
        request: InitialValuesRequest,
        _: &Context,
    ) -> Result<Parsed<Infallible>, Refusal> {
        let InitialValuesRequest::InitialValues { table, books } = request;
        let mut table = (parse_json(&table).ok().filter(|it| it.is_object()))
            .ok_or(Refusal::Invalid(text!("variables must be an object")))?;
        if !table["stat_data"].is_object() {
            table["stat_data"] = json!({});
        }
        let book = |(at, (name, entries)): (usize, ReadBook)| Book {
            name,
            primary: at == 0,
            entries: (entries.into_iter())
                .filter(|it| Entry::has_initial_values(&it.0))
                .map(|(title, content)| Entry { title, content })
                .collect(),
        };
        let books = Vec::from_iter(books.into_iter().enumerate().map(book));
        mvu::load_books(&mut table, &books);
        Ok(Parsed::Answer(table))
    }
}
