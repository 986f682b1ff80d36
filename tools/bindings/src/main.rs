//! Writes the JavaScript glue and the TypeScript types of the binding.
//!
//! This is `wasm-bindgen` as a library, so that its version is locked with the
//! binding's and nobody has to install a matching command.

use std::{env, error::Error, fs, path::PathBuf};

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (wasm, folder, strip) = match arguments.as_slice() {
        [wasm, folder] => (wasm, folder, false),
        [wasm, folder, flag] if flag.as_os_str() == "--strip" => (wasm, folder, true),
        _ => return Err("usage: ember-bindings WASM_FILE OUTPUT_FOLDER [--strip]".into()),
    };
    Bindgen::new()
        .input_path(wasm)
        .out_name("ember_wasm")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .reset_state_function(true)
        .remove_name_section(strip)
        .remove_producers_section(strip)
        .generate(folder)?;
    fs::write(folder.join("protocol.ts"), ember_runtime::typescript())?;
    Ok(())
}
