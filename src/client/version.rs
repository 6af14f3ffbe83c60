//! The version that a program says it has.

use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

/// A client written for Node takes seconds to start on a busy machine.
const PATIENCE: Duration = Duration::from_secs(10);

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u64; 3]);

impl Version {
    pub fn own() -> Self {
        Self::within(env!("CARGO_PKG_VERSION")).expect("Cargo checks the version")
    }

    pub fn of(program: Command) -> io::Result<Self> {
        Self::within(&statement(program)?).ok_or_else(|| io::Error::other("it names no version"))
    }

    /// The first that stands in `text`.
    pub fn within(text: &str) -> Option<Self> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
            let mut numbers = word.split('.').map(|number| number.parse().ok());
            Some(Self([numbers.next()??, numbers.next()??, numbers.next()??]))
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

/// What `program --version` prints.
pub fn statement(mut program: Command) -> io::Result<String> {
    // A pipe could be held open for ever by something that the program has started.
    let mut printed = tempfile::tempfile()?;
    program.arg("--version").stdin(Stdio::null()).stderr(Stdio::null());
    let (mut child, started) = (program.stdout(printed.try_clone()?).spawn()?, Instant::now());
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => break,
            Some(status) => return Err(io::Error::other(format!("it ended with {status}"))),
            None if started.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(1)),
            None => {
                child.kill().and_then(|()| child.wait())?;
                let why = format!("it gave no answer in {} s", PATIENCE.as_secs());
                return Err(io::Error::new(io::ErrorKind::TimedOut, why));
            }
        }
    }
    printed.rewind().and_then(|()| io::read_to_string(printed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_among_words_and_ordered_by_number() {
        let found = ["2.1.9 (Claude Code)", "node 22. cli v2.1.10-beta.3\n", "2.1", ""];
        let found = found.map(Version::within);
        assert_eq!(found, [Some(Version([2, 1, 9])), Some(Version([2, 1, 10])), None, None]);
        assert!(found[0] < found[1]);
    }
}
