//! The wheel's `snapctx`, which runs the `snap` beside it.
//!
//! A wheel cannot hold a link. A copy would double its size, and a Python script would take longer
//! to start than a render takes.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    // uv and pipx put a link to this file on PATH, and macOS gives the link's path.
    let own =
        env::current_exe().and_then(|path| if cfg!(unix) { path.canonicalize() } else { Ok(path) });
    let error = match own {
        Ok(own) => {
            let program = own.with_file_name(format!("snap{}", env::consts::EXE_SUFFIX));
            let mut command = Command::new(&program);
            command.args(env::args_os().skip(1));
            format!("cannot run {}: {}", program.display(), hand_over(&mut command))
        }
        Err(error) => format!("cannot find the snapctx executable: {error}"),
    };
    eprintln!("error: {error}\nInstall the snapctx package again.");
    ExitCode::from(127)
}

/// Returns only if the command could not be started.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Error {
    use std::os::unix::process::CommandExt;

    command.arg0("snapctx").exec()
}

#[cfg(windows)]
fn hand_over(command: &mut Command) -> io::Error {
    // The console gives Ctrl-C to the command too, which decides what it means.
    let caught = signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default());
    match caught.and_then(|_| command.status()) {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
