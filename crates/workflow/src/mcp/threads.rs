//! The threads on which calls wait for the store.
//!
//! An allocator keeps what a thread has freed for that thread. Parsed, a snapshot can take 80 times its
//! size, so large calls on many threads would each leave that much behind. They share one.

use std::io;
use std::sync::{LazyLock, mpsc};

const LARGE_BYTES: usize = 64 << 10;

type Job = Box<dyn FnOnce() + Send>;

static LARGE_CALLS: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    // A user's store may panic, which must fail its own call only.
    let work = |job: Job| drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)));
    // Without the thread the channel closes, and each large call is an error.
    let _ = std::thread::Builder::new().spawn(move || jobs.into_iter().for_each(work));
    sender
});

/// Runs `call`, whose arguments have `size` bytes.
pub(super) async fn run<T: Send + 'static>(
    size: usize,
    call: impl FnOnce() -> T + Send + 'static,
) -> io::Result<T> {
    if size < LARGE_BYTES {
        return tokio::task::spawn_blocking(call).await.map_err(io::Error::other);
    }
    let (runtime, (sender, result)) = (tokio::runtime::Handle::current(), tokio::sync::oneshot::channel());
    let _ = LARGE_CALLS.send(Box::new(move || {
        // A user's store may look for the runtime, as it can on the other threads.
        let _context = runtime.enter();
        drop(sender.send(call()));
    }));
    result.await.map_err(|_| io::Error::other("the call's thread has failed"))
}
