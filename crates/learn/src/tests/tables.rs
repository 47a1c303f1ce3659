//! The learners for tables.

use crate::simulation::{Interest, Run, User};
use crate::*;
use exnav_index::Builder;
use exnav_index::table::TableReader;
use exnav_index::*;
use rand::RngExt;
use std::sync::{Arc, LazyLock};

const NAMES: [&str; 5] = ["x", "y", "noise", "more noise", "colour"];
type Test = fn(&[f64]) -> bool;

/// Four uniform columns, and a category whose levels come in the order red, green, blue.
static POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| {
    let mut reader = TableReader::new(NAMES.map(String::from).into());
    let mut random = random(3, 0);
    for row in 0..20_000 {
        let numbers = [(); 4].map(|()| format!("{:.4}", random.random::<f64>()));
        reader.push(|name| {
            numbers
                .get(NAMES.iter().position(|own| *own == name).unwrap())
                .map_or(["red", "green", "blue"][row % 3], String::as_str)
        });
    }
    Pool::whole(
        Builder::of_table(reader.finish(), &(0..20_000).collect::<Vec<_>>())
            .into_index()
            .into(),
    )
    .into()
});

const X: Test = |row| (0.3..0.4).contains(&row[0]);
const Y: Test = |row| (0.6..0.7).contains(&row[1]);
const BOX: Test = |row| X(row) && Y(row);

fn passing(test: Test) -> Vec<bool> {
    (0..20_000)
        .map(|row| test(&[0, 1, 2, 3, 4].map(|field| POOL.index.table.value(field, row))))
        .collect()
}

fn play(settings: Settings, slip_rate: f64, wanted: Test, groups: &[Test], labels: usize) -> Run {
    let relevant = (0..)
        .zip(passing(wanted))
        .filter_map(|(row, passes)| passes.then_some(row))
        .collect();
    let interest = Interest {
        relevant,
        groups: Arc::new(groups.iter().copied().map(passing).collect()),
    };
    let mut run = Run::start(
        POOL.clone(),
        settings,
        User {
            slip_rate,
            ..Default::default()
        },
        &interest,
    );
    run.advance(labels);
    run
}

fn settings(learner: Learner, columns: &[&str], groups: &[&str]) -> Settings {
    let columns = columns.iter().map(|&name| name.into()).collect();
    let factorization = Factorization {
        columns,
        groups: groups.iter().map(|&name| vec![name.into()]).collect(),
        ways: Vec::new(),
    };
    Settings {
        learner,
        factorization,
        ..Default::default()
    }
}

#[test]
fn both_learners_find_a_box_and_groups_save_labels() {
    assert!(
        play(
            settings(Learner::Rules, &["x", "y"], &[]),
            0.0,
            BOX,
            &[],
            30
        )
        .quality()
        .f1 > 0.93
    );
    assert!(
        play(
            settings(Learner::Rules, &[], &["x", "y"]),
            0.0,
            BOX,
            &[X, Y],
            18
        )
        .quality()
        .f1 > 0.93
    );
    assert!(
        play(
            settings(Learner::VersionSpace, &["x", "y"], &[]),
            0.0,
            BOX,
            &[],
            50
        )
        .quality()
        .f1 > 0.8
    );
    assert!(
        play(
            settings(Learner::VersionSpace, &[], &["x", "y"]),
            0.0,
            BOX,
            &[X, Y],
            30
        )
        .quality()
        .f1 > 0.85
    );
}

#[test]
fn the_columns_that_matter_are_learned_and_told_as_sql() {
    let run = play(
        settings(Learner::Rules, &[], &[]),
        0.0,
        |row| X(row) && row[4] == 1.0,
        &[],
        60,
    );
    let description = run.session.describe();
    assert_eq!(
        description.where_clause,
        r#""colour" = 'green' AND "x" >= 0.3 AND "x" <= 0.4"#
    );
    assert_eq!(description.factors, [["x"], ["colour"]]);
    assert!(description.agreement > 0.98);
}

#[test]
fn slopes_discs_and_unions_are_learned() {
    let shapes: [Test; 3] = [
        |r| r[0] - r[1] > 0.7,
        |r| (r[0] - 0.5).hypot(r[1] - 0.5) < 0.08,
        |r| r[0] < 0.15 && r[1] < 0.2 || r[0] > 0.8 && r[1] > 0.8,
    ];
    for (at, shape) in shapes.into_iter().enumerate() {
        let quality = play(
            settings(Learner::Rules, &["x", "y"], &[]),
            0.0,
            shape,
            &[],
            150,
        )
        .quality();
        assert!(quality.f1 > 0.95, "shape {at}: {quality:?}");
    }
}

#[test]
fn groups_may_combine_by_any_boolean_function() {
    let mut settings = settings(Learner::Rules, &[], &["x", "y", "colour"]);
    settings.factorization.ways = vec![
        Way {
            passing: 0b011,
            failing: 0,
        },
        Way {
            passing: 0b001,
            failing: 0b100,
        },
    ];
    let run = play(
        settings,
        0.0,
        |row| X(row) && (Y(row) || row[4] == 2.0),
        &[X, Y, |row| row[4] != 2.0],
        60,
    );
    assert!(run.quality().f1 > 0.97, "{:?}", run.quality());
    assert!(run.session.describe().agreement > 0.95);
}

#[test]
fn contradictions_do_not_empty_either_learner() {
    // Where the slips fall decides much of one session, so this is a mean.
    let f1 = |seed| {
        let settings = Settings {
            seed,
            ..settings(Learner::Rules, &["x", "y"], &[])
        };
        play(settings, 0.08, BOX, &[], 80).quality().f1
    };
    assert!((0..12).map(f1).sum::<f64>() / 12.0 > 0.85);
    // A third of the rows share each colour, so these answers contradict each other outright.
    let mut session = Exploration::new(
        POOL.clone(),
        settings(Learner::VersionSpace, &["colour"], &[]),
    );
    session.apply(&Event::Labels(
        (0..24)
            .map(|key| Label::new(key, Verdict::of(key % 3 == 0 || key == 1)))
            .collect(),
    ));
    assert!(session.probabilities(&[POOL.index.row(300).unwrap()])[0] > 0.5);
    assert_eq!(session.questions(3, &[]).len(), 3);
}
