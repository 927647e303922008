use prompt_runtime::reply::Parser;
use prompt_runtime::{Api, Media, Message, Prompt, Role, ToolCall, request};
use serde_json::{Value, json};

use crate::prompts::{self, Model};

fn history() -> Vec<Message> {
    let mut calls =
        [ToolCall::new("c1", "read_file", r#"{"path": "a"}"#), ToolCall::new("c2", "report", "{}")];
    calls[0].signature = Some("c2ln".into());
    let thinking = r#"{"type": "thinking", "thinking": "Hm.", "signature": "s"}"#;
    vec![
        Message::new(Role::User, "Earlier."),
        Message::new(Role::Assistant, " ")
            .with_echo(Api::Anthropic, thinking)
            .with_tool_call(calls[0].clone())
            .with_tool_call(calls[1].clone()),
        Message::tool_output(&calls[0], ""),
        Message::tool_error(&calls[1], "No file."),
    ]
}

#[test]
fn each_api_gets_its_own_body() {
    let photos = [Media::bytes("image/png", b"PNG"), Media::url("https://example.com/b.JPG?x=1")];
    let request = prompts::Review { photos: &photos, task: "after." }.request().history(history()).top_p(0.9);
    // The servers that are rows on `openai-compatible` have their tests beside those rows.
    for &api in Api::ALL.iter().take_while(|api| **api != Api::DeepSeek) {
        let request = request.clone().stop(Some("END").filter(|_| api != Api::OpenAiResponses));
        let body = prompt_core::Value::from_json(&request.body(api).unwrap()).unwrap();
        insta::assert_snapshot!(api.as_str(), body.to_indented_json(1));
    }
}

#[test]
fn history_goes_at_its_tag_or_before_the_last_user_message() {
    let earlier = [Message::new(Role::User, "a"), Message::new(Role::Assistant, "b")];
    let texts = |messages: &[Message]| {
        messages.iter().map(|message| message.content.chars().take(3).collect()).collect::<Vec<String>>()
    };
    let tagged =
        prompts::Review { photos: &[], task: "" }.request().history(&earlier[..1]).history(&earlier[1..]);
    assert_eq!(texts(tagged.messages()), ["Ans", "a", "b", "Exa", "Bef"]);
    assert_eq!(texts(prompts::Plain.request().history(&earlier).messages()), ["a", "b", "Hel"]);
}

#[test]
fn views_overrides_and_the_catalog_give_the_same() {
    let photo = Media::url_with_type("application/pdf", "https://example.com/a");
    let prompt = prompts::One { photo: &photo };
    let wanted = prompt.request().body(Api::Anthropic).unwrap();
    assert!(wanted.contains(r#"{"type":"document","source":{"type":"url","url":"https://example.com/a"}}"#));
    assert_eq!(prompt.model(Model::Small).request().body(Api::Anthropic).unwrap(), wanted);
    assert_eq!(
        prompts::catalog().messages("one", [("photo", photo.to_string())]).unwrap(),
        prompt.messages()
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("one.md"), "Study {% media photo %}").unwrap();
    let overrides = prompts::overrides(folder.path());
    assert_eq!(overrides.reload().diagnostics.len(), 0);
    assert_eq!(overrides.request(&prompt).body(Api::Anthropic).unwrap(), wanted.replace("Look at", "Study"));
    assert!(!prompt.request().reply(Parser::text).body(Api::Anthropic).unwrap().contains("schema"));
}

#[test]
fn what_an_api_would_refuse_is_an_error() {
    let plain = || prompts::Plain.request();
    let with = |media: Media, role: Role| plain().history([Message::new(role, "a").with_media(media)]);
    for (api, body, cause) in [
        (Api::Anthropic, plain().temperature(1.5), "from 0 to 1"),
        (Api::OpenAi, plain().temperature(f64::NAN), "from 0 to 2"),
        (Api::OpenAiResponses, plain().stop(["a"]), "no `stop`"),
        (Api::OpenAi, plain().model(""), "`model` is not set"),
        (Api::Gemini, plain().tools(["read_fil"]), "did you mean `read_file`?"),
        (Api::OpenAi, plain().history(&history()[..3]), "`c2` has no result"),
        (Api::OpenAi, plain().history(&history()[2..]), "no call `c1`"),
        (Api::OpenAi, with(Media::url("a.png"), Role::User), "neither a URL nor bytes"),
        (Api::Anthropic, with(Media::bytes("audio/wav", "a"), Role::User), "`audio/wav` cannot be sent"),
        (Api::Gemini, with(Media::bytes("image/png", "a"), Role::System), "cannot have media"),
        (Api::Anthropic, Prompt::request(&prompts::Own).calls(), "contain itself"),
    ] {
        let error = body.body(api).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn messages_have_serde() {
    let mut messages = history();
    messages[0] = messages[0].clone().with_media(Media::bytes("image/gif", "a"));
    assert_eq!(serde_json::from_value::<Vec<Message>>(json!(messages)).unwrap(), messages);
    assert_eq!(json!(Message::new(Role::User, "Hi")), json!({ "role": "user", "content": "Hi" }));
    let error = serde_json::from_value::<Message>(json!({ "role": "user", "contents": "Hi" })).unwrap_err();
    assert!(error.to_string().contains("`content`"));
}

#[test]
fn anthropic_keeps_the_last_four_cache_points() {
    let marked = |text: &str| {
        let mut message = Message::new(Role::User, text);
        message.cache_points.push(1);
        message
    };
    let body = request::anthropic(&["a", "b", "c", "d", "e"].map(marked));
    let is_marked = |message: &Value| message["content"][0].get("cache_control").is_some();
    assert_eq!(
        body["messages"].as_array().unwrap().iter().map(is_marked).collect::<Vec<bool>>(),
        [false, true, true, true, true]
    );
}

#[test]
fn an_empty_message_in_the_history_is_an_error() {
    let request = prompts::Review { photos: &[], task: "Go." }.request();
    let error = request.history([Message::new(Role::User, " ")]).body(Api::OpenAi).unwrap_err();
    assert!(error.to_string().contains("has no content"), "{error}");
    assert!(serde_json::from_str::<Message>(r#"{"role": "user"}"#).is_err());
}
