//! A call as a `tracing` span, with OpenTelemetry's names for generative AI. It holds no content.

use prompt_reply::Request;
use tracing::Span;
use tracing::field::Empty;

use crate::target::Target;
use crate::{Error, Response};

pub(crate) fn start<T, P, C>(target: &Target, request: &Request<T, P, C>, is_streamed: bool) -> Span {
    let (settings, model) = (request.settings(), request.model_name().unwrap_or_default());
    tracing::info_span!(
        "gen_ai.call",
        otel.name = format!("{} {model}", target.endpoint.operation),
        otel.kind = "client",
        gen_ai.operation.name = target.endpoint.operation,
        gen_ai.provider.name = target.endpoint.provider,
        gen_ai.prompt.name = request.id(),
        gen_ai.prompt.version = request.fingerprint(),
        gen_ai.output.type = if request.has_reply_type() { "json" } else { "text" },
        gen_ai.request.model = model,
        gen_ai.request.stream = is_streamed,
        gen_ai.request.max_tokens = settings.max_tokens,
        gen_ai.request.temperature = settings.temperature,
        gen_ai.request.top_p = settings.top_p,
        gen_ai.request.reasoning.level = settings.reasoning.as_deref(),
        server.address = target.url.host_str(),
        server.port = target.url.port_or_known_default(),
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
