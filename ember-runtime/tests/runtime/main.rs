mod calls;
mod frames;
mod helper;
mod properties;
mod state;
mod world;
