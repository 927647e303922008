//! A call as a `tracing` span, with OpenTelemetry's names for generative AI. It holds no content.

use prompt_call::RequestData;
use tracing::Span;
use tracing::field::Empty;

use crate::target::base_url;
use crate::{Answer, Caller, Error, ErrorKind, Response};

pub(crate) fn start(caller: &Caller, request: &RequestData, is_streamed: bool) -> Span {
    let settings = request.settings();
    let model = caller.model.as_deref().or(settings.model.as_deref()).unwrap_or_default();
    let endpoint = prompt_provider::wire(caller.api).endpoint(model, is_streamed);
    let url = base_url(&caller.http).ok().filter(|_| caller.transport.is_none());
    tracing::info_span!(
        "gen_ai.call",
        otel.name = format!("{} {model}", endpoint.operation),
        otel.kind = "client",
        gen_ai.operation.name = endpoint.operation,
        gen_ai.provider.name = endpoint.provider,
        gen_ai.prompt.name = request.id(),
        gen_ai.prompt.version = request.fingerprint(),
        gen_ai.output.type = if request.has_reply_type() { "json" } else { "text" },
        gen_ai.request.model = model,
        gen_ai.request.stream = is_streamed,
        gen_ai.request.max_tokens = settings.max_tokens.map(i64::from),
        gen_ai.request.temperature = settings.temperature,
        gen_ai.request.top_p = settings.top_p,
        gen_ai.request.reasoning.level = settings.reasoning.as_deref(),
        server.address = url.as_ref().and_then(reqwest::Url::host_str),
        server.port = url.as_ref().and_then(reqwest::Url::port_or_known_default).map(i64::from),
        gen_ai.response.id = Empty,
        gen_ai.response.model = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_write.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        gen_ai.response.finish_reasons = Empty,
        error.type = Empty,
    )
}

pub(crate) fn end<T, C>(span: &Span, outcome: &Result<Response<Answer<T, C>>, Error>) {
    let (usage, reason) = match outcome {
        Ok(response) => {
            span.record("gen_ai.response.id", &response.id).record("gen_ai.response.model", &response.model);
            (response.usage, if matches!(response.value, Answer::Calls(_)) { "tool_call" } else { "stop" })
        }
        Err(error) => {
            span.record("error.type", error.kind().as_str());
            let reason = match error.kind() {
                ErrorKind::CutOff => "length",
                ErrorKind::Refused | ErrorKind::Filtered => "content_filter",
                _ => "error",
            };
            (error.usage(), reason)
        }
    };
    // `tracing` has no lists, so this one is JSON text.
    span.record("gen_ai.response.finish_reasons", format!("[\"{reason}\"]"));
    for (name, count) in [
        ("gen_ai.usage.input_tokens", Some(usage.input_tokens)),
        ("gen_ai.usage.cache_read.input_tokens", Some(usage.cached_tokens)),
        ("gen_ai.usage.cache_write.input_tokens", usage.cache_write_tokens),
        ("gen_ai.usage.output_tokens", Some(usage.output_tokens)),
        ("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens),
    ] {
        // OpenTelemetry has no unsigned numbers, so a `u64` would be exported as text.
        span.record(name, count.filter(|_| !usage.is_unknown()).and_then(|count| i64::try_from(count).ok()));
    }
}
