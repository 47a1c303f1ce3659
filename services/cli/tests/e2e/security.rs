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
