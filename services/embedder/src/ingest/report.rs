//! A plan as a dry run shows it.

use super::gathering::Gathered;
use super::plan::{Action, Plan};
use super::sides::Held;
use exnav_proto::{Action as Shown, PlannedAction};
use std::collections::BTreeMap;

const EXAMPLES: usize = 5;

#[derive(Default)]
struct Report(BTreeMap<Shown, PlannedAction>);

impl Report {
    fn entry(&mut self, action: Shown) -> &mut PlannedAction {
        self.0.entry(action).or_insert_with(|| PlannedAction {
            action: action.into(),
            ..Default::default()
        })
    }

    fn count(&mut self, action: Shown, item: Option<&Held>, example: impl FnOnce() -> String) {
        let entry = self.entry(action);
        entry.items += 1;
        entry.labelled += u64::from(item.is_some_and(|item| item.is_labelled));
        if entry.examples.len() < EXAMPLES {
            entry.examples.push(example());
        }
    }
}

pub(super) fn report(gathered: &Gathered, plan: &Plan) -> Vec<PlannedAction> {
    let mut report = Report::default();
    let mut kept = gathered.settled.len();
    for (row, fate) in gathered.rows.iter().zip(&plan.fates) {
        let item = fate.item.map(|at| &gathered.held[at]);
        if let (true, Some(old)) = (fate.renames, item) {
            report.count(Shown::Rename, item, || format!("{} to {}", old.id, row.id));
        }
        let shown = match fate.action {
            Action::Keep => {
                kept += usize::from(!fate.renames);
                continue;
            }
            Action::Update => Shown::Update,
            Action::Change => Shown::Change,
            Action::Add => Shown::Add,
            Action::Return => Shown::Return,
            Action::Fail => Shown::Fail,
        };
        report.count(shown, item, || match &row.marks {
            Ok(_) => fate.id.as_ref().unwrap_or(&row.id).clone(),
            Err(failure) => format!("{} ({})", row.id, failure.reason)
                .trim_start()
                .into(),
        });
    }
    for item in plan.removals.iter().map(|&at| &gathered.held[at]) {
        report.count(Shown::Remove, Some(item), || item.id.clone());
    }
    if kept > 0 {
        report.entry(Shown::Keep).items = kept as u64;
    }
    report.0.into_values().collect()
}
