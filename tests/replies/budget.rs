//! Requests that are fitted to `max_input_tokens`.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use prompt_call::{RequestData, Setup};
use prompt_compiler::{Inputs, Memory, compile};
use prompt_runtime::reply::{CatalogExt as _, Counter, Request, SchemaMode};
use prompt_runtime::{Api, Message, Prompt as _, Role, ToolCall, Value};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

mod set {
    prompt_runtime::prompts!("tests/fixtures/budget");
}

thread_local! {
    static RANKED: Cell<usize> = const { Cell::new(0) };
}

pub(crate) fn rank(doc: &str) -> u8 {
    RANKED.set(RANKED.get() + 1);
    if doc.starts_with("best") { 3 } else { 1 }
}

fn words(count: usize) -> String {
    " word".repeat(count)
}

fn request_of(template: &str) -> Request {
    let set = compile(&Memory::from_iter([("p.md", template)]), &Default::default());
    assert!(!set.has_errors(), "{template}\n{:?}", set.diagnostics);
    let program = &set.prompts[0].program;
    let values = if template.contains("image") {
        vec![("image".to_owned(), "data:image/png;base64,AAAA".into())]
    } else {
        Vec::new()
    };
    let conversation = Inputs::example(&program.bodies[0], &values).conversation(program).unwrap();
    let counter = Counter::new(|text| text.split_whitespace().count()).media_tokens(9);
    <Request>::from(RequestData::new(program, Default::default(), conversation, Setup::default()))
        .model("m")
        .max_tokens(99)
        .counter(&counter)
}

fn round(id: usize, calls: usize, size: usize) -> Vec<Message> {
    let calls: Vec<ToolCall> =
        (0..calls).map(|at| ToolCall::new(format!("c{id}_{at}"), "read", "{}")).collect();
    let said = calls.iter().cloned().fold(Message::new(Role::Assistant, ""), Message::with_tool_call);
    [said].into_iter().chain(calls.iter().map(|call| Message::tool_output(call, words(size + 1)))).collect()
}

fn codes(files: &[(&str, &str)]) -> Vec<&'static str> {
    let set = compile(&Memory::from_iter(files.iter().copied()), &Default::default());
    set.diagnostics.iter().map(|found| found.code.as_str()).collect()
}

#[test]
fn blocks_go_by_priority_and_a_function_runs_once_for_each() {
    let docs = [format!("first{}", words(14)), format!("best{}", words(14)), format!("last{}", words(14))];
    let prompt = set::Answer { docs: &docs.each_ref().map(String::as_str), question: "Why?", room: 99 };
    let history = [Message::new(Role::User, "Hi."), Message::new(Role::Assistant, "Hello.")];
    let mut request = prompt.request().history(&history);
    assert_eq!(RANKED.take(), 3);
    let body = request.body(Api::Anthropic).unwrap();

    let dropped = request.fit().unwrap();
    assert_eq!(dropped.blocks, [0, 2].map(|at| format!("<doc>{}</doc>", docs[at])));
    assert_eq!((dropped.history.len(), RANKED.get()), (0, 0));
    assert_eq!(request.body(Api::Anthropic).unwrap(), body);
    assert_eq!(prompt.render().matches("<doc>").count(), 3);

    let mut request = request.max_input_tokens(38);
    assert_eq!(request.fit().unwrap().history, history);
    assert!(request.messages()[1].content.contains("best"));
}

#[test]
fn the_catalog_and_an_override_are_fitted_too() {
    let docs = [words(30), words(31)];
    let prompt = set::Answer { docs: &docs.each_ref().map(String::as_str), question: "Why?", room: 99 };
    let dropped = prompt.request().fit().unwrap();
    let values = [("docs", Value::from(docs.clone())), ("question", "Why?".into()), ("room", 99.into())];
    assert_eq!(
        (dropped.blocks.len(), set::catalog().request("answer", values).unwrap().fit().unwrap()),
        (1, dropped)
    );

    let folder = tempfile::tempdir().unwrap();
    let text = "{% for doc in docs %}{% priority loop.index %}{{ doc }}{% endpriority %}{% endfor %}{{ question | limit(room) }}";
    std::fs::write(folder.path().join("answer.md"), text).unwrap();
    let handle = set::overrides(folder.path());
    assert_eq!(handle.reload().changed, ["answer"]);
    assert_eq!(handle.request(&prompt).fit().unwrap().blocks, docs[..1]);
}

#[test]
fn a_limit_from_a_variable_always_holds() {
    for room in 0..30 {
        let messages = set::Answer { docs: &[], question: &"é".repeat(20), room }.messages();
        assert_eq!(messages[1].content.chars().count(), room.min(20));
    }
}

#[test]
fn what_must_stay_is_named_and_left_whole() {
    let mut request =
        request_of(&format!("{}{{% priority 1 %}}more{{% endpriority %}}", words(50))).max_input_tokens(20);
    let before = request.messages().to_vec();
    let error = request.fit().unwrap_err();
    assert!(error.is_too_long() && error.to_string().contains("54 in message 1 (`user`)"), "{error}");
    assert_eq!(request.messages(), before);
}

#[test]
fn each_message_is_counted_once() {
    let calls = Arc::new(AtomicUsize::new(0));
    let seen = calls.clone();
    let counter = Counter::new(move |text| text.len() + seen.fetch_add(1, Ordering::Relaxed).min(1));
    let mut history = Vec::new();
    for turn in 0..50 {
        history
            .extend([Role::User, Role::Assistant].map(|role| Message::new(role, format!("{role} {turn}"))));
        request_of("Now.").history(&history).counter(&counter).max_input_tokens(200).fit().unwrap();
    }
    assert_eq!(calls.load(Ordering::Relaxed), 101);
}

#[test]
fn an_unfinished_turn_keeps_its_task_before_the_prompts_own_message() {
    let mut history = vec![Message::new(Role::User, "The task.")];
    history.extend((0..20).flat_map(|id| round(id, 1, 20)));
    let mut request = request_of("Go on.").history(&history).max_input_tokens(200);
    request.fit().unwrap();
    let [first, .., result, _] = request.messages() else { panic!() };
    assert_eq!([first, result], [&history[0], &history[40]]);
}

#[test]
fn the_current_question_is_never_dropped() {
    let block =
        |priority: u8, size: usize| format!("{{% priority {priority} %}}{}{{% endpriority %}}", words(size));
    let mut request = request_of(&format!("{}{}", block(1, 10), block(2, 30)));
    assert_eq!(request.clone().max_input_tokens(40).fit().unwrap().blocks.len(), 1);
    assert!(request.clone().max_input_tokens(20).fit().unwrap_err().is_too_long());
    request = request_of("Reply in JSON.").history([Message::new(Role::User, words(30))]);
    assert!(request.max_input_tokens(20).fit().unwrap_err().is_too_long());
}

#[test]
fn the_build_counts_tools_and_every_path_but_no_block() {
    let prompt = |body: &str| format!("---\nrequest: {{max_input_tokens: 50}}\n---\n{body}");
    let (half, none) = (words(30), Vec::<&str>::new());
    assert_eq!(
        codes(&[(
            "p.md",
            &prompt(&format!("{{% if a %}}{half}{{% endif %}}{{% if not a %}}{half}{{% endif %}}"))
        )]),
        none
    );
    assert_eq!(
        codes(&[("p.md", &prompt(&format!("{{% if a %}}{half}{{% endif %}}{half}")))]),
        ["broken-contract"]
    );
    assert_eq!(
        codes(&[("p.md", &prompt(&format!("{{% priority 1 %}}{half}{{% endpriority %}}{half}")))]),
        none
    );
    let tools = "[request]\ntools = ['t']\n[tools.t]\nprompt = 'about'";
    assert_eq!(
        codes(&[("p.md", &prompt(&half)), ("about.md", &half), ("prompts.toml", tools)]),
        ["broken-contract"]
    );
    let section =
        "---\ncontract: {sections: ['# Rules']}\n---\nGo.\n{% priority 1 %}\n# Rules\n{% endpriority %}";
    assert_eq!(codes(&[("p.md", section)]), ["broken-contract"]);
}

#[test]
fn a_block_stands_only_where_it_can_go_whole() {
    let block = "{% priority 1 %}a{% endpriority %}";
    for template in [
        format!("{{% priority 2 %}}{block}{{% endpriority %}}"),
        format!("{{% filter upper %}}{block}{{% endfilter %}}"),
        format!("{{% set a %}}{block}{{% endset %}}{{{{ a }}}}"),
        "{% priority 1 %}{% history %}{% endpriority %}{% message 'user' %}a{% endmessage %}".to_owned(),
    ] {
        assert_eq!(codes(&[("p.md", &template)]), ["syntax"], "{template}");
    }
}

/// A message's text, with some of it in blocks. Each block is `<b>…</b>`, and the rest is `fixed`.
fn text(may_hold_media: bool) -> impl Strategy<Value = String> {
    let piece =
        (proptest::option::of(-1..3), 0..20_usize, any::<bool>()).prop_map(move |(priority, size, media)| {
            let media = if media && may_hold_media { "{% media image %}" } else { "" };
            priority.map_or(format!(" fixed {media}"), |priority| {
                format!("{{% priority {priority} %}} <b>é{media}{}</b>\n{{% endpriority %}}", words(size))
            })
        });
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

fn template() -> impl Strategy<Value = String> {
    (text(false), text(false), -1..3, -1..3, text(true)).prop_map(|(a, b, example, history, user)| format!(
        "{{% message 'system' %}}{a}{{% cache %}}{b} fixed{{% endmessage %}}\
         {{% priority {example} %}}{{% message 'user' %}}<b>{{% endmessage %}}{{% message 'assistant' %}}</b>{{% endmessage %}}{{% endpriority %}}\
         {{% history priority={history} %}}{{% message 'user' %}}{user} fixed{{% endmessage %}}"
    ))
}

/// Turns, each with its size and its rounds' numbers of calls.
fn turns() -> impl Strategy<Value = Vec<(usize, Vec<usize>)>> {
    prop::collection::vec((1..30_usize, prop::collection::vec(1..3_usize, 0..4)), 0..6)
}

#[test]
fn random_requests_fit_and_stay_whole() {
    let (trimmed, refused) = (Cell::new(0), Cell::new(0));
    let cases = (template(), turns(), prop::collection::vec(1..3_usize, 0..5), 20..700_u32);
    let outcome = TestRunner::deterministic().run(&cases, |(template, turns, rounds, most)| {
        let mut ids = 0..;
        let mut rounds_of = |rounds: &[usize], size| -> Vec<Message> {
            rounds.iter().flat_map(|calls| round(ids.next().unwrap(), *calls, size)).collect()
        };
        let mut history = Vec::new();
        for (number, (size, rounds)) in turns.iter().enumerate() {
            history.push(Message::new(Role::User, format!("Q{number}{}", words(*size))));
            history.extend(rounds_of(rounds, *size));
            history.push(Message::new(Role::Assistant, format!("A{number}")));
        }
        let mut whole = request_of(&template).history(history).max_input_tokens(most);
        rounds_of(&rounds, 10).into_iter().for_each(|message| whole.push(message));

        let mut request = whole.clone();
        let Ok(dropped) = request.fit() else {
            refused.set(refused.get() + 1);
            assert_eq!(request.messages(), whole.messages());
            return Ok(());
        };
        assert!(request.input_tokens().unwrap() <= most as usize);
        assert_eq!(dropped.is_empty(), whole.input_tokens().unwrap() <= most as usize);
        assert_eq!(dropped.is_empty(), request.messages() == whole.messages());
        assert_eq!(request.messages().len() + dropped.history.len(), whole.messages().len());
        trimmed.set(trimmed.get() + usize::from(!dropped.is_empty()));

        let calls: Vec<&str> =
            request.messages().iter().flat_map(|each| &each.tool_calls).map(|call| &*call.id).collect();
        let results: Vec<&str> =
            request.messages().iter().filter_map(|each| Some(&*each.tool_result.as_ref()?.id)).collect();
        assert_eq!(calls, results);
        assert!(rounds.is_empty() || request.messages().last() == whole.messages().last());
        let count = |request: &Request, word: &str| -> usize {
            request.messages().iter().map(|each| each.content.matches(word).count()).sum()
        };
        assert_eq!(count(&request, "fixed"), count(&whole, "fixed"));
        assert_eq!(
            (count(&request, "<b>"), count(&request, "Q")),
            (count(&request, "</b>"), count(&request, "A"))
        );
        assert_eq!(count(&request, "<b>") + dropped.blocks.len(), count(&whole, "<b>"));
        // DeepSeek takes no images.
        for api in Api::ALL.iter().filter(|api| **api != Api::DeepSeek) {
            assert_eq!(request.body(*api).unwrap(), whole.body(*api).unwrap());
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(trimmed.get() > 60 && refused.get() > 5, "{trimmed:?} {refused:?}");
}

#[test]
fn a_block_that_can_never_fit_goes_first_and_alone() {
    let blocks = format!(
        "{{% priority 9 %}}huge{}{{% endpriority %}}{{% priority 1 %}} small{{% endpriority %}}",
        words(90)
    );
    let history = [Message::new(Role::User, "I am Ann."), Message::new(Role::Assistant, "Hello.")];
    let mut request = request_of(&format!("{blocks} Why?")).history(&history).max_input_tokens(40);
    let dropped = request.fit().unwrap();
    assert_eq!((dropped.history.len(), dropped.blocks.len()), (0, 1));
    assert_eq!(request.messages()[2].content, " small Why?");
}

#[test]
fn asking_again_shortens_the_bad_reply_and_drops_nothing_else() {
    let template = format!("{{% priority 1 %}}doc{}{{% endpriority %}} Why?", words(30));
    for (budget, is_quoted, has_feedback) in [(120, true, true), (36, false, false)] {
        let mut request = request_of(&template)
            .reply(crate::prompts::Review::parser)
            .schema(SchemaMode::None)
            .max_input_tokens(budget);
        for _ in 0..2 {
            assert!(
                request
                    .accept(Message::new(Role::Assistant, format!("first{} last", words(300))).into())
                    .is_err()
            );
        }
        let dropped = request.fit().unwrap();
        assert!(dropped.blocks.is_empty() && !dropped.shortened.is_empty());
        assert!(request.input_tokens().unwrap() <= budget as usize);
        let quoted = request.messages().iter().find(|message| message.role == Role::Assistant);
        assert_eq!(
            quoted.is_some_and(|said| ["first", "[truncated]", "last"]
                .iter()
                .all(|part| said.content.contains(part))),
            is_quoted
        );
        assert_eq!(request.messages().len() == 3, has_feedback);
    }
}
