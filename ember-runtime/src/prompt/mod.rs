//! All that happens to a prompt between a request for one and the model: the stages behind one
//! gate, through which replies and side requests pass alike.

mod budget;
mod gate;
mod listeners;
mod macros;
mod protocol;
mod second_model;
mod templates;

use crate::kernel::Registrar;

pub fn register(all: &mut impl Registrar) {
    all.add::<gate::Gate>();
}
