//! A command line in; the same, pointed at a proxy and offered snap's tools, out.
//!
//! Only the child's environment and arguments change. A client is never pointed away from an address
//! that could not be made out, since its key would then go to another host than the user meant.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::error::{IoContext, Result};

/// Set for a client whose requests are being compacted, so that nothing installed in it does that too.
pub const COMPACTING_VARIABLE: &str = "SNAP_COMPACTING";
/// What starts the MCP server with only [`TOOLS`].
pub const SERVER_ARGUMENTS: [&str; 2] = ["mcp", "--proxied"];
pub const TOOLS: [&str; 3] = ["show", "grep", "record"];

/// What `snap run` needs of a client.
pub trait Launcher {
    /// Where the client would send its requests.
    fn reach(&self, launch: &Launch) -> Result<Reached>;

    /// The size at which it would compact by itself, where the user has set that below its window.
    fn window(&self, _launch: &Launch) -> Option<u64> {
        None
    }

    /// Has it send them to the proxy instead.
    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()>;
}

pub enum Reached {
    Upstreams(Vec<Upstream>),
    /// It runs as it is, for this reason.
    Directly(String),
}

pub struct Upstream {
    /// The client's own name for it: a provider, or a variable.
    pub name: String,
    /// The base URL, as the client would use it.
    pub url: String,
}

impl Upstream {
    pub fn new(name: &str, url: &str) -> Self {
        Self { name: name.into(), url: url.into() }
    }
}

pub struct Detour {
    pub upstream: Upstream,
    /// The proxy's base URL that stands for the upstream's.
    pub local: String,
}

pub struct Launch {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// What is added to the environment.
    pub variables: Vec<(String, OsString)>,
    pub cwd: PathBuf,
    /// The path of `snap`, if the client is to get its tools.
    pub snap: Option<String>,
    /// A private folder that lasts as long as the child.
    pub scratch: PathBuf,
}

impl Launch {
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.push((name.into(), value.into()));
    }

    pub fn prepend(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.arguments.splice(..0, words.into_iter().map(Into::into));
    }

    /// Adds options after the user's, which they thereby override.
    pub fn append(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        let end = self.options().len();
        self.arguments.splice(end..end, words.into_iter().map(Into::into));
    }

    pub fn opens_with(&self, commands: &[&str]) -> bool {
        self.arguments.first().is_some_and(|first| commands.iter().any(|it| first == it))
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.options().iter().any(|word| flags.iter().any(|flag| word == flag))
    }

    /// Each value of an option that goes by these names.
    pub fn values(&self, names: &[&str]) -> Vec<String> {
        self.places_of(names).into_iter().map(|(_, value)| value).collect()
    }

    /// The same, taken off the command line.
    pub fn take(&mut self, names: &[&str]) -> Vec<String> {
        let values = self.values(names);
        for (words, _) in self.places_of(names).into_iter().rev() {
            self.arguments.drain(words);
        }
        values
    }

    /// Saves a file for the child. Unlike an argument, it is hidden from other users.
    pub fn file(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.scratch.join(name);
        fs::write(&path, text).cannot("write", &path)?;
        Ok(path)
    }

    /// The arguments up to `--`.
    fn options(&self) -> &[OsString] {
        self.arguments.split(|word| word == "--").next().unwrap_or_default()
    }

    fn places_of(&self, names: &[&str]) -> Vec<(std::ops::Range<usize>, String)> {
        let mut words = self.options().iter().map(|word| word.to_string_lossy()).enumerate();
        let mut found = Vec::new();
        while let Some((at, word)) = words.next() {
            let joined = |name: &&str| {
                let rest = word.strip_prefix(name)?;
                rest.strip_prefix('=').or((!name.starts_with("--")).then_some(rest))
            };
            if names.contains(&&*word) {
                found.extend(words.next().map(|(_, value)| (at..at + 2, value.into_owned())));
            } else if let Some(value) = names.iter().find_map(joined) {
                found.push((at..at + 1, value.to_owned()));
            }
        }
        found
    }
}

/// A variable of our own environment. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// `--name=path`, which a list-valued option cannot extend over the next argument.
pub fn joined(name: &str, path: &Path) -> OsString {
    [OsStr::new(name), path.as_os_str()].join(OsStr::new("="))
}

/// On Windows npm installs a batch file, which [`Command`] does not find by its bare name.
pub fn command_for(program: &OsStr) -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = cfg!(windows).then(|| windows_program(program.as_ref(), &path)).flatten();
    let mut command = Command::new(found.as_deref().map_or(program, Path::as_os_str));
    super::inherited::leave_out(&mut command);
    command
}

/// The file that a shell would start, though never one from the current folder by a bare name.
fn windows_program(program: &Path, path: &OsStr) -> Option<PathBuf> {
    let names = ["exe", "bat", "cmd"].map(|ending| program.with_added_extension(ending));
    let folders = match program.components().count() {
        1 => env::split_paths(path).filter(|folder| folder.is_absolute()).collect(),
        _ => vec![PathBuf::new()],
    };
    let mut files = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    files.find(|file| file.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_starts_the_first_program_or_batch_file_on_the_path() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        for name in ["a/claude.exe", "a/pi", "a/pi.cmd", "b/claude.cmd", "b/pi.exe", "b/v1.2.bat"] {
            crate::files::put(&at(name), "").unwrap();
        }
        let path = env::join_paths([at("a"), at("b")]).unwrap();
        let found = |program: &Path| windows_program(program, &path);
        assert_eq!(found("claude".as_ref()), Some(at("a/claude.exe")));
        assert_eq!(found("pi".as_ref()), Some(at("a/pi.cmd")));
        assert_eq!(found("v1.2".as_ref()), Some(at("b/v1.2.bat")));
        assert_eq!(found(&at("b/claude")), Some(at("b/claude.cmd")));
        assert_eq!(found("codex".as_ref()), None);
    }
}
