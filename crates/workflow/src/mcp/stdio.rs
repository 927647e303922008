//! Standard input and output.
//!
//! The SDK's own reader drops a line that it cannot parse, which leaves the client waiting for ever.
//! Ordinary clients send such lines: JavaScript writes half an emoji when it cuts a string there.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead as _, Read as _};
use std::pin::Pin;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorCode, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use tokio::io::{AsyncWriteExt as _, Stdout};
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;

use super::envelope::{self, BATCHING_VERSION, Incoming, Received};
use super::{MOST_REQUEST_BYTES, MOST_WORK_BYTES, shutdown_signal};

/// Far above the snapshot limit, so that a client past that gets a tool error.
const LONGEST_LINE: usize = MOST_REQUEST_BYTES * 4;
const MOST_CALLS: usize = 64;

pub(super) struct Stdio {
    /// `None` for a line that is too long.
    lines: mpsc::Receiver<Option<Vec<u8>>>,
    output: Arc<Mutex<Stdout>>,
    /// A task of its own, since the SDK may cancel `receive` at any point.
    writing: Option<JoinHandle<io::Result<()>>>,
    takes_batches: bool,
    /// The messages of the last line that the SDK has not had yet.
    queue: VecDeque<Incoming>,
    /// Whether those are a batch, which waits for the calls before it.
    starts_batch: bool,
    /// The responses so far, while that line is a batch. No other is read until it is answered.
    batch: Option<Vec<String>>,
    /// The size of each request that has no response yet.
    in_flight: HashMap<RequestId, usize>,
    last_size: usize,
    signal: Pin<Box<dyn Future<Output = ()> + Send>>,
    is_ending: bool,
}

impl Stdio {
    pub fn open() -> io::Result<Self> {
        let (sender, lines) = mpsc::channel(1);
        std::thread::Builder::new().spawn(move || {
            read_lines(&sender).inspect_err(|cause| tracing::error!("cannot read standard input: {cause}"))
        })?;
        Ok(Self {
            lines,
            output: Arc::new(Mutex::new(tokio::io::stdout())),
            writing: None,
            takes_batches: false,
            queue: VecDeque::new(),
            starts_batch: false,
            batch: None,
            in_flight: HashMap::new(),
            last_size: 0,
            signal: Box::pin(shutdown_signal()?),
            is_ending: false,
        })
    }

    /// Writes `response`, or keeps it for its batch.
    fn respond(&mut self, response: Option<String>) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let mut line = response;
        if let Some(responses) = &mut self.batch {
            responses.extend(line.take());
            let whole = self.batch.take_if(|_| self.queue.is_empty() && self.in_flight.is_empty());
            line = whole
                .filter(|responses| !responses.is_empty())
                .map(|responses| format!("[{}]", responses.join(",")));
        }
        let output = self.output.clone();
        async move {
            let Some(line) = line else { return Ok(()) };
            let mut output = output.lock().await;
            output.write_all((line + "\n").as_bytes()).await?;
            output.flush().await
        }
    }

    fn take_line(&mut self, line: Option<Vec<u8>>) {
        let Some(bytes) = line else {
            let cause = format!("it is larger than {} MiB", LONGEST_LINE >> 20);
            return self.queue.push_back(Incoming::Refused(envelope::refusal(
                None,
                ErrorCode::INVALID_REQUEST,
                &cause,
            )));
        };
        self.last_size = bytes.len();
        match envelope::receive(&bytes, self.takes_batches) {
            Received::One(message) => self.queue.push_back(message),
            Received::Batch(messages) => {
                self.queue.extend(messages);
                self.starts_batch = true;
            }
        }
    }

    fn note(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) => _ = self.in_flight.insert(request.id.clone(), self.last_size),
            JsonRpcMessage::Notification(note) => {
                if let ClientNotification::CancelledNotification(cancelled) = &note.notification {
                    self.in_flight.retain(|id, _| Some(id) != cancelled.params.request_id.as_ref());
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
    }
}

fn read_lines(sender: &mpsc::Sender<Option<Vec<u8>>>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        let line = match input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut bytes)? {
            0 => return Ok(()),
            LONGEST_LINE if !bytes.ends_with(b"\n") => input.skip_until(b'\n').map(|_| None)?,
            _ if bytes.trim_ascii().is_empty() => continue,
            _ => Some(bytes),
        };
        if sender.blocking_send(line).is_err() {
            return Ok(());
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, item: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &item {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(agreed) = &response.result {
                    self.takes_batches = agreed.protocol_version.to_string() == BATCHING_VERSION;
                }
                Some(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        self.in_flight.retain(|waiting, _| Some(waiting) != id);
        self.respond(serde_json::to_string(&item).ok().map(envelope::in_order))
    }

    /// Where this must wait for a response, it waits for ever: the SDK drops it to call `send`, and then asks again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(writing) = &mut self.writing {
                let written = writing.await;
                self.writing = None;
                written.ok()?.ok()?;
            }
            if self.starts_batch && self.in_flight.is_empty() {
                (self.starts_batch, self.batch) = (false, Some(Vec::new()));
            }
            let is_full = self.in_flight.len() >= MOST_CALLS
                || self.in_flight.values().sum::<usize>() >= MOST_WORK_BYTES;
            let must_wait = self.starts_batch
                || (self.queue.is_empty() && (is_full || self.is_ending || self.batch.is_some()));
            if must_wait && !self.in_flight.is_empty() {
                return std::future::pending().await;
            }
            match self.queue.pop_front() {
                Some(Incoming::Message(message)) => {
                    self.note(&message);
                    return Some(*message);
                }
                Some(Incoming::Refused(response)) => {
                    self.writing = Some(tokio::spawn(self.respond(Some(response))))
                }
                Some(Incoming::Ignored) => {}
                None if self.batch.is_some() => self.writing = Some(tokio::spawn(self.respond(None))),
                None if self.is_ending => return None,
                None => tokio::select! {
                    line = self.lines.recv() => match line {
                        Some(line) => self.take_line(line),
                        None => self.is_ending = true,
                    },
                    () = &mut self.signal => self.is_ending = true,
                },
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}
