//! Finds the library that an address, an import or a global stands for.
//!
//! Nothing is fetched from an address that the catalog stands in for, so a loose match costs no
//! safety.

pub use ember_syntax::catalog::{Library, aliases, find, knows, libraries};
use url::Url;

/// CDNs, with their subdomains, whose paths start with a package or library name.
const CDNS: &str = "jsdelivr.net jsdelivr.com jsdmirror.com jsdmirror.cn unpkg.com unpkg.zhimg.com \
    cdnjs.cloudflare.com cdnjs.loli.net ajax.googleapis.com esm.sh esm.run skypack.dev jspm.io \
    jspm.dev bootcdn.net bootcss.com bootstrapcdn.com staticfile.org staticfile.net baomitu.com \
    elemecdn.com zstatic.net onmicrosoft.cn";
/// What such a path may have before the name.
const PREFIXES: [&str; 4] = ["npm/", "npm:", "ajax/libs/", "stable/"];
/// How the file of a whole library may start, if not with its name.
const ENTRIES: [&str; 10] = [
    "+esm", "index", "auto", "all", "browser", "client", "core", "full", "dist", "v4",
];

/// The library that a well-known CDN serves at `url`.
pub fn at_address(url: &Url) -> Option<&'static Library> {
    let host = url.host_str()?;
    let path = url
        .path()
        .trim_start_matches('/')
        .to_ascii_lowercase()
        .replace("%40", "@");
    if let Some(library) = libraries()
        .iter()
        .find(|library| library.sites.iter().any(|site| site == host))
    {
        return variant(&library.package, &path, &path);
    }
    let serves = |cdn: &str| {
        host.strip_suffix(cdn)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    CDNS.split_ascii_whitespace().find(|cdn| serves(cdn))?;
    in_package(
        PREFIXES
            .iter()
            .find_map(|prefix| path.strip_prefix(prefix))
            .unwrap_or(&path),
    )
}

/// The library for `name[@version][/file]`, as in a bare import.
pub(crate) fn in_package(path: &str) -> Option<&'static Library> {
    let path = path.to_ascii_lowercase();
    let scope = if path.starts_with('@') {
        path.find('/')? + 1
    } else {
        0
    };
    let name = &path[..path[scope..]
        .find(['@', '/'])
        .map_or(path.len(), |at| scope + at)];
    let file = path[name.len()..]
        .split_once('/')
        .map_or("", |(_, file)| file);
    let library = libraries().iter().find(|library| {
        let mut names = library.names.iter().chain(&library.includes);
        library.package == name || names.any(|each| each == name)
    })?;
    variant(&library.package, &path, file)
}

/// The libraries that a use of this global, or member of one, infers.
pub(crate) fn triggered_by(path: &str) -> impl Iterator<Item = &'static Library> {
    libraries().iter().filter(move |library| {
        let global = library.global.iter().filter(|_| library.parts.is_empty());
        global.chain(&library.triggers).any(|name| name == path)
    })
}

/// Picks among a package's entries, and turns down files that are none of them: a plugin that
/// got the main library in its place would fail later, with no word of why.
fn variant(package: &str, path: &str, file: &str) -> Option<&'static Library> {
    let main = libraries()
        .iter()
        .find(|library| library.package == package)?;
    let is_part = |library: &&Library| {
        (library.package == package || library.needs.contains(&main.alias))
            && library.parts.iter().any(|part| path.contains(part))
    };
    let name = file
        .trim_end_matches("/+esm")
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let is_asset = [".png", ".jpg", ".svg", ".json", ".woff2", ".ttf"]
        .iter()
        .any(|ending| name.ends_with(ending));
    let stem = main
        .package
        .split(['.', '-'])
        .next()
        .unwrap_or_default()
        .trim_end_matches("js");
    let is_whole = !file.contains("addons/")
        && !file.contains("examples/")
        && (name.is_empty()
            || main.global.is_none()
            || ENTRIES
                .iter()
                .chain([&stem, &main.alias.as_str()])
                .any(|start| name.starts_with(start)));
    libraries()
        .iter()
        .find(is_part)
        .or(is_whole.then_some(main))
        .filter(|_| !is_asset)
}

/// The major version and perhaps the minor one, if `text` starts with a version.
fn leading_version(text: &str) -> Option<(u32, Option<u32>)> {
    let text = text.trim_start_matches(['^', '~']);
    let mut numbers = text
        .split(|it: char| !it.is_ascii_alphanumeric() && it != '.')
        .next()?
        .split('.');
    let first = numbers.next().filter(|it| it.len() <= 4)?;
    // Three.js calls 0.128 "r128".
    if let Some(release) = first.strip_prefix('r') {
        return Some((0, Some(release.parse().ok()?)));
    }
    let major = first.trim_start_matches('v').parse().ok()?;
    Some((major, numbers.next().and_then(|it| it.parse().ok())))
}

/// Whether `url` names a version that `library` may not be able to stand in for: another major
/// version or, before 1.0, another minor one.
pub(crate) fn is_other_version_at(library: &Library, url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    let path = path.replace("%40", "@").replace("%5e", "^");
    let named = (path.match_indices(['@', '/', '-', '.']))
        .find_map(|(at, _)| leading_version(&path[at + 1..]))
        .filter(|_| !library.includes.iter().any(|it| path.contains(it)));
    match (named, leading_version(&library.version)) {
        (Some((0, Some(minor))), Some((0, own))) => Some(minor) != own,
        (Some((major, _)), Some((own, _))) => major != own,
        _ => false,
    }
}

/// Whether `library` is another version of `other`, so that an app wants only one of them.
pub(crate) fn replaces(library: &Library, other: &Library) -> bool {
    library.package == other.package && library.version != other.version
}
