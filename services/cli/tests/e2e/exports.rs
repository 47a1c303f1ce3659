use crate::harness::*;
use serde_json::{Value, json};

const FORMATS: [&str; 3] = ["csv", "jsonl", "parquet"];

fn lines(home: &Home, arguments: &[&str]) -> Vec<Value> {
    let output = home.type_into(&[&["export", "--json"], arguments].concat(), "");
    assert!(output.ok, "{}", output.err);
    output
        .out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A corpus called `c` of vectors with these ids.
fn vectors(server: &Server, ids: &[&str]) {
    server.call(
        "CreateCorpus",
        json!({ "corpus_id": "c", "kind": "CORPUS_KIND_VECTORS" }),
    );
    let item = |(at, id)| json!({ "item_id": id, "content": { "vector": { "values": [1, at] } } });
    let items: Vec<_> = ids.iter().enumerate().map(item).collect();
    server.job("IngestItems", json!({ "corpus_id": "c", "items": items }));
}

#[test]
fn labels_come_back_on_the_same_items_whatever_their_ids() {
    let awkward = [
        "a ", " a", "a\n", "a\r\nb", "a\rb", "\ta", "=a", "'=a", "'a", "007", "1.0", "\"a\"",
        "a,b", "NaN", "é\u{a0}",
    ];
    let lookalikes = ["a", "a\nb", "7", "1", "é"];
    let home = Home::new();
    let server = home.serve(&[]);
    vectors(&server, &[&awkward[..], &lookalikes].concat());
    let session = server.session(json!({ "corpus_id": "c" }));
    for (at, id) in awkward.iter().enumerate() {
        server.tell(&session, id, at % 2 == 0);
    }
    for format in FORMATS {
        let file = format!("labels.{format}");
        assert!(
            home.type_into(&["export", &session, "--labels", "-o", &file], "")
                .ok
        );
        let imported = text(&home.json(&["import", &file, "--corpus", "c"])["session_id"]);
        assert_eq!(
            lines(&home, &[&imported, "--labels"]),
            lines(&home, &[&session, "--labels"]),
            "{format}"
        );
    }
    let typed = home.write("typed.csv", "id,verdict\n 7 ,yes\n");
    let imported = text(&home.json(&["import", &typed, "--corpus", "c"])["session_id"]);
    assert_eq!(
        server.labelled(&imported),
        ["7"],
        "a stray space is no part of an id"
    );
}

#[test]
fn an_import_keeps_the_strategy_unless_it_is_given_another() {
    let home = Home::with_tickets();
    let server = home.serve(&[]);
    let session =
        server.session(json!({ "corpus_id": "tickets", "strategy": "STRATEGY_MOST_RELEVANT" }));
    server.tell(&session, "T001", true);
    assert!(
        home.type_into(&["export", &session, "--labels", "-o", "labels.csv"], "")
            .ok
    );
    let strategy = |flags: &[&str]| {
        let imported =
            home.json(&[&["import", "labels.csv", "--corpus", "tickets"], flags].concat());
        server.call(
            "GetSession",
            json!({ "session_id": imported["session_id"] }),
        )["session"]["strategy"]
            .take()
    };
    assert_eq!(strategy(&[]), "STRATEGY_MOST_RELEVANT");
    assert_eq!(strategy(&["--strategy", "raru"]), "STRATEGY_RARU");
}

#[test]
fn labels_are_exported_when_all_their_items_have_gone() {
    let home = Home::new();
    let server = home.serve(&[]);
    vectors(&server, &["a", "b"]);
    let session = server.session(json!({ "corpus_id": "c" }));
    server.tell(&session, "a", true);
    server.tell(&session, "b", false);
    server.job(
        "DeleteItems",
        json!({ "corpus_id": "c", "item_ids": ["a", "b"] }),
    );
    let exported = lines(&home, &[&session, "--labels"]);
    let said = |line: &Value| ["id", "verdict", "item_removed"].map(|name| text(&line[name]));
    assert_eq!(
        exported.iter().map(said).collect::<Vec<_>>(),
        [["a", "relevant", "true"], ["b", "irrelevant", "true"]]
    );

    assert!(
        home.type_into(&["export", &session, "--labels", "-o", "labels.csv"], "")
            .ok
    );
    let again = home.write("again.jsonl", r#"{"id": "a", "vector": [1, 0]}"#);
    home.json(&["ingest", &again, "--corpus", "other"]);
    let imported = home.json(&["import", "labels.csv", "--corpus", "other"]);
    assert_eq!([&imported["imported"], &imported["left_out"]], [1, 1]);
}

#[test]
fn a_tables_numbers_are_exported_as_numbers() {
    let home = Home::new();
    let table = "id,count,price,serial,code,day\n1,3,2.5,9007199254740993,007,2024-01-31\n2,4.0,,5,012,2024-02-01\n";
    home.json(&["ingest", &home.write("t.csv", table), "--corpus", "t"]);
    let labels = home.write("labels.csv", "id,verdict\n1,yes\n2,yes\n");
    let session = text(&home.json(&["import", &labels, "--corpus", "t"])["session_id"]);
    let cells = |line: &Value| {
        json!(["id", "count", "price", "serial", "code", "day"].map(|name| &line[name]))
    };
    assert_eq!(
        lines(&home, &[&session])
            .iter()
            .map(cells)
            .collect::<Vec<_>>(),
        [
            json!(["1", 3, 2.5, 9007199254740993u64, "007", "2024-01-31"]),
            json!(["2", 4, null, 5, "012", "2024-02-01"])
        ]
    );
}
