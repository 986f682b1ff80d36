//! Lists the apps in a message: `cargo run --example list_apps [FILE]`.

use std::{env, fs, io};

use ember_format::{Form, Package, scan};

const SAMPLE: &str = "The door is shut.

```html
<button onclick=\"ember.submit({ text: 'I knock.' })\">Knock</button>
```";

fn main() -> io::Result<()> {
    let message = env::args_os()
        .nth(1)
        .map_or(Ok(SAMPLE.into()), fs::read_to_string)?;
    for block in scan(&message)
        .iter()
        .filter(|block| block.form != Form::Static)
    {
        match block.artifact() {
            Ok(artifact) => {
                let manifest = artifact.manifest();
                println!("bytes {:?}: {:?}", block.span, manifest.title);
                println!(
                    "  asks for {:?} and loads {:?}",
                    manifest.permissions, manifest.libraries
                );
                println!(
                    "  would be saved as {}",
                    Package::from(artifact).file_name()
                );
            }
            Err(error) => println!("bytes {:?}: {error}", block.span),
        }
    }
    Ok(())
}
