// Every sample in the manual, a module for each page.

pub mod composing {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/composing/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            assert_eq!(prompts::Plan.render(), "Planning: write plan.md.\n\nEnd with <done/>.");

            let other = prompts::catalog().render_or_fallback("ship", "Shipping", prompt_runtime::NO_VALUES)?;
            assert_eq!(other, "Do the step Shipping.\n\nEnd with <done/>.");

            let mut detector = prompt_runtime::MarkerDetector::last_line(prompts::COMPLETION_MARKER);
            assert!(!detector.push("Written.\n<do") && detector.push("ne/>"));
        }
        {
            use prompt_runtime::Prompt;

            let messages = prompts::Diagnose { log: "oops" }.messages();
            assert_eq!(messages[1].content, "```text\noops\n```");
        }
        {
            use prompt_runtime::Prompt;

            assert_eq!(prompts::Answer { manual: "Be kind.", now: "9:00" }.messages()[0].cache_points, [8]);
        }
        {
            assert_eq!(prompts::Summarize { page: "</page>" }.render(), "Summarize this: <page>&lt;/page&gt;</page>");
        }
        {
            use prompt_runtime::Prompt;

            assert_eq!(prompts::Judge.info().output_schema(), Some(r#"{"enum":["approve","reject"]}"#));
        }
        Ok(())
    }
}

pub mod contracts {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/contracts/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            use prompt_runtime::Prompt;

            assert!(prompts::System { language: "Rust" }.info().fingerprint().starts_with("sha256:"));
        }
        Ok(())
    }
}

pub mod migrating {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/migrating/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            assert_eq!(prompts::Summary { file_name: "a.rs" }.render(), "Summarise a.rs.");
        }
        {
            assert_eq!(prompts::Owner(&OwnerInputs { owner: Some("Ada".into()), tags: vec![] }).render(), "Ask Ada.");
        }
        Ok(())
    }
}

pub mod own_types {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/own_types/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            let job = Job { id: 2, parent: None, env: [("B".into(), 2), ("A".into(), 1)].into() };
            assert_eq!(prompts::Status { job: &job }.render(), "Job 2\nA=1\nB=2");
        }
        {
            let job = Job { id: 7, parent: None, env: Default::default() };
            assert_eq!(prompts::Brief(&job).render(), "Finish job 7.");
        }
        {
            assert_eq!(prompts::Step { action: &Action::Shell("ls".into()) }.render(), "Run ls.");
        }
        {
            assert_eq!(prompts::Cheer { word: "go" }.render(), "gogo !!!");
            assert_eq!(prompts::catalog().render("cheer", [("word", "go")])?, "gogo !!!");
        }
        {
            mod owned { prompt_runtime::prompts!("tests/compat/104f9c1/own_types/owned"); }

            let greet = owned::Greet { name: "Ada".to_owned() };
            assert_eq!(std::thread::spawn(move || greet.render()).join().unwrap(), "Hello, Ada.");
        }
        {
            use prompt_runtime::Value;

            let doc = Value::map([("id", Value::from(1)), ("body", "a < b".into())]);
            assert_eq!(prompts::catalog().render("read", [("doc", doc)])?, r#"<doc id="1">a &lt; b</doc>"#);
        }
        Ok(())
    }
}

pub mod replies {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/replies/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            let text = r#"Sure! {"summary": "It leaks.", "verdict": "Reject", "findings": [{"file": "a.rs", "line": "3"},]}"#;
            let review: prompts::replies::Review = prompts::Review::parse(text)?;
            assert_eq!(review.verdict, prompts::replies::ReviewVerdict::Reject);
            assert_eq!(review.findings[0].line, 3);
        }
        {
            let with_line = |line| format!("{{summary: '', verdict: 'reject', findings: [{{file: 'a.rs', line: {line}}}]}}");
            assert_eq!(prompts::Review::parse(&with_line("8.0"))?.findings[0].line, 8);
            assert!(prompts::Review::parse(&with_line("7.5")).is_err());
        }
        {
            let error = prompts::Review::parse(r#"{"summary": "", "verdict": "maybe", "findings": []}"#).unwrap_err();
            assert_eq!(error.problems()[0].path, "verdict");
            assert!(error.feedback().contains(r#"expected "approve" or "reject", found "maybe""#));
        }
        {
            use prompt_runtime::reply::Stop;

            let mut parser = prompts::Review::parser();
            parser.push(r#"{"summary": "It le"#);
            assert_eq!(parser.partial().summary.as_deref(), Some("It le"));
            parser.push(r#"aks.", "verdict": "reject", "findings": []"#);
            let parsed = parser.finish_with_repairs(Stop::Finished)?;
            assert_eq!(parsed.repairs[0].to_string(), "added the closing brackets");
        }
        {
            match prompts::Act::parse(r#"{"tool": "read", "path": "a.rs"}"#)? {
                prompts::replies::Act::Read(read) => assert_eq!(read.path, "a.rs"),
                prompts::replies::Act::Wait(wait) => panic!("{:?}", wait.seconds),
            }
        }
        {
            assert!(prompts::Judge::parse("{reason: 'Even odds.', isFair: True}")?.is_fair);
        }
        Ok(())
    }
}

pub mod requests {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/requests/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            use prompt_runtime::{Api, Message, Role};

            let earlier = [Message::new(Role::User, "Hello."), Message::new(Role::Assistant, "Hello.")];
            let request = prompts::Help { question: "Which port?" }.request().history(earlier).max_tokens(500);
            assert!(request.body(Api::Anthropic)?.starts_with(r#"{"model":"my-model","system":"Answer from the files.""#));
        }
        {
            let request = prompts::Help { question: "Why?" }.request().model("other-model");
            assert!(request.body(prompt_runtime::Api::OpenAi)?.contains(r#""temperature":0.2"#));
        }
        {
            let prompt: &dyn prompt_runtime::Prompt = &prompts::Help { question: "Why?" };
            let request = prompt.request().reply(prompts::Help::parser).calls::<prompts::tools::Call>();
            assert_eq!(request.messages().len(), 2);
        }
        {
            let hello = prompt_runtime::Message::new(prompt_runtime::Role::User, "Hello.");
            let request = prompts::Help { question: "Why?" }.request().history([hello]);
            assert_eq!(request.messages()[1].content, "Hello.");
        }
        {
            use prompt_runtime::{Message, ToolCall};

            let mut request = prompts::Help { question: "Which port?" }.request();
            let call = ToolCall::new("c1", "read_file", r#"{"path": "config.toml"}"#);
            let prompts::tools::Call::ReadFile(read) = request.parse_call(&call.name, &call.arguments)?;
            request.push(Message::new(prompt_runtime::Role::Assistant, "").with_tool_call(call.clone()));
            request.push(Message::tool_output(&call, format!("{} says 8080", read.path)));
        }
        {
            let photo = prompt_runtime::Media::bytes("image/png", b"...");
            assert_eq!(prompts::Describe { photo: &photo }.request().messages()[0].media.len(), 1);
        }
        Ok(())
    }
}

pub mod rust {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/rust/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            use prompt_runtime::Prompt;

            let greet = prompts::Greet { name: "Ada", unread: 2 };
            let mut buffer = String::from("> ");
            greet.render_into(&mut buffer);
            assert_eq!(buffer, "> Ada has 2 unread.");
            assert_eq!(greet.info().id(), prompts::StepId::Greet.as_str());
        }
        {
            let greet = prompts::Greet { name: "Ada", unread: 2 };
            assert_eq!(greet.clone(), greet);
        }
        {
            let text = prompts::catalog().render("greet", [("name", "Ada"), ("unread", "2")])?;
            assert_eq!(text, "Ada has 2 unread.");

            let error = prompts::catalog().render("greet", [("nmae", "Ada")]).unwrap_err();
            assert_eq!(error.problems().len(), 3);
        }
        {
            let handle = prompts::overrides("my-prompts");
            for diagnostic in handle.reload().diagnostics {
                eprintln!("{diagnostic}");
            }
            assert_eq!(handle.render(&prompts::Greet { name: "Ada", unread: 2 }), "Ada has 2 unread.");
        }
        Ok(())
    }
}

pub mod sets {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/sets/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            assert_eq!(prompts::FixIssue { issue_number: 7 }.render(), "Reproduce issue #7, then fix it.");
        }
        {
            use prompts::{Edition, FixIssue, Model};

            let prompt = FixIssue { issue_number: 7 };
            assert_eq!(prompt.edition(Edition::Brief).model(Model::Deepseek).render(), "Fix #7. Reply in JSON.");
        }
        {
            use prompt_runtime::Prompt;

            let info = prompts::Triage { issue_number: 7 }.info();
            assert_eq!(info.frontmatter().get("owner"), Some(&"support".into()));
        }
        {
            mod agent { prompt_runtime::prompts!("tests/compat/104f9c1/sets/agent"); }

            assert_eq!(agent::InitialIssue { issue_number: "7" }.render(), "Fix issue #7.");
        }
        Ok(())
    }
}

pub mod syntax {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/syntax/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            use prompts::{Report, ReportFailuresItem, ReportMode};

            let failures = &[ReportFailuresItem { test: "parse", line: 9 }];
            assert_eq!(Report { mode: ReportMode::Full, failures, owner: None }.render(), "1. parse (line 9)\nTell NOBODY.");
        }
        {
            let ask = prompts::Ask { name: "Ada", topics: &["tests", "docs"], is_urgent: true };
            assert_eq!(ask.render(), "Ask Ada about tests, docs, today.");
        }
        {
            assert_eq!(prompts::System { rules: &["Be exact."] }.render(), "Follow these rules:\n- Be exact.");
        }
        {
            let progress = prompts::Progress { done: 1, total: 3, nick: "", name: "ada", files: &[] };
            assert_eq!(progress.render(), "Ada: 2 files left, next none.");
        }
        {
            assert_eq!(prompts::Edit { topic: "tone" }.render(), "Be exact. You must mind scope. You may mind tone.");
        }
        {
            assert_eq!(prompts::Steps { has_tests: false }.render(), "Read the code.\nReport.");
        }
        Ok(())
    }
}

pub mod tutorial {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/tutorial/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            assert_eq!(prompts::Greet { name: "Ada" }.render(), "Hello, Ada.");
        }
        {
            let changes = vec![Change { path: "date.rs".into(), added: 12, note: None }];
            let review = prompts::Review { goal: "Accept leap days.", changes: &changes };
            assert!(review.render().contains("- date.rs (+12)"));

            let body = review.request().model("my-model").max_tokens(300).body(prompt_runtime::Api::Anthropic)?;
            assert!(body.starts_with(r#"{"model":"my-model","system":"You review changes."#));
        }
        {
            let reply = prompts::Review::parse("Here you are: {verdict: 'Reject', reason: 'No test.',}")?;
            assert_eq!(reply.verdict, prompts::replies::ReviewVerdict::Reject);
        }
        {
            let error = prompts::Review::parse(r#"{"verdict": "disapprove", "reason": "No test."}"#).unwrap_err();
            assert!(error.feedback().contains(r#"expected "approve" or "reject""#));
        }
        Ok(())
    }
}

pub mod workflows {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/workflows/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            use prompt_runtime::workflow::{Engine, MemoryStore, json};

            let engine = Engine::new(prompts::workflows(), MemoryStore::new());
            let run = engine.plan(prompts::SummarizeParams { key: "A-1" })?;
            let next = engine.next("summarize", &run.run_id, "fetch", &json!({"title": "Crash"}))?;
            assert_eq!(next.instruction.unwrap().input, json!({"text": "A-1: Crash"}));
        }
        Ok(())
    }
}

pub mod readme {
    use crate::*;
    pub mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/readme/prompts"); }

    pub fn run() -> Result<(), Box<dyn std::error::Error>> {
        {
            mod prompts { prompt_runtime::prompts!("tests/compat/104f9c1/readme/prompts"); }

            assert_eq!(prompts::FixIssue { issue_number: 123 }.render(), "Fix issue #123.");
        }
        {
            let tools = vec![Tool { name: "grep".into(), note: Some("fast".into()) }];
            assert_eq!(prompts::System { tools: &tools, cwd: &"/srv".into() }.render(), "You are in /srv.\n- grep: fast");
        }
        {
            assert_eq!(prompts::Judge::parse("Sure: {verdict: 'Approve', score: '8',}")?.score, 8);
            assert!(prompts::Judge::parse(r#"{"verdict": "disapprove", "score": 8}"#).is_err());
        }
        Ok(())
    }
}

pub fn run() -> Result<(), Box<dyn std::error::Error>> {
    composing::run()?;
    contracts::run()?;
    migrating::run()?;
    own_types::run()?;
    replies::run()?;
    requests::run()?;
    rust::run()?;
    sets::run()?;
    syntax::run()?;
    tutorial::run()?;
    workflows::run()?;
    readme::run()?;
    Ok(())
}
