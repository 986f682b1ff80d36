//! Collects what reading a source turns up, each thing once.

use std::collections::HashSet;

use ember_syntax::Permission;
use ember_text::{Text, text};
use indexmap::IndexMap;
use url::Url;

use crate::analysis::{Analysis, Need, Unsupported};
use crate::catalog::{self, Library};
use crate::mvu::Module;
use crate::values::HOLE;

/// Lists stop growing here. An origin that is left out is asked for when it is first used.
const MAX_LISTED: usize = 100;
const FONT_FILES: [&str; 5] = [".woff2", ".woff", ".ttf", ".otf", ".eot"];
/// Font services whose stylesheets name files on another host.
const FONT_FILE_HOSTS: [(&str, &str); 5] = [
    ("fonts.googleapis.com", "https://fonts.gstatic.com"),
    ("fonts.googleapis.cn", "https://fonts.gstatic.cn"),
    ("fonts.loli.net", "https://gstatic.loli.net"),
    ("api.fontshare.com", "https://cdn.fontshare.com"),
    ("use.typekit.net", "https://p.typekit.net"),
];
/// Hosts that code names and does not contact: namespaces, schemas, and the manuals of bundled libraries.
const MENTIONED_HOSTS: &[&str] = &[
    "www.w3.org",
    "json-schema.org",
    "schema.org",
    "vuejs.org",
    "pinia.vuejs.org",
    "devtools.vuejs.org",
    "router.vuejs.org",
    "react.dev",
    "reactjs.org",
    "tailwindcss.com",
];

#[derive(Default)]
pub(crate) struct Findings {
    pub analysis: Analysis,
    pub viewport: bool,
    /// Some element has the id `root`.
    pub own_root: bool,
    /// Addresses and import specifiers that the catalog stands in for, with the alias for each.
    pub served: IndexMap<String, &'static str>,
    /// The import specifiers that stand for MVU's modules.
    pub built_in: IndexMap<String, Module>,
    /// The address of each outside file, by the way in which the source writes it.
    pub spellings: IndexMap<String, String>,
    /// Aliases inferred from use.
    pub used: HashSet<&'static str>,
    /// Globals that the source assigns itself.
    pub assigned: HashSet<String>,
    /// The names of the methods that it calls.
    pub methods: HashSet<String>,
    /// The Tailwind classes that it uses, and all the classes that its own styles define.
    pub utilities: HashSet<String>,
    pub styled: HashSet<String>,
}

impl Findings {
    pub fn need(&mut self, permission: Permission, line: usize, because: &Text) {
        self.record(Need {
            permission,
            line,
            because: because.clone(),
            synchronous: false,
        });
    }

    pub fn need_at_once(&mut self, permission: Permission, line: usize, because: &Text) {
        self.record(Need {
            permission,
            line,
            because: because.clone(),
            synchronous: true,
        });
    }

    fn record(&mut self, need: Need) {
        let needs = &mut self.analysis.needs;
        match needs
            .iter_mut()
            .find(|old| old.permission == need.permission && old.because == need.because)
        {
            Some(old) => old.line = old.line.min(need.line),
            None => needs.push(need),
        }
    }

    /// A call or an address, as the source writes it.
    pub fn unsupported(&mut self, name: &str, line: usize) {
        self.unsupported_in_words(Text::verbatim(name.replace(HOLE, "…")), line);
    }

    pub fn unsupported_in_words(&mut self, name: Text, line: usize) {
        let list = &mut self.analysis.unsupported;
        if list.len() < MAX_LISTED && list.iter().all(|old| old.name != name) {
            list.push(Unsupported { name, line });
        }
    }

    /// Notes that the source asks for a library by address, if the catalog has it.
    pub fn serve(&mut self, written: &str, library: Option<&'static Library>) -> bool {
        library
            .inspect(|library| {
                self.served.insert(written.into(), &library.alias);
            })
            .is_some()
    }

    /// Notes that the source asks for one of MVU's modules, if `address` is one.
    pub fn serve_built_in(&mut self, written: &str, address: &str, line: usize) -> bool {
        let Some(module) = Module::at(address) else {
            return false;
        };
        let (flag, because) = match module {
            Module::Updater => (&mut self.analysis.mvu, text!("turns on MVU's updater")),
            Module::ZodHelper => (&mut self.analysis.mvu_schema, text!("gives MVU a schema")),
        };
        *flag = true;
        self.analysis.tavern_helper = true;
        self.need_at_once(Permission::VariablesWrite, line, &because);
        self.built_in.insert(written.into(), module);
        true
    }

    /// An address that the page itself will load. Part of it may be a hole.
    pub fn media(&mut self, address: &str, line: usize, because: &Text) {
        self.analysis.avatars.see_path(address);
        if let Some(url) = web_address(address) {
            self.contact(&url, line, because);
        } else if address.starts_with(HOLE) || is_web(address) {
            self.need(Permission::NetworkFetch, line, because);
        }
    }

    /// A string that is nothing but an address, whose use cannot be seen.
    pub fn address(&mut self, address: &str, line: usize) {
        let Some(url) = web_address(address).filter(|_| !address.starts_with("//")) else {
            return;
        };
        let host = url.host_str().unwrap_or_default();
        if self.serve(address, catalog::at_address(&url))
            || MENTIONED_HOSTS.contains(&host)
            || Module::at(address).is_some()
        {
            return;
        }
        if is_font_file(&url) || is_font_service(&url) {
            self.font(address, line);
        } else {
            self.contact(&url, line, &text!("names a web address"));
        }
    }

    /// A stylesheet that is not the catalog's is taken for a font service's.
    pub fn stylesheet(&mut self, address: &str, line: usize) {
        let Some(url) = web_address(address) else {
            return;
        };
        if !self.serve(address, catalog::at_address(&url)) {
            self.font(address, line);
        }
    }

    pub fn font(&mut self, address: &str, line: usize) {
        self.media(address, line, &text!("loads a web font"));
        let Some(url) = web_address(address) else {
            return;
        };
        for (service, files) in FONT_FILE_HOSTS {
            if url.host_str() == Some(service) {
                push_new(&mut self.analysis.origins, files.into());
            }
        }
        if !address.contains(HOLE) {
            push_new(&mut self.analysis.fonts, url.into());
        }
    }

    fn contact(&mut self, url: &Url, line: usize, because: &Text) {
        self.need(Permission::NetworkFetch, line, because);
        push_new(
            &mut self.analysis.origins,
            url.origin().ascii_serialization(),
        );
    }

    /// Settles what depends on the whole source.
    pub fn finish(&mut self) {
        if self
            .utilities
            .iter()
            .any(|class| !self.styled.contains(class))
        {
            self.used.insert("tailwind");
        }
        let asked: HashSet<&str> = self.served.values().copied().collect();
        let mut aliases: Vec<String> = Vec::new();
        for library in catalog::libraries() {
            let by_method = library
                .methods
                .iter()
                .any(|method| self.methods.contains(method))
                && library.needs.iter().all(|need| aliases.contains(need));
            let by_name = self.used.contains(&*library.alias)
                && !library
                    .global
                    .iter()
                    .chain(&library.triggers)
                    .any(|name| self.assigned.contains(name))
                && !asked
                    .iter()
                    .filter_map(|alias| catalog::find(alias))
                    .any(|other| catalog::replaces(other, library));
            if by_method || by_name || asked.contains(&*library.alias) {
                aliases.push(library.alias.clone());
            }
        }
        self.analysis.libraries = aliases;
        self.analysis.tavern_helper |= self.analysis.avatars.any();
        self.analysis.needs.sort_by_key(|need| need.line);
        self.analysis.unsupported.sort_by_key(|each| each.line);
    }
}

/// Whether `address` is meant for the web. One without a scheme is taken for HTTPS.
pub fn is_web(address: &str) -> bool {
    let starts = |scheme: &str| {
        address
            .get(..scheme.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(scheme))
    };
    ["http:", "https:", "//"].into_iter().any(starts)
}

/// Parses as much of an address as is known, provided that this takes in the host.
pub fn web_address(address: &str) -> Option<Url> {
    if !is_web(address) {
        return None;
    }
    let (known, rest) = address.split_once(HOLE).unwrap_or((address, ""));
    let scheme = if known.starts_with("//") {
        "https:"
    } else {
        ""
    };
    let url = Url::parse(&format!("{scheme}{known}")).ok()?;
    let host_is_open = known.len() < address.len() && known.matches('/').count() < 3;
    let host_is_whole = known.contains('.')
        && known.ends_with(|last: char| last.is_alphanumeric())
        && !rest.starts_with('.');
    (!host_is_open || host_is_whole).then_some(url)
}

/// `address` as it is meant in the file at `base`.
pub fn join_address(base: &str, address: &str) -> Option<String> {
    Some(Url::parse(base).ok()?.join(address).ok()?.into())
}

/// Whether `address` is that font or font stylesheet, or a font file such as the sheet would name.
pub fn is_font_of(font: &str, address: &str) -> bool {
    let (Some(font), Some(url)) = (web_address(font), web_address(address)) else {
        return false;
    };
    let origin = url.origin().ascii_serialization();
    let is_its_host = (FONT_FILE_HOSTS.iter())
        .any(|(service, files)| font.host_str() == Some(service) && origin == *files);
    url == font || is_its_host || url.origin() == font.origin() && is_font_file(&url)
}

pub(crate) fn is_font_service(url: &Url) -> bool {
    url.host_str().is_some_and(|host| host.starts_with("fonts"))
}

pub(crate) fn is_font_file(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    FONT_FILES.iter().any(|ending| path.ends_with(ending))
}

fn push_new(list: &mut Vec<String>, item: String) {
    if list.len() < MAX_LISTED && !list.contains(&item) {
        list.push(item);
    }
}
