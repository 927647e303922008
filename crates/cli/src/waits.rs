//! Tells the user why a call is taking so long.

use std::ops::ControlFlow;
use std::sync::Arc;

use prompt_runtime::client::{Post, Progress, Sending, Sink, Transport};

use crate::output;

/// Logs each wait before a retry.
pub struct ShowsWaits(pub Arc<dyn Transport>);

impl Transport for ShowsWaits {
    fn send<'a>(&'a self, post: &'a Post, sink: &'a Sink) -> Sending<'a> {
        Box::pin(async move {
            let inner = Sink::default();
            let mut sending = self.0.send(post, &inner);
            loop {
                match inner.next(&mut sending).await {
                    ControlFlow::Break(outcome) => return outcome,
                    ControlFlow::Continue(progress) => {
                        if let Progress::Wait { cause, time } = &progress {
                            let cause = output::visible(&cause.to_string());
                            output::log(&format!("{cause}; sending again in {:.1} s", time.as_secs_f64()));
                        }
                        sink.give(progress).await;
                    }
                }
            }
        })
    }
}
