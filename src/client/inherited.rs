//! What a program that `snap` starts must not inherit from the way in which `snap` itself runs.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub(super) fn leave_out(command: &mut Command) {
    command.envs(path_before_uvx().map(|path| ("PATH", path)));
    // Our allocator turns huge pages off, which would hold for an agent and every build that it runs.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(false);
}

/// `uvx` puts an environment of its own first on PATH, where an agent that `snap` starts would find
/// a `python` without the project's packages. `uv run` does so on purpose, and sets `VIRTUAL_ENV`.
fn path_before_uvx() -> Option<OsString> {
    env::var_os("UV")?;
    let (path, own) = (env::var_os("PATH")?, env::current_exe().ok()?.canonicalize().ok()?);
    let mut folders = env::split_paths(&path);
    let first = folders.next()?.canonicalize().ok()?;
    let active = env::var_os("VIRTUAL_ENV").and_then(|it| Path::new(&it).canonicalize().ok());
    let is_uvx = first == own.parent()?
        && first.with_file_name("pyvenv.cfg").exists()
        && first.parent() != active.as_deref();
    env::join_paths(folders).ok().filter(|_| is_uvx)
}
