//! Finds the entries that are one template, because a block opens in one and closes in another.

use std::borrow::Borrow;
use std::ops::Range;

use crate::{Error, Template, has_tags};

/// How many later entries are tried as the end of an open block.
const MAX_TRIES: usize = 32;

/// One template, made of one text or several.
pub struct Joined<T> {
    /// The positions of its texts.
    pub texts: Range<usize>,
    /// What `compile` gave for them, one line after another.
    pub compiled: T,
}

/// The templates among texts that follow each other in one place of the prompt. A text that is
/// part of none is plain. `compile` is [`compile`](crate::compile), or a cache in front of it.
///
/// A block that nothing closes spoils only the text that opens it.
pub fn join<T: Borrow<Result<Template, Error>>>(
    texts: &[&str],
    mut compile: impl FnMut(&str) -> T,
) -> Vec<Joined<T>> {
    let is_open = |it: &T| it.borrow().as_ref().is_err_and(|it| it.is_unfinished);
    let mut all: Vec<Joined<T>> = Vec::new();
    for (start, text) in texts.iter().enumerate() {
        if !has_tags(text) || all.last().is_some_and(|it| it.texts.end > start) {
            continue;
        }
        let mut joined = Joined {
            texts: start..start + 1,
            compiled: compile(text),
        };
        let mut tries = if is_open(&joined.compiled) {
            MAX_TRIES
        } else {
            0
        };
        for (end, last) in texts.iter().enumerate().skip(start + 1) {
            if tries == 0 {
                break;
            }
            // Only a text that is broken by itself can close a block.
            if !has_tags(last) || compile(last).borrow().is_ok() {
                continue;
            }
            let compiled = compile(&texts[start..=end].join("\n"));
            tries = if is_open(&compiled) { tries - 1 } else { 0 };
            if compiled.borrow().is_ok() {
                let texts = start..end + 1;
                joined = Joined { texts, compiled };
            }
        }
        all.push(joined);
    }
    all
}
