//! A temporary folder for a headless client, which is removed on Ctrl-C too.
//!
//! While there is one, the signal only ends the wait for the client. It takes its course once the
//! client and the folder are gone.

use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use tempfile::TempDir;

use crate::error::{IoContext, Result};

/// The signal that is being held back, or 0.
static HELD: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static NONE_OPEN: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static OPEN: std::sync::Mutex<usize> = std::sync::Mutex::new(0);

pub struct ScratchFolder {
    folder: TempDir,
    /// Dropped after the folder.
    _hold: SignalHold,
}

impl ScratchFolder {
    pub fn new() -> Result<Self> {
        let _hold = SignalHold::new();
        let folder = tempfile::tempdir().cannot("create a folder in", std::env::temp_dir())?;
        Ok(Self { folder, _hold })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub fn is_interrupted() -> bool {
    HELD.load(SeqCst) != 0
}

/// For a caller that handles the signals itself from now on. Once there has been a folder, they
/// would otherwise end the process under its handlers.
pub fn yield_signals() {
    NONE_OPEN.store(false, SeqCst);
}

struct SignalHold;

impl SignalHold {
    fn new() -> Self {
        static HANDLERS: Once = Once::new();
        HANDLERS.call_once(|| {
            for signal in [SIGINT, SIGTERM] {
                // Without them a signal ends the process at once, as it otherwise does.
                let _ = flag::register_conditional_default(signal, NONE_OPEN.clone())
                    .and_then(|_| flag::register_usize(signal, HELD.clone(), signal as usize));
            }
        });
        Self::count(1);
        Self
    }

    fn count(change: isize) {
        let mut open = OPEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        *open = open.saturating_add_signed(change);
        NONE_OPEN.store(*open == 0, SeqCst);
        if *open == 0 && is_interrupted() {
            let _ = low_level::emulate_default_handler(HELD.load(SeqCst) as i32);
        }
    }
}

impl Drop for SignalHold {
    fn drop(&mut self) {
        Self::count(-1);
    }
}
