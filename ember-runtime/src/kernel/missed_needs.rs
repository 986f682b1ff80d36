//! Needs that inference missed, which are asked for when an app meets them.
//!
//! They are added to the block, and not granted to all: an app is given only what it is known to
//! read, and one that turns out to read the story is asked again about its sites.

use std::rc::Rc;

use ember_format::Permission;
use ember_policy::{Denial, Need, Ruling};

use super::app::App;
use super::state::State;
use crate::protocol::AppId;

impl State {
    /// Lets a call ask for its need, unless the app has a manifest, which says all that it may.
    pub(super) fn add_missed_need(&mut self, id: AppId, need: &Need) {
        let Some(app) = self.app(id).filter(|it| !it.is_closing()) else {
            return;
        };
        if let Ruling::Denied(Denial::Undeclared(permission)) =
            self.grants.ruling(app.subject(), need)
            && app.found.code().is_ok_and(|it| it.artifact.inferred())
        {
            (app.found.missed.borrow_mut().entry(permission)).or_insert(false);
            self.forget_subjects();
        }
    }

    /// A getter has thrown for want of a permission. It cannot wait, so an app that the user has
    /// not touched starts again after the answer. Any other goes on, and works at the next click.
    pub(super) fn ask_for_missed_read(&mut self, id: AppId, permission: Permission) {
        let need = Need::Permission(permission);
        let wants_page = permission == Permission::Page && self.app(id).is_some_and(App::is_script);
        if !wants_page && !matches!(permission, Permission::ChatRead | Permission::VariablesRead) {
            return;
        }
        self.add_missed_need(id, &need);
        let may_have_it =
            |it: &&App| !matches!(self.grants.ruling(it.subject(), &need), Ruling::Denied(_));
        let Some(found) = self.app(id).filter(may_have_it).map(|it| it.found.clone()) else {
            return;
        };
        let is_new = found.missed.borrow_mut().insert(permission, true) != Some(true);
        let is_outdated = |it: &&App| {
            is_new && Rc::ptr_eq(&it.found, &found) && it.frame().is_some() && it.touched.is_none()
        };
        let outdated = Vec::from_iter(self.apps().filter(is_outdated).map(|it| it.id));
        outdated.iter().for_each(|it| self.restart(*it));
        if !outdated.contains(&id)
            && (!self.ask_unless_answered(id, &need) || is_new)
            && let Some(frame) = self.app_mut(id).and_then(App::frame_mut)
        {
            // The getter's error names the permission.
            frame.excused.insert(permission.name().into());
        }
    }
}
