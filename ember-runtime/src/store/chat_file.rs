//! Whether a chat's file has moved on, and what of this tab's goes into it if so.
//!
//! Every save from a page with Ember carries a new mark, so the mark tells whose file it is. Another
//! program leaves the mark as it found it, and shows in the last message or the number of messages.

use crate::chat::store::Store;
use crate::protocol::{
    FileComparison, FileSummary, FileVerdict, MessagePrint, OwnChange, OwnChangePlace,
};

/// What a look at the file shows.
///
/// ```
/// use ember_runtime::file_verdict;
/// use ember_runtime::protocol::{FileComparison, FileSummary, FileVerdict};
///
/// let marked = |mark: &str| FileSummary { mark: Some(mark.into()), ..FileSummary::default() };
/// let comparison = |file| FileComparison { file, known: vec![marked("ours")], ..FileComparison::default() };
/// assert_eq!(file_verdict(&comparison(Some(marked("ours")))), FileVerdict::Known);
/// assert_eq!(file_verdict(&comparison(Some(marked("theirs")))), FileVerdict::Newer);
/// assert_eq!(file_verdict(&comparison(None)), FileVerdict::Known, "there is nothing to erase");
/// ```
pub fn file_verdict(FileComparison { file, known, .. }: &FileComparison) -> FileVerdict {
    let Some(file) = file else {
        return FileVerdict::Known;
    };
    if known.iter().all(|it| it.mark != file.mark) {
        FileVerdict::Newer
    } else if known.iter().any(|it| ends_alike(it, file)) {
        FileVerdict::Known
    } else {
        FileVerdict::EndsDifferently
    }
}

/// Whether saving this tab's chat would undo something.
pub fn is_file_newer(file: &FileComparison, store: &Store) -> bool {
    file_verdict(file) != FileVerdict::Known || store.is_behind(&file.pages)
}

fn ends_alike(known: &FileSummary, file: &FileSummary) -> bool {
    // For a message without a time the server gives the file's.
    let is_same_time = known.last.sent_at.is_none() || known.last.sent_at == file.last.sent_at;
    known.messages == file.messages
        && match known.messages {
            0 => true,
            // The host fills in a greeting's macros as it draws it.
            1 => is_same_time,
            _ => is_same_time && known.last.text == file.last.text,
        }
}

/// Where each message that was written or edited in this tab goes in the newer file.
///
/// No text is given up: where both have changed a message, this tab's goes to the end.
pub fn place_own_changes(changes: &[OwnChange], file: &[MessagePrint]) -> Vec<OwnChangePlace> {
    let mut taken = Vec::new();
    let place = |OwnChange { was, now }: &OwnChange| {
        if file.contains(now) {
            return OwnChangePlace::Arrived;
        }
        let is_original = |at: &usize| was.as_ref() == Some(&file[*at]) && !taken.contains(at);
        let index = (0..file.len()).find(is_original);
        taken.extend(index);
        index.map_or(OwnChangePlace::End, |index| OwnChangePlace::Instead {
            index,
        })
    };
    changes.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(sent_at: &str, text: i64) -> MessagePrint {
        MessagePrint {
            sent_at: Some(sent_at.into()).filter(|it: &String| !it.is_empty()),
            text,
        }
    }

    #[test]
    fn a_file_with_a_known_mark_is_judged_by_its_end() {
        let summary = |messages, sent_at, text| FileSummary {
            mark: None,
            messages,
            last: print(sent_at, text),
        };
        for (known, file, is_known, why) in [
            ((3, "noon", 1), (3, "noon", 1), true, "the same"),
            ((3, "noon", 1), (5, "noon", 1), false, "further turns"),
            ((3, "noon", 1), (2, "noon", 1), false, "a deletion"),
            ((3, "noon", 1), (3, "noon", 2), false, "an edit"),
            ((3, "noon", 1), (3, "dusk", 1), false, "another swipe"),
            ((3, "", 1), (3, "dusk", 1), true, "a message without a time"),
            ((1, "noon", 1), (1, "noon", 2), true, "a greeting's macros"),
            ((0, "", 0), (0, "dusk", 2), true, "an empty chat"),
        ] {
            let verdict = file_verdict(&FileComparison {
                file: Some(summary(file.0, file.1, file.2)),
                known: vec![summary(known.0, known.1, known.2)],
                ..FileComparison::default()
            });
            assert_eq!(verdict == FileVerdict::Known, is_known, "{why}");
        }
    }

    #[test]
    fn no_text_of_either_tab_is_given_up() {
        use OwnChangePlace::{Arrived, End, Instead};
        let file = [print("dawn", 1), print("noon", 20), print("dusk", 3)];
        for (was, now, place, why) in [
            (None, ("night", 4), End, "a new message"),
            (None, ("dusk", 3), Arrived, "saved after all"),
            (Some(("dawn", 1)), ("dawn", 9), Instead { index: 0 }, "edit"),
            (Some(("noon", 2)), ("noon", 9), End, "edited in both"),
            (Some(("late", 5)), ("late", 9), End, "deleted there"),
        ] {
            let change = OwnChange {
                was: was.map(|it| print(it.0, it.1)),
                now: print(now.0, now.1),
            };
            assert_eq!(place_own_changes(&[change], &file), [place], "{why}");
        }
    }
}
