//! One request and its response.

use futures_util::StreamExt as _;
use genai::ModelSpec;
use genai::adapter::AdapterKind;
use genai::chat::{ChatRequest, ChatStreamEvent};
use prompt_runtime::Api;
use prompt_runtime::reply::{Parser, Request};
use serde_json::{Map, Value};

use crate::response::Response;
use crate::{Caller, Error};

fn api_of(kind: AdapterKind) -> Result<Api, Error> {
    use AdapterKind as Kind;
    match kind {
        Kind::OpenAI
        | Kind::DeepSeek
        | Kind::Fireworks
        | Kind::Groq
        | Kind::Nebius
        | Kind::OpenRouter
        | Kind::Together
        | Kind::Xai => Ok(Api::OpenAi),
        Kind::OpenAIResp => Ok(Api::OpenAiResponses),
        Kind::Anthropic => Ok(Api::Anthropic),
        Kind::Gemini => Ok(Api::Gemini),
        other => Err(Error::UnsupportedProvider(other)),
    }
}

impl Caller {
    /// Gives `parser` the reply's text. With `show`, it streams.
    pub(crate) async fn send<T, P, C>(
        &self,
        request: &Request<T, P, C>,
        parser: &mut Parser<T, P>,
        show: Option<&mut impl FnMut(&P)>,
    ) -> Result<Response, Error> {
        let model =
            self.model.clone().or_else(|| request.model_name().map(ModelSpec::from)).ok_or(Error::NoModel)?;
        let target = self.client.resolve_service_target(model).await?;
        let api = api_of(target.model.adapter_kind)?;
        let body =
            request.clone().model(target.model.model_name.to_string()).body(api).map_err(Error::Request)?;

        // genai writes a body for a stand-in message, and then puts each of these keys over its own.
        let mut keys =
            self.options.extra_body.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        let own = serde_json::from_str::<Map<String, Value>>(&body).map_err(genai::Error::from)?;
        keys.extend(own.into_iter().filter(|(key, _)| key != "model"));
        let options = self
            .options
            .clone()
            .with_extra_body(keys.into())
            .with_capture_content(true)
            .with_capture_tool_calls(true)
            .with_capture_reasoning_content(true);
        let stand_in = ChatRequest::from_user(".");

        let Some(show) = show else {
            let whole = self.client.exec_chat(target, stand_in, Some(&options)).await?;
            let response = Response::new(api, whole.content, whole.reasoning_content, whole.stop_reason)?;
            parser.push(&response.message.content);
            return Ok(response);
        };
        let mut stream = self.client.exec_chat_stream(target, stand_in, Some(&options)).await?.stream;
        while let Some(event) = stream.next().await {
            match event? {
                ChatStreamEvent::Chunk(chunk) => {
                    parser.push(chunk.content);
                    show(parser.partial());
                }
                ChatStreamEvent::End(end) if end.captured_stop_reason.is_some() => {
                    return Response::new(
                        api,
                        end.captured_content.unwrap_or_default(),
                        end.captured_reasoning_content,
                        end.captured_stop_reason,
                    );
                }
                _ => {}
            }
        }
        Err(Error::BrokenStream)
    }
}
