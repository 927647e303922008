//! Accepts HTTP connections, so that no number of idle ones keeps a client out.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::{Request, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;

/// What answers the requests of a server.
pub trait Respond: Send + Sync + 'static {
    /// Sets `is_busy` once the whole request has arrived. Until then, its connection may be closed to make room.
    fn respond(
        &self,
        request: Request<Incoming>,
        is_busy: &AtomicBool,
    ) -> impl Future<Output = Response<Full<Bytes>>> + Send;
}

const MOST_CONNECTIONS: usize = 1024;
/// For a request's headers, and so also for an idle connection.
const IDLE_TIME: Duration = Duration::from_secs(15);
const SHUTDOWN_TIME: Duration = Duration::from_secs(25);
const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\ncontent-length: 32\r\nconnection: close\r\n\r\nevery connection is busy; retry\n";

struct Connection {
    task: JoinHandle<()>,
    /// Whether it has sent a whole request that has no response yet.
    is_busy: Arc<AtomicBool>,
}

/// Half of the files that the process may open, which leaves the rest to the store.
fn most_connections() -> usize {
    #[cfg(unix)]
    if let Some(files) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return usize::try_from(files / 2).unwrap_or(usize::MAX).min(MOST_CONNECTIONS);
    }
    MOST_CONNECTIONS
}

/// Serves until `signal`, and then lets the calls in flight finish.
pub async fn serve(
    listener: TcpListener,
    service: Arc<impl Respond>,
    signal: impl Future<Output = ()>,
) -> io::Result<()> {
    let (mut signal, (stop, stopped)) = (std::pin::pin!(signal), watch::channel(()));
    let (mut open, most) = (VecDeque::<Connection>::new(), most_connections());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut signal => break,
        };
        open.retain(|connection| !connection.task.is_finished());
        let has_room = (accepted.is_ok() && open.len() < most) || close_oldest_idle(&mut open).await;
        match accepted {
            Ok((stream, _)) if has_room => open.push_back(spawn(stream, service.clone(), stopped.clone())),
            Ok((stream, _)) => {
                tracing::warn!(most, "refused a connection, since all are busy");
                let _ = stream.into_std().and_then(|mut stream| io::Write::write(&mut stream, BUSY));
            }
            Err(cause) => {
                tracing::warn!("cannot accept a connection: {cause}");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
        // The new connection gets its turn before a flood of others can make it the oldest.
        tokio::task::yield_now().await;
    }
    drop((listener, stopped));
    tracing::info!("stopping, once the calls in flight have finished");
    let _ = stop.send(());
    tokio::time::timeout(SHUTDOWN_TIME, stop.closed())
        .await
        .map_err(|_| io::Error::other("some calls did not finish in time"))
}

async fn close_oldest_idle(open: &mut VecDeque<Connection>) -> bool {
    let oldest = open.iter().position(|connection| !connection.is_busy.load(Ordering::Relaxed));
    let Some(Connection { task, .. }) = oldest.and_then(|at| open.remove(at)) else { return false };
    tracing::warn!(open = open.len(), "closed the oldest idle connection, to make room");
    task.abort();
    let _ = task.await;
    true
}

fn spawn(stream: TcpStream, service: Arc<impl Respond>, mut stopped: watch::Receiver<()>) -> Connection {
    let is_busy = Arc::new(AtomicBool::new(false));
    let flag = is_busy.clone();
    let respond = hyper::service::service_fn(move |request| {
        let (service, flag) = (service.clone(), flag.clone());
        async move {
            let response = service.respond(request, &flag).await;
            flag.store(false, Ordering::Relaxed);
            Ok::<_, Infallible>(response)
        }
    });
    let _ = stream.set_nodelay(true);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIME)
        .max_buf_size(64 << 10)
        .serve_connection(TokioIo::new(stream), respond);
    let task = tokio::spawn(async move {
        let mut connection = std::pin::pin!(connection);
        let ended = tokio::select! {
            ended = connection.as_mut() => ended,
            _ = stopped.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        };
        if ended.is_err_and(|cause| cause.is_timeout()) {
            tracing::info!("closed a connection that sent no request for {IDLE_TIME:?}");
        }
    });
    Connection { task, is_busy }
}
