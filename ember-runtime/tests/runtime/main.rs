mod calls;
mod deeds;
mod frames;
mod helper;
mod properties;
mod state;
mod world;
