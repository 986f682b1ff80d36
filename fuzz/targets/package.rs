//! What imports exports to the same package, and so does any source that is packed.

#![no_main]

use ember_format::{Artifact, Form, Package};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A changed file almost never has the right digest, so the bytes also serve as a block.
    let packed = Artifact::parse(Form::Ember, &String::from_utf8_lossy(bytes)).map(Package::from);
    for package in [Package::parse(bytes), packed].into_iter().flatten() {
        let json = package.to_json();
        match Package::parse(json.as_bytes()) {
            Ok(again) => assert_eq!(again.to_json(), json),
            Err(error) => {
                let libraries = &package.artifact().manifest().libraries;
                assert!(
                    !libraries
                        .iter()
                        .all(|it| ember_analysis::catalog::knows(it)),
                    "{error}"
                );
            }
        }
        assert!(
            package
                .file_name()
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || b"_.-".contains(&it))
        );
    }
});
