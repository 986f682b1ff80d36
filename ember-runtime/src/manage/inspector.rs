//! Answers "what is this app, and what has it done?".

use ember_format::{Package, Permission};
use ember_policy::{Grants, Need, Ruling};
use ember_text::text;

use super::decisions::standing_of;
use super::diagnostics::{diagnostics, failure, remark};
use super::repair;
use crate::chat::identity::address_of;
use crate::kernel::{App, Kernel};
use crate::protocol::{
    AppDetails, AppId, Command, Inspection, PermissionRow, SlotId, Standing, StoredMessage,
    TextFile, Trouble, UiError, Wanted,
};
use crate::text::package_file_name;

/// Looks at apps. An app ends when its message changes, so finding it proves that it has not.
pub struct Inspector<'a> {
    pub(crate) kernel: &'a mut Kernel,
}

impl Inspector<'_> {
    /// The app in this slot. `message` is the one that the slot is in.
    pub fn open(&self, slot: SlotId, message: &StoredMessage) -> Result<AppDetails, UiError> {
        let state = &self.kernel.state;
        let app = state
            .app_in_slot(slot)
            .and_then(|it| state.app(it))
            .ok_or(UiError::MessageChanged)?;
        let code = app.found.code().ok();
        let artifact = code.map(|it| &it.artifact);
        Ok(AppDetails {
            app: app.id,
            title: app.title(),
            source: app.found.block.body.clone(),
            chat: address_of(app.owner.chat()).and_then(|it| it.name),
            id: artifact.map_or_else(
                || app.found.block.declared_id(),
                |it| it.written_manifest().id,
            ),
            digest: code.map(|it| it.digest.clone()),
            libraries: artifact.map_or_else(Vec::new, |it| it.manifest().libraries.clone()),
            declared: artifact.is_some_and(|it| !it.inferred()),
            unrepairable: repair::locate(state, app, message).err(),
            earlier_source: repair::earlier_source(app, message),
        })
    }

    /// What the app is doing now.
    pub fn inspect(&mut self, id: AppId) -> Result<Inspection, UiError> {
        let held = self.kernel.inspect(id);
        let (state, app) = (&self.kernel.state, self.app(id)?);
        // An error is the first of the diagnostics.
        let trouble = app
            .trouble()
            .filter(|it| !matches!(it, Trouble::Error { .. }));
        Ok(Inspection {
            message: app.owner.index(),
            trouble: if state.options.run_apps {
                trouble
            } else {
                Some(Trouble::Stopped)
            },
            failing_line: failure(app).and_then(|it| it.line),
            diagnostics: diagnostics(app),
            permissions: permission_rows(app, &state.grants),
            events: app.dialogue.log.entries.iter().cloned().collect(),
            ..held
        })
    }

    /// Starts the app from nothing.
    pub fn restart(&mut self, app: AppId) -> Result<(), UiError> {
        self.app(app)?;
        self.kernel.command(app, Command::Restart);
        Ok(())
    }

    /// The app as a package's file.
    pub fn export(&self, app: AppId) -> Result<TextFile, UiError> {
        let app = self.app(app)?;
        let package = Package::from(app.found.code()?.artifact.clone());
        Ok(TextFile {
            name: package_file_name(&package, &app.title().unwrap_or_default()),
            text: package.to_json(),
        })
    }

    /// The app as a canonical `ember` fence.
    pub fn fence(&self, app: AppId) -> Result<String, UiError> {
        Ok(self.app(app)?.found.code()?.artifact.canonical_fence())
    }

    fn app(&self, id: AppId) -> Result<&App, UiError> {
        self.kernel.state.app(id).ok_or(UiError::MessageChanged)
    }
}

fn permission_rows(app: &App, grants: &Grants) -> Vec<PermissionRow> {
    let Ok(code) = app.found.code() else {
        return Vec::new();
    };
    let (subject, block) = (app.subject(), &app.found.block);
    let standing = |need| match grants.ruling(subject, &need) {
        Ruling::Allowed => grants
            .rule(subject, &need)
            .map_or(Standing::Allowed, standing_of),
        Ruling::Open => Standing::NotAsked,
        Ruling::Denied(_) => Standing::Denied,
    };
    let mut rows = Vec::new();
    for &permission in &subject.permissions {
        let needs = code
            .analysis
            .needs
            .iter()
            .filter(|it| it.permission == permission);
        rows.push(PermissionRow {
            wanted: Wanted::Permission { permission },
            standing: standing(Need::Permission(permission)),
            reasons: needs
                .map(|it| remark(Some(it.line + block.source_line()), it.because.clone()))
                .collect(),
        });
    }
    if !subject.permissions.contains(&Permission::NetworkFetch) {
        return rows;
    }
    let mut origins = subject.origins.clone();
    origins.extend(
        grants
            .decision(subject)
            .into_iter()
            .flat_map(|it| it.origins.keys().cloned()),
    );
    origins.extend(
        grants
            .rules
            .iter()
            .filter(|it| it.applies_to(subject))
            .filter_map(|it| it.origin.clone()),
    );
    for origin in origins.into_iter().take(2 * ember_policy::MAX_ORIGINS) {
        let at = block
            .body
            .find(&origin)
            .filter(|_| subject.origins.contains(&origin));
        let line = at.map(|at| block.body[..at].matches('\n').count() + 1);
        rows.push(PermissionRow {
            standing: standing(Need::Origin(origin.clone())),
            wanted: Wanted::Origin { origin },
            reasons: Vec::from_iter(line.map(|_| remark(line, text!("names this address")))),
        });
    }
    rows
}
