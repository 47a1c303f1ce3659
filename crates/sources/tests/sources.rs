//! The readers, on files as people save them.

use exnav_index::random;
use exnav_item::{Content, Entry, Kind, RawItem};
use exnav_sources::{self as sources, Options};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::io::Write;

fn read_path(path: &std::path::Path, options: &Options) -> Result<(Kind, Vec<Entry>), String> {
    let source =
        sources::open(path.to_str().unwrap(), options).map_err(|error| error.to_string())?;
    let kind = source.kind;
    let count = source.count;
    let mut entries = Vec::new();
    source
        .read(&mut |entry| {
            entries.push(entry);
            Ok(())
        })
        .map_err(|error| error.to_string())?;
    assert_eq!(entries.len(), count);
    Ok((kind, entries))
}

fn read_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    options: &Options,
) -> Result<(Kind, Vec<Entry>), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_path(&folder.path().join(name), options)
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<(Kind, Vec<Entry>), String> {
    read_with(name, bytes, &Options::default())
}

/// Each entry as `id|text|metadata`, or as `!reason`.
fn brief(entries: Vec<Entry>) -> Vec<String> {
    let item = |item: RawItem| {
        let text = if let Content::Text(text) = item.content {
            text
        } else {
            String::new()
        };
        format!(
            "{}|{text}|{}",
            item.id,
            item.metadata.into_values().collect::<Vec<_>>().join(",")
        )
    };
    entries
        .into_iter()
        .map(|entry| entry.map_or_else(|failure| format!("!{}", failure.reason), item))
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn any_way_of_saving_a_csv_file_gives_the_same_items() {
    for seed in 0..300 {
        let mut random = random(seed, 0);
        let words = [
            "plain",
            "naïve",
            "東京",
            "a,b",
            "semi;colon",
            "tab\tbed",
            "say \"hi\"",
            "two\nlines",
            "=1+1",
            "it's",
            "a|b",
            "title",
        ];
        let rows: Vec<_> = (0..random.random_range(1..60))
            .map(|n| {
                let text: Vec<_> = (0..random.random_range(1..7))
                    .map(|_| *words.choose(&mut random).unwrap())
                    .collect();
                [
                    format!("{n:03}"),
                    text.join(" "),
                    ["x", "", "1,5"].choose(&mut random).unwrap().to_string(),
                ]
            })
            .collect();
        let delimiter = *b",;\t|".choose(&mut random).unwrap();
        let ending = *["\n", "\r\n", "\r"].choose(&mut random).unwrap();
        let quoting = *[csv::QuoteStyle::Always, csv::QuoteStyle::Necessary]
            .choose(&mut random)
            .unwrap();
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .quote_style(quoting)
            .flexible(true)
            .from_writer(Vec::new());
        let titles: [&[&str]; 4] = [
            &[""; 3],
            &["Export of 2 May"],
            &["Tickets", "", ""],
            &["Exported", "today"],
        ];
        writer
            .write_record(*titles.choose(&mut random).unwrap())
            .unwrap();
        writer
            .write_record(
                [["id", "text", "tag"], [" ID ", "Text ", "tag"]]
                    .choose(&mut random)
                    .unwrap(),
            )
            .unwrap();
        for row in &rows {
            writer.write_record(row).unwrap();
            random
                .random_bool(0.1)
                .then(|| writer.write_record([""; 3]).unwrap());
        }
        let text = String::from_utf8(writer.into_inner().unwrap())
            .unwrap()
            .replace('\n', ending);
        let bytes = match random.random_range(0..3) {
            0 => text.trim_end_matches(ending).into(),
            1 => format!("\u{feff}{text}").into_bytes(),
            _ => format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        };
        let found = if random.random() {
            read("Items.CSV", bytes)
        } else {
            read("items.tsv.gz", gzip(&bytes))
        };
        assert_eq!(
            found.map(|found| brief(found.1)),
            Ok(rows.iter().map(|row| row.join("|")).collect()),
            "seed {seed}"
        );
    }
}

#[test]
fn damaged_files_give_errors_or_failures_and_never_panic() {
    let npy = [
        &b"\x93NUMPY\x01\0\x46\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }          \n"[..],
        &[63; 16],
    ]
    .concat();
    let samples = [
        ("a.csv", &b"id,text\n1,\"a, b\"\n2,c\n"[..]),
        ("a.jsonl", b"{\"text\": \"a\"}\n[1, 2]\n"),
        ("a.ris", b"TY  - X\nTI  - a\nER  - \n"),
        ("a.edges", b"a b 1\nb c\n"),
        ("a.npy", &npy),
    ];
    for seed in 0..600 {
        let mut random = random(seed, 1);
        let (name, sample) = samples.choose(&mut random).unwrap();
        let mut bytes = sample.to_vec();
        assert!(read(name, &bytes).is_ok());
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..bytes.len());
            bytes[at] = *b"\0\"\n,[{9 \xff-".choose(&mut random).unwrap();
        }
        bytes.truncate(random.random_range(0..2 * bytes.len()));
        assert_ne!(
            read(name, bytes).err().as_deref(),
            Some("the file is damaged"),
            "seed {seed}"
        );
    }
}

#[test]
fn each_format_gives_its_items() {
    let cases = [
        (
            "a.jsonl",
            "{\"ID\": 7, \"text\": \"a\", \"n\": null}\n\nnot json\n",
            &["7|a|", "!line 3: invalid JSON at column 2"][..],
        ),
        (
            "a.json",
            r#"{"count": 1, "data": [{"abstract": "b", "title": "a", "tags": ["x"]}]}"#,
            &["0|a\n\nb|[\"x\"]"],
        ),
        ("a.json", r#"["a", "b"]"#, &["0|a|", "1|b|"]),
        (
            "a.jsonl",
            r#"{"text": "a \"NaN\"", "n": NaN, "m": -Infinity}"#,
            &["0|a \"NaN\"|"],
        ),
        (
            "a.json",
            r#"[{"text": "Infinity", "n": NaN}, {"text": "b", "n": 1}]"#,
            &["0|Infinity|", "1|b|1"],
        ),
        (
            "a.txt",
            "First, a line\r\n\r\nThe title, text and more.\r\n",
            &["0|First, a line|", "1|The title, text and more.|"],
        ),
        (
            "a.csv",
            "name,tags\nBob,photo;text;video\nAl,x\nCy,y\n",
            &["0||Bob,photo;text;video", "1||Al,x", "2||Cy,y"],
        ),
        (
            "a.csv",
            "Summary\nregion,sales\nNorth,1\nSouth,2\n",
            &["0||North,1", "1||South,2"],
        ),
        (
            "a.jsonl",
            r#"{"text": "a", "days": [20240101, 20240103]}"#,
            &["0|a|[20240101,20240103]"],
        ),
        (
            "a.edges",
            "\"Doe, J\",Room #1\nx,,3\n",
            &[
                "!line 2: an edge needs two nodes",
                "Doe, J||1,Room #1",
                "Room #1||1,Doe, J",
            ],
        ),
        (
            "a.csv",
            "who,n\nAl,#DIV/0!\nBo,2\nTotal,2\n",
            &[
                "0||Al",
                "1||2,Bo",
                "!line 4: the last row holds totals, so it is left out",
            ],
        ),
        ("a.txt", "id\ttext\n5\ta\n", &["5|a|"]),
        (
            "a.csv",
            "Title,Abstract Note,Title Case\nA,what the paper found,x\n",
            &["0|A\n\nwhat the paper found|x"],
        ),
        (
            "a.csv",
            "text\nOne, with a comma\n\"Two\"\n",
            &["0|One, with a comma|", "1|Two|"],
        ),
        (
            "a.csv",
            "id,text\n1,a, b\n,c\n3,\n",
            &[
                "!line 2: it has 3 cells and the header has 2; is a separator unquoted?",
                "!line 3: the id is empty",
                "!line 4: the text is empty",
            ],
        ),
        (
            "a.csv",
            "who,review\nAda,this was a fine film\nBo,not my kind of thing\n",
            &["0|this was a fine film|Ada", "1|not my kind of thing|Bo"],
        ),
        (
            "a.ris",
            "TY  - JOUR\nTI  - A\nAU  - X\nAU  - Y\nAB  - b\n  c\nER  -\n\nTY  - BOOK\nT1  - D\nER  - \n",
            &["0|A\n\nb c|X; Y,JOUR", "1|D|BOOK"],
        ),
        (
            "a.txt",
            "# a comment\n1 2\n2\t3 \n",
            &["1||1,2", "2||2,1, 3", "3||1,2"],
        ),
        (
            "a.csv",
            "Source,Target,Weight\nNew York,Oslo,2\nOslo,Rome,x\n",
            &[
                "!line 3: the weight \"x\" is not a number of zero or more",
                "New York||1,Oslo",
                "Oslo||1,New York",
            ],
        ),
        (
            "a.csv",
            "us,de,n\n3/15/2024 2:05 PM,01.02.2024,1\n1/2/2024,NA,2\n",
            &["0||2024-02-01,1,2024-03-15 14:05:00", "1||2,2024-01-02"],
        ),
        (
            "a.csv",
            "a,b,c\n31 Jan 2024,1/2/2024,1.2.3\n1 March 2024,3/4/2024,1.2.4\n",
            &[
                "0||2024-01-31,1/2/2024,1.2.3",
                "1||2024-03-01,3/4/2024,1.2.4",
            ],
        ),
        (
            "a.csv",
            "a;b;zip\n1.234,5;2,5;01234\n7;NA;99999\n",
            &["0||1234.5,2.5,01234", "1||7,99999"],
        ),
        (
            "a.csv",
            "a,b\n\"$1,200\",0.5\n(3),12%\n",
            &["0||1200,0.5", "1||-3,12"],
        ),
    ];
    for (name, content, expected) in cases {
        assert_eq!(
            read(name, content).map(|found| brief(found.1)),
            Ok(expected.iter().map(|&line| line.into()).collect()),
            "{content}"
        );
    }
}

#[test]
fn the_first_matching_kind_wins_unless_one_is_given() {
    let kind = |content: &str, kind| {
        read_with(
            "a.csv",
            content,
            &Options {
                kind,
                ..Default::default()
            },
        )
        .unwrap()
        .0
    };
    let all = "embedding,source,target,text,n\n\"[1, 2]\",a,b,words,1\n";
    assert_eq!(kind(all, None), Kind::Vectors);
    assert_eq!(kind("source,target,text\na,b,words\n", None), Kind::Graph);
    assert_eq!(kind("source,text\na,words\n", None), Kind::Texts);
    assert_eq!(
        kind(
            "drive,n\nfour wheel drive system,1\nfour wheel drive system,2\n",
            None
        ),
        Kind::Table
    );
    [Kind::Graph, Kind::Texts, Kind::Table]
        .into_iter()
        .for_each(|given| assert_eq!(kind(all, Some(given)), given));
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_by_name() {
    let stray = format!("n\n{}oops\n", "1\n".repeat(30));
    let cases = [
        (
            "a.csv",
            &b"id,text\n1,ok\n2,caf\xe9\n"[..],
            "line 3 is not valid UTF-8",
        ),
        (
            "a.csv",
            b"id,text\n1,\"open\n2,b\n",
            "line 2: a quote opens",
        ),
        (
            "a.csv",
            b"id,text\n1,\"open\n2,b\n3,\"c\"\n",
            "line 2: a quote opens",
        ),
        ("a.csv", b"i\0d\0,\0t\0", "UTF-16"),
        ("a.csv", b"text,Text\na,b\n", "two columns"),
        (
            "a.csv",
            b"a;b\n1,234;5\n",
            "column \"a\": \"1,234\" on line 2 could have",
        ),
        ("a.csv", b"a;b\n1,5;5\n2.5;6\n", "mixes two notations"),
        ("a.csv", stray.as_bytes(), "\"oops\" on line 32"),
        ("a.csv", b"0.5,1.5\n2.5,3.5\n", "add a header"),
        (
            "a.csv",
            b"where is my new card\nit has still not come\n",
            "reads like a text",
        ),
        ("a.csv", b"id,text\n", "no items"),
        (
            "a.tsv",
            b"id\ttext\n1\t\"Great\n2\ta 27\" screen\n",
            "line 2: a quote opens",
        ),
        (
            "a.csv",
            b"name,city,\nAl,Oslo,1\nBo,Rome,2\n",
            "line 1 has fewer names",
        ),
        (
            "a.json",
            br#"{"id": [1, 2], "text": ["a", "b"]}"#,
            "list of records",
        ),
        ("a.pdf", b"%PDF", ".pdf files are not supported"),
    ];
    for (name, content, cause) in cases {
        let error = read(name, content)
            .err()
            .unwrap_or_else(|| panic!("{cause}"));
        assert!(error.contains(cause), "{error}");
    }
    let options = Options {
        encoding: Some(encoding_rs::WINDOWS_1252),
        ..Default::default()
    };
    assert_eq!(
        brief(read_with("a.csv", b"text\ncaf\xe9\n", &options).unwrap().1),
        ["0|café|"]
    );
}

#[test]
fn folders_and_archives_pass_over_stray_files() {
    let files = [
        ("b/Two.PNG", "2"),
        ("one.jpg", "1"),
        (".DS_Store", ""),
        ("__MACOSX/._one.jpg", ""),
        ("notes.txt", "x"),
        ("phone.heic", "x"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), content).unwrap();
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    for found in [
        read_path(folder.path(), &Options::default()),
        read("a.zip", archive.finish().unwrap().into_inner()),
    ] {
        let (kind, entries) = found.map(|(kind, entries)| (kind, brief(entries))).unwrap();
        assert_eq!(
            (kind, &entries[..2]),
            (
                Kind::Images,
                &["b/Two.PNG||".into(), "one.jpg||".into()][..]
            )
        );
        assert!(entries.len() == 3 && entries[2].contains("HEIC format is not supported"));
    }
    assert_eq!(
        brief(
            read_path(
                folder.path(),
                &Options {
                    kind: Some(Kind::Texts),
                    ..Default::default()
                }
            )
            .unwrap()
            .1
        ),
        ["notes.txt|x|"]
    );
}

#[test]
fn a_graphs_communities_lie_apart() {
    let mut random = random(0, 0);
    let edges = (0..6000).map(|_| {
        let from = random.random_range(0..1000);
        format!(
            "{from} {}\n",
            if random.random_bool(0.9) {
                from / 100 * 100 + random.random_range(0..100)
            } else {
                random.random_range(0..1000)
            }
        )
    });
    let nodes: Vec<_> = read("a.edges", edges.collect::<String>())
        .unwrap()
        .1
        .into_iter()
        .flatten()
        .collect();
    let vector = |node: &RawItem| {
        bytemuck::pod_collect_to_vec::<u8, half::f16>(node.content.bytes())
            .into_iter()
            .map(f32::from)
            .collect::<Vec<_>>()
    };
    let vectors: Vec<_> = nodes.iter().map(vector).collect();
    let community = |at: usize| nodes[at].id.parse::<usize>().unwrap() / 100;
    let cosine = |a: usize, b: usize| exnav_index::simd::dot(&vectors[a], &vectors[b]);
    let nearest = |a: usize| {
        (0..nodes.len())
            .filter(|&b| b != a)
            .max_by(|&b, &c| cosine(a, b).total_cmp(&cosine(a, c)))
            .unwrap()
    };
    assert!(
        (0..200)
            .filter(|&at| community(nearest(at)) == community(at))
            .count()
            > 190
    );
}
