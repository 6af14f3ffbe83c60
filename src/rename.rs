//! Renaming that is patient on Windows.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

/// Windows refuses while a virus scanner has the file open, or any file in the folder, which is
/// likely just after it was written. That is waited out for a second.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_busy = |cause: &io::Error| {
        cfg!(windows) && matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    for attempt in 0..10 {
        match fs::rename(from, to) {
            Err(cause) if is_busy(&cause) => thread::sleep(Duration::from_millis(1 << attempt)),
            renamed => return renamed,
        }
    }
    fs::rename(from, to)
}
