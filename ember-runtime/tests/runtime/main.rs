mod calls;
mod frames;
mod properties;
mod state;
mod world;
