use crate::harness::*;
use serde_json::json;

const TOKENS: &str = r#"
token = [
    { secret = "explores-everything", role = "explore" },
    { secret = "manages-only-other", role = "manage", corpora = ["other"] },
]"#;

#[test]
fn listening_beyond_loopback_needs_a_token() {
    let home = Home::new();
    assert!(
        home.refusal(&["serve", "--listen", "0.0.0.0:0"])
            .contains("EXNAV_TOKEN")
    );
    assert!(
        home.refusal(&["worker", "--listen", "0.0.0.0:0"])
            .contains("EXNAV_TOKEN")
    );
    assert!(
        home.refusal(&["serve", "--listen", "0.0.0.0:0", "--token", ""])
            .contains("at least 16")
    );
}

#[test]
fn listening_beyond_loopback_in_the_clear_needs_the_operators_word() {
    let home = Home::new();
    let serve = [
        "serve",
        "--listen",
        "0.0.0.0:0",
        "--token",
        "a-secret-of-some-length",
    ];
    assert!(home.refusal(&serve).contains("--allow-plaintext"));
    assert!(
        home.start(&[&serve[..], &["--allow-plaintext"]].concat())
            .address
            .starts_with("0.0.0.0:")
    );
}

const NAMED_TOKENS: &str = r#"
token = [
    { secret = "the-first-persons-own", role = "explore", name = "first" },
    { secret = "the-second-persons-own", role = "explore", name = "second" },
    { secret = "a-backend-for-everyone", role = "explore", name = "backend", acts_for_others = true },
    { secret = "explores-without-a-name", role = "explore" },
    { secret = "manages-everything", role = "manage" },
]"#;

#[test]
fn a_named_token_answers_as_itself_unless_it_acts_for_others() {
    let home = Home::with_tickets();
    let mut server = home.serve(&["--tokens-file", &home.write("tokens.toml", NAMED_TOKENS)]);
    server.token = "the-first-persons-own".into();
    let session = server.session(json!({ "corpus_id": "tickets" }));
    server.tell(&session, "T001", true);

    let mut signed = label("T002", true);
    signed["author"] = "first".into();
    for token in ["the-second-persons-own", "explores-without-a-name"] {
        server.token = token.into();
        for (method, request) in [
            (
                "SubmitLabels",
                json!({ "session_id": session, "labels": [signed] }),
            ),
            (
                "SubmitLabels",
                json!({ "session_id": session, "labels": [label("T002", true)], "author": "first" }),
            ),
            (
                "UndoLabel",
                json!({ "session_id": session, "author": "first" }),
            ),
            (
                "NextExamples",
                json!({ "session_id": session, "author": "first" }),
            ),
        ] {
            server.refuses(method, request, "PERMISSION_DENIED", "may not answer as");
        }
    }
    server.token = "a-backend-for-everyone".into();
    server.call(
        "SubmitLabels",
        json!({ "session_id": session, "labels": [signed] }),
    );
    let labels = server.call("ListLabels", json!({ "session_id": session }))["labels"].take();
    assert_eq!(each(&labels, "/label/author"), ["first", "first"]);
    assert_eq!(each(&labels, "/token"), ["backend", "first"]);
}

#[test]
fn only_a_sessions_maker_or_a_manager_deletes_it() {
    let home = Home::with_tickets();
    let mut server = home.serve(&["--tokens-file", &home.write("tokens.toml", NAMED_TOKENS)]);
    for maker in ["the-first-persons-own", "explores-without-a-name"] {
        for deleter in [maker, "manages-everything"] {
            server.token = maker.into();
            let request =
                json!({ "session_id": server.session(json!({ "corpus_id": "tickets" })) });
            server.token = "the-second-persons-own".into();
            server.refuses(
                "DeleteSession",
                request.clone(),
                "PERMISSION_DENIED",
                "made a session",
            );
            let fork = server.call("ForkSession", request.clone())["session"]["sessionId"].take();
            server.call("DeleteSession", json!({ "session_id": fork }));
            server.token = deleter.into();
            server.call("DeleteSession", request);
        }
    }
}

#[test]
fn a_token_is_revoked_without_a_restart_and_an_emptied_file_lets_nobody_in() {
    let home = Home::new();
    let mut server = home.serve(&["--tokens-file", &home.write("tokens.toml", NAMED_TOKENS)]);
    let mut is_taken = |token: &str| {
        server.token = token.into();
        server
            .try_call("ListCorpora", &json!({}))
            .get("error")
            .is_none()
    };
    assert!(is_taken("the-first-persons-own"));
    home.write(
        "tokens.toml",
        NAMED_TOKENS.replace("the-first-persons-own", "a-new-secret-for-first"),
    );
    eventually(|| !is_taken("the-first-persons-own"));
    assert!(is_taken("a-new-secret-for-first"));
    home.write("tokens.toml", "");
    eventually(|| !is_taken("a-new-secret-for-first"));
    assert!(!is_taken(""));
}

#[test]
fn tokens_guard_every_rpc_by_role_and_corpus() {
    let home = Home::with_tickets();
    let mut server = home.serve(&["--tokens-file", &home.write("tokens.toml", TOKENS)]);
    let job = home.json(&["jobs", "list", "tickets"])[0]["job_id"].clone();
    server.token = "explores-everything".into();
    let session = server.session(json!({ "corpus_id": "tickets" }));
    for method in [
        "CreateCorpus",
        "DeleteCorpus",
        "IngestItems",
        "IngestPath",
        "DeleteItems",
        "CancelJob",
    ] {
        server.refuses(method, json!({}), "PERMISSION_DENIED", "manage");
    }
    let contract = prost_reflect::DescriptorPool::decode(exnav_proto::DESCRIPTORS).unwrap();
    for method in contract
        .services()
        .flat_map(|service| service.methods().collect::<Vec<_>>())
    {
        server.token = "a-guess-of-some-length".into();
        server.refuses(method.name(), json!({}), "UNAUTHENTICATED", "token");
        server.token = "manages-only-other".into();
        let targets = [
            ("corpus_id", json!("tickets")),
            ("session_id", json!(session)),
            ("job_id", job.clone()),
        ];
        match targets
            .into_iter()
            .filter(|(field, _)| method.input().get_field_by_name(field).is_some())
            .collect::<Vec<_>>()[..]
        {
            [(field, ref id)] => server.refuses(
                method.name(),
                json!({ field: id }),
                "PERMISSION_DENIED",
                "other corpora",
            ),
            _ => assert_eq!(
                method.name(),
                "ListCorpora",
                "the guard needs exactly one such field"
            ),
        }
    }
    server.call(
        "CreateCorpus",
        json!({ "corpus_id": "other", "kind": "CORPUS_KIND_TABLE" }),
    );
    server.job(
        "IngestItems",
        json!({ "corpus_id": "other", "items": [{ "item_id": "1", "metadata": { "x": "1" } }] }),
    );
    assert_eq!(
        each(&server.call("ListCorpora", json!({}))["corpora"], "/size"),
        ["1"]
    );
    assert_eq!(
        server.call("ListSessions", json!({}))["sessions"],
        json!([])
    );
    assert!(
        home.refusal(&["corpora", "list", "--server", &server.address])
            .contains("valid token")
    );
    assert_eq!(
        home.json(&[
            "corpora",
            "list",
            "--server",
            &server.address,
            "--token",
            "explores-everything"
        ])[1]["size"],
        240
    );
}

#[test]
fn paths_are_read_only_under_the_allowed_roots() {
    let home = Home::new();
    let secret = home.write("root-sibling/secret.txt", "secret");
    let _ = home.write("root/docs/open.txt", "open");
    std::os::unix::fs::symlink(&secret, home.path("root/docs/link.txt")).unwrap();
    std::os::unix::fs::symlink(home.path("root-sibling"), home.path("root/docs/folder")).unwrap();
    let server = home.serve(&["--ingest-root", "root"]);
    for path in [
        "root-sibling/secret.txt",
        "root-sibling/absent.txt",
        "root/../root-sibling",
        "root/docs/link.txt",
        "root/docs/folder/absent.txt",
    ] {
        server.refuses(
            "IngestPath",
            json!({ "corpus_id": "c", "path": home.path(path) }),
            "PERMISSION_DENIED",
            "--ingest-root",
        );
    }
    let job = server.job(
        "IngestPath",
        json!({ "corpus_id": "c", "path": home.path("root/docs") }),
    );
    assert_eq!([&job["ingested"], &job["failed"]], ["1", "1"]);
}

#[test]
fn other_sites_cannot_use_a_browser_against_a_local_server() {
    let home = Home::new();
    let server = home.serve(&[]);
    let status = |name: &str, value: &str| {
        let call = server.client.post(format!(
            "http://{}/exnav.v1.CorpusService/ListCorpora",
            server.address
        ));
        call.header(name, value).send().unwrap().status().as_u16()
    };
    assert_eq!(
        [
            status("origin", &format!("http://{}", server.address)),
            status("host", "localhost:1")
        ],
        [200; 2]
    );
    assert_eq!(
        [
            status("origin", "http://other.example"),
            status("origin", "null"),
            status("host", "rebound.example")
        ],
        [403; 3]
    );
}
