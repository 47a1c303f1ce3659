//! A file is edited after its rows have been labelled.

use crate::harness::*;
use serde_json::json;

const ROWS: [&str; 5] = [
    "71,apples,1",
    "72,boats,2",
    "73,clouds,3",
    "74,drums,4",
    "75,eagles,5",
];

struct Labelled {
    home: Home,
    session: String,
}

impl Labelled {
    /// With "yes" on the row of clouds, and "no" on that of drums.
    fn new(header: &str) -> Self {
        let home = Home::new();
        home.json(&[
            "ingest",
            &home.write("a.csv", format!("{header}\n{}", ROWS.join("\n"))),
            "--corpus",
            "c",
        ]);
        let labels = home.write("labels.csv", "id,verdict\n2,yes\n3,no\n");
        Self {
            session: text(&home.json(&["import", &labels, "--corpus", "c"])["session_id"]),
            home,
        }
    }

    fn ingest(&self, content: &str, flags: &[&str]) -> Output {
        self.home.type_into(
            &[
                &[
                    "ingest",
                    &self.home.write("a.csv", content),
                    "--corpus",
                    "c",
                ],
                flags,
            ]
            .concat(),
            "",
        )
    }

    /// Each label as `id word verdict`.
    fn labels(&self) -> Vec<String> {
        let lines = self
            .home
            .type_into(&["export", &self.session, "--labels", "--json"], "")
            .out;
        let describe = |line| {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            [
                &row["id"],
                row.get("word").unwrap_or(&row["text"]),
                &row["verdict"],
            ]
            .map(text)
            .join(" ")
        };
        lines.lines().map(describe).collect()
    }
}

#[test]
fn labels_follow_rows_that_move_whether_texts_or_a_table() {
    for header in ["ticket,text,score", "ticket,word,score"] {
        let labelled = Labelled::new(header);
        let moved =
            format!("{header},extra\n74,drums,4,x\n73,clouds,3,x\n76,figs,6,x\n71,apples,1,x\n");
        assert!(labelled.ingest(&moved, &[]).err.contains("pass --replace"));
        assert!(labelled.ingest(&moved, &["--replace"]).ok);
        assert_eq!(
            labelled.labels(),
            ["1 clouds relevant", "0 drums irrelevant"]
        );
        assert_eq!(labelled.home.json(&["corpora", "show", "c"])["size"], 4);

        let unrelated = labelled.ingest(&format!("{header}\n1,p,1\n2,q,2\n"), &["--replace"]);
        assert!(unrelated.err.contains("would lose their labelled items"));
        assert_eq!(labelled.labels().len(), 2);
    }
}

#[test]
fn a_text_keeps_its_label_when_its_other_cells_change_and_a_refused_choice_of_columns_is_forgotten()
{
    let labelled = Labelled::new("ticket,text,score");
    let edited = format!("ticket,text,score\n{}", ROWS.join("\n").replace(",3", ",9"));
    assert!(!labelled.ingest(&edited, &["--text-column", "score"]).ok);
    assert!(labelled.ingest(&edited, &["--replace"]).ok);
    assert_eq!(
        labelled.home.json(&["corpora", "item", "c", "2"])["metadata"]["score"],
        "9"
    );
    assert_eq!(
        labelled.labels(),
        ["2 clouds relevant", "3 drums irrelevant"]
    );
}

#[test]
fn rows_are_not_paired_by_a_column_that_many_share() {
    let home = Home::new();
    let ingest = |content: &str| {
        home.type_into(
            &[
                "ingest",
                &home.write("a.csv", content),
                "--corpus",
                "c",
                "--replace",
            ],
            "",
        )
    };
    assert!(ingest("sex,height\nM,150\nM,160\nM,170\n").ok);
    let session = text(
        &home.json(&[
            "import",
            &home.write("l.csv", "id,verdict\n0,yes\n"),
            "--corpus",
            "c",
        ])["session_id"],
    );
    assert!(
        ingest("sex,metres\nM,1.7\nM,1.6\nM,1.5\n")
            .err
            .contains("would lose their labelled items")
    );
    assert!(ingest("sex,cm\nM,170\nM,160\nM,150\n").ok);
    assert_eq!(home.json(&["export", &session, "--labels"])["cm"], 150);
}

#[test]
fn labels_survive_a_change_of_ids_which_is_then_remembered() {
    let labelled = Labelled::new("ticket,text,score");
    let edited = "ticket,text,score\n73,dark clouds,3\n74,drums,4\n75,eagles,5\n";
    assert!(
        labelled
            .ingest(edited, &["--id-column", "Ticket"])
            .err
            .contains("has no id column")
    );
    assert!(
        labelled
            .ingest(edited, &["--id-column", "Ticket", "--replace"])
            .ok
    );
    assert!(
        labelled
            .ingest(edited, &[])
            .err
            .contains("3 in all, 3 unchanged")
    );
    assert_eq!(
        labelled.labels(),
        ["73 dark clouds relevant", "74 drums irrelevant"]
    );
    assert!(
        labelled
            .ingest(edited, &["--id-column", "score", "--replace"])
            .ok
    );
    assert_eq!(
        labelled.labels(),
        ["3 dark clouds relevant", "4 drums irrelevant"]
    );
    let renumbered = "uid,ticket,text\na,73,dark clouds\nb,74,drums\n";
    assert!(!labelled.ingest(renumbered, &["--id-column", "uid"]).ok);
    assert!(
        labelled
            .ingest(renumbered, &["--id-column", "uid", "--replace"])
            .ok
    );
    assert_eq!(
        labelled.labels(),
        ["a dark clouds relevant", "b drums irrelevant"]
    );
}

#[test]
fn labels_are_not_imported_onto_other_rows_and_an_export_spares_its_source() {
    for header in ["ticket,text,score", "ticket,word,score"] {
        let Labelled { home, session } = Labelled::new(header);
        assert!(
            home.type_into(&["export", &session, "--labels", "-o", "labels.csv"], "")
                .ok
        );
        assert_eq!(
            home.json(&["import", "labels.csv", "--corpus", "c"])["imported"],
            2
        );
        home.json(&[
            "ingest",
            &home.write("b.csv", format!("{header}\n{}", ROWS[1..].join("\n"))),
            "--corpus",
            "v2",
        ]);
        assert!(
            home.refusal(&["import", "labels.csv", "--corpus", "v2"])
                .contains("is not the corpus's item")
        );
        assert!(
            home.refusal(&["export", &session, "-o", "a.csv"])
                .contains("what the session explores")
        );
    }
}

#[test]
fn a_session_goes_on_without_its_source() {
    let Labelled { home, session } = Labelled::new("ticket,text,score");
    std::fs::rename(home.path("a.csv"), home.path("b.csv")).unwrap();
    assert!(
        home.type_into(&["explore", "--terminal", "--session", &session], "q")
            .out
            .contains("1 yes, 1 no")
    );
    assert!(
        home.refusal(&["explore", "b.csv", "--terminal", "--session", &session])
            .contains("add --corpus c")
    );
    let fresh = home.type_into(
        &[
            "explore",
            "--corpus",
            "c",
            "--terminal",
            "--filter",
            "score=5",
        ],
        "y",
    );
    assert!(
        fresh.err.contains(&session)
            && fresh.out.contains("eagles")
            && fresh.out.contains("nothing left to ask")
    );
    assert!(
        home.refusal(&["corpora", "delete-items", "c", "0,1"])
            .contains("did not have 1 of those ids")
    );
}

/// Fifty numbered rows, of which row 5 has a "yes".
fn fifty() -> (Labelled, Vec<String>) {
    let rows: Vec<_> = (0..50).map(|n| format!("word{n},{n}")).collect();
    let home = Home::new();
    home.json(&["ingest", &home.write("a.csv", file(&rows)), "--corpus", "c"]);
    let session = home.json(&[
        "import",
        &home.write("labels.csv", "id,verdict\n5,yes\n"),
        "--corpus",
        "c",
    ]);
    (
        Labelled {
            session: text(&session["session_id"]),
            home,
        },
        rows,
    )
}

fn file(rows: &[String]) -> String {
    format!("text,score\n{}\n", rows.join("\n"))
}

#[test]
fn a_row_that_cannot_be_read_keeps_its_item_and_its_label() {
    let (labelled, rows) = fifty();
    let mut broken = rows.clone();
    broken[5] += ",one too many";
    for rows in [broken, rows] {
        let output = labelled.ingest(&file(&rows), &["--replace"]);
        assert!(
            output.ok && output.err.contains("50 in all"),
            "{}",
            output.err
        );
        assert_eq!(labelled.labels(), ["5 word5 relevant"]);
    }
}

#[test]
fn a_label_outlasts_a_file_that_was_cut_short() {
    let (labelled, mut rows) = fifty();
    assert!(
        labelled
            .ingest(&file(&rows[..3]), &["--replace"])
            .err
            .contains("3 in all")
    );
    assert_eq!(
        labelled.labels(),
        ["5  relevant"],
        "it is exported with its id, though its item is gone"
    );
    rows.reverse();
    assert!(labelled.ingest(&file(&rows), &["--replace"]).ok);
    assert_eq!(labelled.labels(), ["44 word5 relevant"]);
    let results = labelled
        .home
        .json(&["sessions", "results", &labelled.session]);
    assert_eq!(results[0]["item"]["item_id"], "44");
}

#[test]
fn a_dry_run_tells_the_plan_and_changes_nothing() {
    let (labelled, mut rows) = fifty();
    rows.swap(0, 1);
    rows[2] = "word2,999".into();
    rows[5] = "rewritten,5".into();
    rows.push("one,cell,too many".into());
    let path = labelled.home.write("a.csv", file(&rows));
    let plan = |corpus: &str| -> Vec<_> {
        let plan = labelled.home.json(&[
            "ingest",
            &path,
            "--corpus",
            corpus,
            "--replace",
            "--dry-run",
        ])["plan"]
            .take();
        let describe = |entry: &serde_json::Value| {
            format!(
                "{} {} {}",
                text(&entry["action"]),
                entry["items"],
                entry["labelled"]
            )
        };
        plan.as_array().unwrap().iter().map(describe).collect()
    };
    let expected = [
        "KEEP 46 0",
        "ADD 1 0",
        "UPDATE 1 0",
        "RENAME 2 0",
        "REMOVE 1 1",
        "FAIL 1 0",
    ];
    assert_eq!(plan("c"), expected.map(|line| format!("ACTION_{line}")));
    assert_eq!(plan("new"), ["ACTION_ADD 50 0", "ACTION_FAIL 1 0"]);
    assert!(
        labelled
            .ingest(&file(&rows), &["--dry-run"])
            .err
            .contains("pass --replace")
    );
    assert_eq!(
        each(&labelled.home.json(&["corpora", "list"]), "/corpus_id"),
        ["c"]
    );
    assert_eq!(
        labelled
            .home
            .json(&["jobs", "list", "c"])
            .as_array()
            .unwrap()
            .len(),
        1
    );

    let job = labelled
        .home
        .json(&["ingest", &path, "--corpus", "c", "--replace"]);
    assert_eq!(
        ["ingested", "unchanged", "updated", "deleted", "failed"].map(|count| &job[count]),
        [1, 49, 3, 1, 1]
    );
}

#[test]
fn an_id_in_one_library_says_nothing_of_another() {
    let record = |id: u8, title: &str| format!("TY  - JOUR\nID  - {id}\nTI  - {title}\nER  - \n");
    let (first, second) = (record(1, "Mulch") + &record(2, "Noise"), record(1, "Salt"));
    let merged = first.clone() + &second;
    for (name, content, third_id) in [
        ("b.ris", &second, "b.ris#1"),
        ("a.ris", &second, "a.ris#1"),
        ("all.ris", &merged, "1~2"),
    ] {
        let home = Home::new();
        home.json(&["ingest", &home.write("a.ris", &first), "--corpus", "c"]);
        let session = home.json(&[
            "import",
            &home.write("l.csv", "id,verdict\n1,yes\n"),
            "--corpus",
            "c",
        ]);
        for added in [1, 0] {
            assert_eq!(
                home.json(&["ingest", &home.write(name, content), "--corpus", "c"])["ingested"],
                added
            );
        }
        assert_eq!(home.json(&["corpora", "show", "c"])["size"], 3);
        assert_eq!(
            home.json(&["corpora", "item", "c", third_id])["text"],
            "Salt"
        );
        assert_eq!(
            Labelled {
                home,
                session: text(&session["session_id"])
            }
            .labels(),
            ["1 Mulch relevant"]
        );
    }
}

#[test]
fn a_label_counts_again_when_a_deleted_item_is_streamed_back_and_a_filter_sees_new_metadata() {
    let home = Home::new();
    let server = home.serve(&[]);
    server.call(
        "CreateCorpus",
        json!({ "corpus_id": "c", "kind": "CORPUS_KIND_TEXTS" }),
    );
    let send = |id: &str, text: &str, tag: &str| {
        let item =
            json!({ "item_id": id, "content": { "text": text }, "metadata": { "tag": tag } });
        server.job("IngestItems", json!({ "corpus_id": "c", "items": [item] }))
    };
    for id in ["a", "b", "c"] {
        send(id, &format!("text {id}"), "old");
    }
    let session = server.session(json!({ "corpus_id": "c" }));
    server.tell(&session, "a", true);
    server.tell(&session, "b", true);
    server.job(
        "DeleteItems",
        json!({ "corpus_id": "c", "item_ids": ["a", "b"] }),
    );
    send("a", "text a", "old");
    send("b", "another item under a spent id", "old");
    assert_eq!(server.labelled(&session), ["a"]);

    let job = send("c", "text c", "new");
    assert_eq!([&job["ingested"], &job["updated"]], ["0", "1"]);
    let filtered =
        server.session(json!({ "corpus_id": "c", "filter": { "metadata": { "tag": "new" } } }));
    assert_eq!(server.next(&filtered, 5), ["c"]);
}

#[test]
fn of_two_equal_rows_the_labelled_one_outlasts_the_other() {
    let home = Home::new();
    let ingest = |rows: &str| {
        home.json(&[
            "ingest",
            &home.write("t.csv", rows),
            "--corpus",
            "t",
            "--replace",
        ])
    };
    ingest("x,y\n1,1\n2,2\n3,3\n1,1\n");
    let labels = home.write("labels.csv", "id,verdict\n3,yes\n");
    let session = text(&home.json(&["import", &labels, "--corpus", "t"])["session_id"]);
    ingest("x,y\n1,1\n2,2\n3,3\n");
    let label = home.json(&["export", &session, "--labels"]);
    assert_eq!(
        [&label["id"], &label["x"]],
        [&serde_json::json!("0"), &serde_json::json!(1)]
    );
}
