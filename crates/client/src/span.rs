//! A call as a `tracing` span, with OpenTelemetry's names for generative AI. It holds no content.

use prompt_call::RequestData;
use tracing::Span;
use tracing::field::Empty;

use crate::target::base_url;
use crate::{Caller, Error, Response};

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
        gen_ai.request.max_tokens = settings.max_tokens,
        gen_ai.request.temperature = settings.temperature,
        gen_ai.request.top_p = settings.top_p,
        gen_ai.request.reasoning.level = settings.reasoning.as_deref(),
        server.address = url.as_ref().and_then(reqwest::Url::host_str),
        server.port = url.as_ref().and_then(reqwest::Url::port_or_known_default),
        gen_ai.response.id = Empty,
        gen_ai.response.model = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        error.type = Empty,
    )
}

pub(crate) fn end<V>(span: &Span, outcome: &Result<Response<V>, Error>) {
    match outcome {
        Ok(response) => span
            .record("gen_ai.response.id", &response.id)
            .record("gen_ai.response.model", &response.model)
            .record("gen_ai.usage.input_tokens", response.usage.input_tokens)
            .record("gen_ai.usage.cache_read.input_tokens", response.usage.cached_tokens)
            .record("gen_ai.usage.output_tokens", response.usage.output_tokens),
        Err(error) => span.record("error.type", error.kind().as_str()),
    };
}
