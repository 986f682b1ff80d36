//! What an app needs once its outside files count as its own source.

use ember_format::code::{Analysis, Need, Unsupported};

use super::{Outside, readable_address};

impl Outside {
    /// `own` with all that the files show. Each finding gets the line that leads to its file.
    pub fn added_to(&self, own: &Analysis) -> Analysis {
        let mut all = own.clone();
        for (address, part) in self.parts() {
            let Ok(file) = &part.file else { continue };
            let (found, name) = (&file.analysis, readable_address(address));
            all.needs.extend(found.needs.iter().map(|need| Need {
                line: part.line,
                because: format!("loads {name}, which {}", need.because),
                ..need.clone()
            }));
            all.unsupported
                .extend(found.unsupported.iter().map(|it| Unsupported {
                    line: part.line,
                    name: format!("{} (in {name})", it.name),
                }));
            add_new(&mut all.libraries, &found.libraries);
            add_new(&mut all.origins, &found.origins);
            add_new(&mut all.fonts, &found.fonts);
            all.tavern_helper |= found.tavern_helper;
            all.mvu |= found.mvu;
            all.mvu_schema |= found.mvu_schema;
            all.avatars.user |= found.avatars.user;
            all.avatars.character |= found.avatars.character;
            all.dialogs |= found.dialogs;
            all.storage |= found.storage;
            all.indexed_db |= found.indexed_db;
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
