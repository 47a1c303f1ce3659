//! A file is edited after its rows have been labelled.

use crate::harness::*;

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
        assert!(unrelated.err.contains("would lose their labels"));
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
            .contains("would lose their labels")
    );
    assert!(ingest("sex,cm\nM,170\nM,160\nM,150\n").ok);
    assert_eq!(home.json(&["export", &session, "--labels"])["cm"], "150");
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
