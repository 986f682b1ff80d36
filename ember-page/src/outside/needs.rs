//! What an app needs once its outside files count as its own source.

use ember_analysis::{Analysis, Need, Unsupported};
use ember_text::text;

use super::{Outside, readable_address};

impl Outside {
    /// `own` with all that the files show. Each finding gets the line that leads to its file.
    pub fn added_to(&self, own: &Analysis) -> Analysis {
        let mut all = own.clone();
        for (address, part) in self.parts() {
            let Ok(file) = &part.file else { continue };
            let name = readable_address(address);
            // Every field is named, so that a new one cannot be forgotten here.
            let Analysis {
                needs,
                unsupported,
                libraries,
                origins,
                fonts,
                tavern_helper,
                reads_card,
                mvu,
                mvu_schema,
                avatars,
                dialogs,
                storage,
                indexed_db,
                page_use,
                outside: _,
                import_map: _,
                syntax_error: _,
                buttons: _,
                only_mvu: _,
            } = &file.analysis;
            all.needs.extend(needs.iter().map(|need| Need {
                line: part.line,
                because: text!("{} (in {})", need.because, name),
                ..need.clone()
            }));
            all.unsupported
                .extend(unsupported.iter().map(|it| Unsupported {
                    line: part.line,
                    name: text!("{} (in {})", it.name, name),
                }));
            add_new(&mut all.libraries, libraries);
            add_new(&mut all.origins, origins);
            add_new(&mut all.fonts, fonts);
            all.tavern_helper |= tavern_helper;
            all.reads_card |= reads_card;
            all.mvu |= mvu;
            all.mvu_schema |= mvu_schema;
            all.avatars.user |= avatars.user;
            all.avatars.character |= avatars.character;
            all.dialogs |= dialogs;
            all.storage |= storage;
            all.indexed_db |= indexed_db;
            all.page_use = all.page_use.max(*page_use);
        }
        all
    }
}

fn add_new(list: &mut Vec<String>, items: &[String]) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
