//! The `snap` command.

use std::process::ExitCode;

/// A render is short, and much of it would go to the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command.
pub fn main() -> ExitCode {
    let status = snapctx::cli::main();
    // Otherwise the heap is handed back piece by piece, just before the system takes it whole.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    status
}
