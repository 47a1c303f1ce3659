use crate::harness::*;
use serde_json::json;
use std::path::Path;

fn holds(path: &Path, needle: &[u8]) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), needle)),
        Err(_) => std::fs::read(path)
            .is_ok_and(|bytes| bytes.windows(needle.len()).any(|window| window == needle)),
    }
}

#[test]
fn a_corpus_changes_under_a_session_which_keeps_its_labels_and_bags() {
    let home = Home::with_tickets();
    let (server, wanted) = (home.serve(&[]), topic("damaged goods"));
    let session = server.session(json!({ "corpus_id": "tickets" }));
    server.tell(&session, &wanted[0], true);
    server.answer(&session, &wanted, 20);
    let bags = || server.call("ListBags", json!({ "session_id": session }))["bags"].take();
    let unwanted = bags()
        .as_array()
        .unwrap()
        .iter()
        .find(|bag| {
            each(&bag["examples"], "/itemId")
                .iter()
                .all(|id| !wanted.contains(id))
        })
        .unwrap()["bagId"]
        .clone();
    server.call(
        "PruneBags",
        json!({ "session_id": session, "bag_ids": [unwanted] }),
    );
    let labelled = server.labelled(&session);

    let item = |id: &str, text: &str| json!({ "item_id": id, "content": { "text": text }, "metadata": { "note": "Zanzibar" } });
    let items = [
        item("new", "The quokka bowl arrived cracked and in pieces."),
        item("T002", "Rewritten."),
        item("new", "Again."),
        item("blank", " "),
    ];
    let job = server.job(
        "IngestItems",
        json!({ "corpus_id": "tickets", "items": items }),
    );
    assert_eq!(
        [&job["state"], &job["ingested"], &job["failed"]],
        ["JOB_STATE_DONE", "2", "2"]
    );
    let reasons = each(
        &server.call("ListFailures", json!({ "job_id": job["jobId"] }))["failures"],
        "/reason",
    );
    assert!(reasons[0].contains("duplicate id") && reasons[1].contains("empty"));
    assert_eq!(server.labelled(&session), labelled);
    assert!(server.results(&session).contains(&"new".into()));
    assert!(
        bags()
            .as_array()
            .unwrap()
            .iter()
            .all(|bag| bag["pruned"] == (bag["bagId"] == unwanted))
    );

    let embedding = server.call(
        "Embed",
        json!({ "corpus_id": "tickets", "contents": [items[0]["content"]] }),
    )["embeddings"][0]
        .take();
    let term = |at: usize| {
        [
            (embedding["terms"][at].as_u64().unwrap() as u32).to_le_bytes(),
            (embedding["termWeights"][at].as_f64().unwrap() as f32).to_le_bytes(),
        ]
        .concat()
    };
    let labelling =
        json!({ "session_id": session, "labels": [label("T002", false)], "request_id": "once" });
    server.call("SubmitLabels", labelling.clone());
    let traces = [
        b"quokka".to_vec(),
        b"Zanzibar".to_vec(),
        [term(0), term(1)].concat(),
    ];
    assert!(traces.iter().all(|trace| holds(&home.path("data"), trace)));
    assert_eq!(
        server.job(
            "DeleteItems",
            json!({ "corpus_id": "tickets", "item_ids": ["new", "T002", "unknown"] })
        )["deleted"],
        "2"
    );
    assert!(!server.results(&session).contains(&"new".into()));
    server.call("SubmitLabels", labelling);
    // The job is done a moment before the old blobs are gone.
    let is_clean = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        traces.iter().all(|trace| !holds(&home.path("data"), trace))
    };
    assert!((0..100).any(is_clean));
    server.call("DeleteCorpus", json!({ "corpus_id": "tickets" }));
    assert!(!holds(&home.path("data"), b"subscription"));
}

#[test]
fn ingesting_again_embeds_only_what_changed() {
    let home = Home::new();
    let ingest = |content: &str, extra: &[&str]| {
        let job = home.json(
            &[
                &["ingest", &home.write("a.csv", content), "--corpus", "c"],
                extra,
            ]
            .concat(),
        );
        ["ingested", "unchanged", "deleted"].map(|count| job[count].as_u64().unwrap())
    };
    assert_eq!(ingest("id,text\n1,a\n2,b\n3,c\n", &[]), [3, 0, 0]);
    assert_eq!(ingest("id,text\n1,a\n2,changed\n4,d\n", &[]), [2, 1, 0]);
    let broken = home.write("a.csv", "id,text\n1,a\n2,one cell, too many\n");
    assert!(
        home.refusal(&["ingest", &broken, "--corpus", "c", "--replace"])
            .contains("none was deleted")
    );
    assert_eq!(ingest("id,text,Tag\n1,a,\n4,d,x\n", &[]), [0, 2, 0]);
    assert_eq!(
        home.json(&["corpora", "item", "c", "4"])["metadata"]["Tag"],
        "x"
    );
    assert_eq!(ingest("id,text,TAG \n4,,x\n4,d,x\n", &[]), [0, 1, 0]);
    assert_eq!(ingest("id,text\n1,a\n", &["--replace"]), [0, 1, 3]);
    std::os::unix::fs::symlink(
        home.write("target", r#"{"id": 1, "text": "a"}"#),
        home.path("link.jsonl"),
    )
    .unwrap();
    assert_eq!(
        home.json(&["ingest", "link.jsonl", "--corpus", "c"])["unchanged"],
        1
    );
    let numbered = home.write("b.txt", "zero\none\n");
    assert!(
        home.refusal(&["ingest", &numbered, "--corpus", "c"])
            .contains("no id column")
    );
    assert_eq!(home.json(&["corpora", "item", "c", "1"])["text"], "a");
    assert!(
        home.refusal(&[
            "ingest",
            &numbered,
            "--corpus",
            "c",
            "--model",
            "minilm-fp32"
        ])
        .contains("embedded with minilm")
    );
}

#[test]
fn a_killed_ingest_resumes_where_it_was() {
    let home = Home::new();
    let file = home.write(
        "a.txt",
        (0..3200).map(|n| format!("line {n}\n")).collect::<String>(),
    );
    let mut first = home
        .command(&["ingest", &file, "--corpus", "c", "--threads", "1"])
        .spawn()
        .unwrap();
    let done = || {
        serde_json::from_str(&home.type_into(&["jobs", "list", "c", "--json"], "").out)
            .unwrap_or(json!([]))[0]["ingested"]
            .as_u64()
    };
    while done().unwrap_or(0) == 0 {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    first.kill().and_then(|()| first.wait()).unwrap();
    let before = done().unwrap();
    let job = home.json(&["ingest", &file, "--corpus", "c"]);
    assert!(before < 3200);
    assert_eq!(
        (job["unchanged"].as_u64(), job["ingested"].as_u64()),
        (Some(before), Some(3200 - before))
    );
}

#[test]
fn images_are_ingested_searched_and_shown_and_a_bad_one_fails_alone() {
    let home = Home::new();
    home.write("photos/cut.jpg", b"\xff\xd8\xff\xe0");
    for n in 1..6 {
        let picture = image::RgbImage::from_fn(900, 600, |x, y| {
            image::Rgb([(x / n) as u8, (y * n) as u8, 50 * n as u8])
        });
        picture.save(home.path(&format!("photos/{n}.png"))).unwrap();
    }
    let job = home.json(&["ingest", "photos", "--corpus", "photos"]);
    assert_eq!([&job["ingested"], &job["failed"]], [5, 1]);
    let matches = home.json(&[
        "search",
        "--corpus",
        "photos",
        "--image",
        "photos/3.png",
        "--limit",
        "2",
    ]);
    assert!(matches[0]["item_id"] == "3.png" && matches[0]["score"].as_f64() > Some(0.999));
    assert_eq!(
        each(&matches, "/item_id"),
        each(
            &home.json(&[
                "search", "--corpus", "photos", "--item", "3.png", "--limit", "2"
            ]),
            "/item_id"
        )
    );
    let thumbnail = home.serve(&[]).call(
        "GetThumbnail",
        json!({ "corpus_id": "photos", "item_id": "3.png" }),
    );
    assert!(text(&thumbnail["jpeg"]).starts_with("/9j/"));
}

#[test]
fn a_damaged_or_missing_blob_is_named_and_never_served() {
    let home = Home::with_tickets();
    let folder = std::fs::read_dir(home.path("data/blobs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    for blob in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let sound = std::fs::read(&blob).unwrap();
        let mut damaged = std::fs::read(&blob).unwrap();
        damaged[sound.len() / 2] ^= 1;
        std::fs::write(&blob, damaged).unwrap();
        assert!(
            home.refusal(&["search", "--corpus", "tickets", "--item", "T001"])
                .contains("is damaged")
        );
        std::fs::remove_file(&blob).unwrap();
        assert!(
            home.refusal(&["search", "--corpus", "tickets", "--item", "T001"])
                .contains("is missing")
        );
        std::fs::write(&blob, sound).unwrap();
    }
    assert_eq!(
        home.json(&["search", "--corpus", "tickets", "--item", "T001"])[0]["item_id"],
        "T001"
    );
}

#[test]
fn a_job_whose_blobs_are_missing_fails_instead_of_waiting() {
    let home = Home::with_tickets();
    std::fs::remove_dir_all(home.path("data/blobs")).unwrap();
    assert!(
        home.refusal(&["corpora", "delete-items", "tickets", "T001"])
            .contains("is missing")
    );
}

#[test]
fn streamed_vectors_are_searched_and_one_of_another_length_fails_alone() {
    let home = Home::new();
    let server = home.serve(&[]);
    server.call(
        "CreateCorpus",
        json!({ "corpus_id": "c", "kind": "CORPUS_KIND_VECTORS" }),
    );
    let content = |values: &[f32]| json!({ "vector": { "values": values } });
    let item = |id: &str, values: &[f32]| json!({ "item_id": id, "content": content(values) });
    let items = [
        item("east", &[2.0, 0.0]),
        item("north", &[0.0, 1.0]),
        item("odd", &[1.0, 2.0, 3.0]),
    ];
    let job = server.job("IngestItems", json!({ "corpus_id": "c", "items": items }));
    assert_eq!([&job["ingested"], &job["failed"]], ["2", "1"]);
    let found = server.call(
        "SearchSimilar",
        json!({ "corpus_id": "c", "query": { "content": content(&[3.0, 4.0]) } }),
    );
    assert_eq!(each(&found["matches"], "/item/itemId"), ["north", "east"]);
    assert!((found["matches"][0]["score"].as_f64().unwrap() - 0.8).abs() < 1e-3);
}

#[test]
fn a_page_of_any_list_fits_in_what_clients_accept() {
    let home = Home::with_tickets();
    let server = home.serve(&[]);
    let first = server.session(
        json!({ "corpus_id": "tickets", "query_text": format!("a{}b", " ".repeat(65_000)) }),
    );
    (1..70).for_each(|_| drop(server.call("ForkSession", json!({ "session_id": first }))));
    let page = server.call("ListSessions", json!({}));
    let rest = server.call(
        "ListSessions",
        json!({ "page_token": page["nextPageToken"] }),
    );
    assert!(page.to_string().len() < 4 << 20);
    assert_eq!(
        [page, rest]
            .map(|page| each(&page["sessions"], "/sessionId").len())
            .iter()
            .sum::<usize>(),
        70
    );
}

#[test]
fn a_deleting_command_returns_only_once_the_content_and_any_half_written_blob_are_gone() {
    let home = Home::new();
    let mut ids = Vec::new();
    for part in 0..20 {
        let rows = format!(
            "id,vector,note\na{part},\"[1, {part}]\",Zanzibar\nb{part},\"[{part}, 1]\",kept\n"
        );
        home.json(&["ingest", &home.write("a.csv", rows), "--corpus", "c"]);
        ids.push(format!("a{part}"));
    }
    let folder = std::fs::read_dir(home.path("data/blobs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    std::fs::write(folder.join("shard-1#1"), "Zanzibar").unwrap();
    std::fs::File::open(folder.join("shard-1#1"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    home.json(
        &["corpora", "delete-items", "c"]
            .into_iter()
            .chain(ids.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    );
    assert!(!holds(&home.path("data"), b"Zanzibar"));
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 20 + 1);
}
