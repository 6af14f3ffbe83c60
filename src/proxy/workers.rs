//! The few threads that compact and store for all connections.
//!
//! A cut needs several times the memory that its conversation keeps, and the allocator leaves much of
//! that with the thread that made it. So memory follows the number of these, not that of clients.

use std::io;
use std::sync::{Mutex, mpsc};

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// More than two, so that a request seldom waits for another's cut. Each cut spreads over all cores.
const THREADS: usize = 4;
/// The main thread's, on which the readers' limits on nesting were chosen.
pub(super) const STACK_BYTES: usize = 8 << 20;

pub(super) struct Workers {
    pool: Runtime,
    /// One request at a time stays on its own thread, which spares a lone client 0.2 ms.
    in_place: Mutex<()>,
}

impl Workers {
    pub fn new() -> io::Result<Self> {
        let mut builder = Builder::new_current_thread();
        let pool = builder.max_blocking_threads(THREADS).thread_stack_size(STACK_BYTES).build()?;
        Ok(Self { pool, in_place: Mutex::default() })
    }

    /// The work is done even if the client leaves meanwhile.
    pub fn start(&self, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
        self.pool.spawn_blocking(work)
    }

    /// Blocks the connection's thread, so that a cancel cannot part a cut from its storing. It is
    /// `None` if a worker panicked.
    pub fn finish<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        if let Ok(_held) = self.in_place.try_lock() {
            return Some(work());
        }
        let (tell, told) = mpsc::channel();
        self.start(move || _ = tell.send(work()));
        told.recv().ok()
    }
}
