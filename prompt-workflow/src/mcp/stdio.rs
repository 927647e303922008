//! Standard input and output.
//!
//! The SDK's own reader drops a line that it cannot parse, which leaves the client waiting for ever.
//! Ordinary clients send such lines: JavaScript writes half an emoji when it cuts a string there.

use std::io::{self, BufRead as _, Read as _};

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::MOST_REQUEST_BYTES;

/// Far above the snapshot limit, so that a client past that gets a tool error.
const LONGEST_LINE: usize = MOST_REQUEST_BYTES * 8;

enum Line {
    Message(ClientJsonRpcMessage),
    /// With the reply that says why.
    Refused(ServerJsonRpcMessage),
}

pub(super) struct Stdio {
    lines: mpsc::Receiver<Line>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
    /// A task of its own, since the SDK may cancel `receive` at any point.
    refusal: Option<JoinHandle<io::Result<()>>>,
}

impl Stdio {
    pub fn open() -> io::Result<Self> {
        let (sender, lines) = mpsc::channel(1);
        std::thread::Builder::new().spawn(move || {
            read_lines(&sender).inspect_err(|cause| tracing::error!("cannot read standard input: {cause}"))
        })?;
        let output = AsyncRwTransport::new_server(tokio::io::empty(), tokio::io::stdout());
        Ok(Self { lines, output, refusal: None })
    }
}

fn read_lines(sender: &mpsc::Sender<Line>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        let line = match input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut bytes)? {
            0 => return Ok(()),
            LONGEST_LINE if !bytes.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Some(refuse(None, &format!("it is larger than {} MiB", LONGEST_LINE >> 20)))
            }
            _ => parse(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes)),
        };
        if line.is_some_and(|line| sender.blocking_send(line).is_err()) {
            return Ok(());
        }
    }
}

/// `None` for what is unreadable and no request, since answering that could go back and forth.
fn parse(bytes: &[u8]) -> Option<Line> {
    /// Skipping a value checks neither its escapes, its numbers nor its depth.
    #[derive(Deserialize)]
    struct Request {
        id: RequestId,
        #[serde(rename = "method")]
        _method: IgnoredAny,
    }
    match serde_json::from_slice(bytes) {
        Ok(message) => Some(Line::Message(message)),
        Err(cause) => {
            let request: Request = serde_json::from_slice(bytes).ok()?;
            Some(refuse(Some(request.id), &cause.to_string()))
        }
    }
}

fn refuse(id: Option<RequestId>, cause: &str) -> Line {
    let message =
        format!("cannot read the request: {cause}; nothing has changed, so correct it and repeat it");
    tracing::warn!(message, "refused");
    Line::Refused(ServerJsonRpcMessage::error(ErrorData::parse_error(message, None), id))
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, item: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(item)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                let sent = refusal.await;
                self.refusal = None;
                sent.ok()?.ok()?;
            }
            match self.lines.recv().await? {
                Line::Message(message) => return Some(message),
                Line::Refused(reply) => self.refusal = Some(tokio::spawn(self.output.send(reply))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}
