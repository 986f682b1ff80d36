//! From a block to its artifact. This is the costly step, so it is apart from scanning.

#[cfg(feature = "code")]
use ember_text::text;

use crate::{Artifact, Error, ErrorKind, Form, Manifest, Runtime, manifest::Written};
use crate::{Block, header, id::Id, yaml};

impl Block {
    /// The id in the block's manifest or front matter, normalized as it is for digests. The source
    /// is not read.
    pub fn declared_id(&self) -> Option<String> {
        Some(self.id()?.normal())
    }

    /// The id under which the app's state is filed. It is the [declared id](Self::declared_id)
    /// unless normalizing lost part of what was written. It is ASCII, without `/` or `#`.
    ///
    /// ```
    /// let block = |id| ember_format::scan(&format!("```js\n---\nid: {id}\n---\ngo();\n```")).remove(0);
    /// assert_eq!(block("bag").state_id().unwrap(), "bag");
    /// assert_ne!(block("bag玩家").state_id(), block("bag商人").state_id());
    /// ```
    pub fn state_id(&self) -> Option<String> {
        Some(self.id()?.for_state())
    }

    fn id(&self) -> Option<Id> {
        let header = header::split(self.form, &self.body).header?;
        Id::new(&yaml::read(&self.body[header]).ok()?.id().ok()??)
    }

    /// Reads the manifest, or infers one. Errors are placed in [`body`](Self::body).
    ///
    /// ```
    /// use ember_format::{Permission, scan};
    ///
    /// let blocks = scan("```js\nroot.onclick = () => ember.submit({ text: 'Onward.' });\n```");
    /// assert_eq!(blocks[0].artifact()?.manifest().permissions, [Permission::Submit]);
    /// # Ok::<(), ember_format::Error>(())
    /// ```
    #[cfg(feature = "code")]
    pub fn artifact(&self) -> Result<Artifact, Error> {
        if !self.closed || self.form == Form::Html && crate::scan::ends_inside_script(&self.body) {
            let remedy = if self.fenced() && !self.closed {
                text!("finish it and close its fence")
            } else {
                text!("finish it and close its tags")
            };
            let end = self.body.trim_end().len();
            return Err(Error::new(
                ErrorKind::CutOff,
                text!("the block was cut off before its end"),
                remedy,
            )
            .at(&self.body, end.saturating_sub(1)..end));
        }
        let mut artifact = Artifact::parse(self.form, &self.body)?;
        artifact.borrowed_styles.clone_from(&self.borrowed_styles);
        Ok(artifact)
    }
}

#[cfg(feature = "code")]
impl Artifact {
    /// Reads what would stand inside a fence of this form, such as a source file's content.
    pub fn parse(form: Form, body: &str) -> Result<Self, Error> {
        let parts = header::split(form, body);
        let source = &body[parts.source..];
        let manifest = match parts.header {
            Some(header) => yaml::read(&body[header.clone()])
                .and_then(|written| {
                    if form == Form::Ember {
                        written.manifest()
                    } else {
                        front_matter(&written)
                    }
                })
                .map_err(|error| error.within(body, header.start))?,
            None if form == Form::Ember => {
                let error = Error::new(
                    ErrorKind::Shape,
                    text!("no `---` line ends the manifest"),
                    text!("put a line of `---` between the manifest and the source"),
                );
                return Err(error.at(body, 0..body.lines().next().map_or(0, str::len)));
            }
            None => unnamed(if form == Form::Javascript {
                Runtime::Javascript
            } else {
                Runtime::Html
            }),
        };
        if form == Form::Ember {
            Self::new(manifest, source)
        } else {
            Self::infer(manifest, source)
        }
    }
}

#[cfg(feature = "code")]
fn front_matter(written: &Written) -> Result<Manifest, Error> {
    let unnamed = unnamed(Runtime::Javascript);
    Ok(Manifest {
        id: written.id()?,
        title: written.title()?.unwrap_or(unnamed.title),
        libraries: written.libraries()?,
        ..unnamed
    })
}

/// The titles are Ember 4's, and feed the digest.
#[cfg(feature = "code")]
fn unnamed(runtime: Runtime) -> Manifest {
    let title = match runtime {
        Runtime::Javascript => "Legacy Ember artifact",
        Runtime::Html => "Interactive HTML",
    };
    Manifest {
        id: None,
        title: title.into(),
        runtime,
        permissions: Vec::new(),
        libraries: Vec::new(),
    }
}
