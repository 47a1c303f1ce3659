//! One session's state: a pure function of the index, its settings and its events.

use crate::answers::Answers;
use crate::ask::{self, Coverage, Question, Strategy};
use crate::assess::{AuditPlan, History};
use crate::bags::{BagSummary, Bags, Split};
use crate::label::{Label, Standing, Verdict};
use crate::model::{self, Learner, Model, Targets};
use crate::results::{self, Ranked};
use crate::tabular::{self, Description, Factorization};
use crate::{Error, Outsider, Pool};
use exnav_index::{Key, Row};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub strategy: Strategy,
    pub learner: Learner,
    pub seed: u64,
    /// Where to look first. It may be wrong.
    pub hint: Option<Outsider>,
    /// Things from outside the corpus that are relevant.
    pub examples: Vec<Outsider>,
    pub factorization: Factorization,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Labels(Vec<Label>),
    /// Takes back an author's latest label on an item.
    Undo {
        key: Key,
        author: String,
    },
    Split(Split),
    Prune(Vec<String>),
    Restore(Vec<String>),
    Audit(AuditPlan),
}

pub struct Exploration {
    pub(crate) pool: Arc<Pool>,
    pub(crate) settings: Settings,
    pub(crate) answers: Answers,
    pub(crate) model: Box<dyn Model>,
    pub(crate) coverage: Coverage,
    pub(crate) bags: Bags,
    /// The item whose answer has just been undone, which is the next question.
    pub(crate) reopened: Option<Row>,
    /// Bags that a "yes" brought back, which undoing it prunes again.
    restored_by: Vec<(Row, String)>,
    pub(crate) history: History,
    pub(crate) audit: Option<AuditPlan>,
    results: OnceLock<Vec<Ranked>>,
}

impl Exploration {
    pub fn new(pool: Arc<Pool>, settings: Settings) -> Self {
        Self {
            model: model::new(pool.clone(), &settings),
            coverage: Coverage::new(&pool),
            bags: Bags::new(&pool),
            answers: Answers::default(),
            reopened: None,
            restored_by: Vec::new(),
            history: History::default(),
            audit: None,
            results: OnceLock::new(),
            pool,
            settings,
        }
    }

    pub fn apply(&mut self, event: &Event) {
        self.results.take();
        match event {
            Event::Labels(labels) => labels.iter().for_each(|label| self.label(label)),
            Event::Undo { key, author } => self.undo(*key, author),
            Event::Split(split) => self.bags.divide(&self.pool, split),
            Event::Prune(ids) => ids.iter().for_each(|id| self.bags.set_pruned(id, true)),
            Event::Restore(ids) => {
                ids.iter().for_each(|id| self.bags.set_pruned(id, false));
                self.restored_by.retain(|(_, bag)| !ids.contains(bag));
            }
            Event::Audit(plan) => self.audit = Some(plan.clone()),
        }
        if self.history.is_due(self.answers.history.len()) {
            self.history
                .record(self.answers.history.len(), self.snapshot());
        }
    }

    fn label(&mut self, label: &Label) {
        let row = self.pool.index.row(label.key);
        self.answers.push(label.clone(), row);
        self.reopened = None;
        let Some(row) = row else { return };
        if self.answers.times_answered(row) == 1 {
            self.coverage.cover(&self.pool, row, 1);
        }
        if let (Verdict::Relevant, Some(bag)) =
            (label.verdict, self.pruned_bag(row).map(String::from))
        {
            self.bags.set_pruned(&bag, false);
            self.restored_by.push((row, bag));
        }
        self.model.observe(row, &self.answers);
    }

    fn undo(&mut self, key: Key, author: &str) {
        let position = self
            .answers
            .history
            .iter()
            .rposition(|(label, _)| label.key == key && label.author == author);
        let Some(row) = position.and_then(|position| self.answers.remove(position)) else {
            return;
        };
        if self.answers.times_answered(row) == 0 {
            self.coverage.cover(&self.pool, row, -1);
            self.reopened = Some(row);
        }
        for (_, bag) in self.restored_by.extract_if(.., |(cause, _)| *cause == row) {
            self.bags.set_pruned(&bag, true);
        }
        self.model.observe(row, &self.answers);
    }

    pub fn pool(&self) -> &Arc<Pool> {
        &self.pool
    }

    /// Up to `count` varied questions, none of them in `taken`. Fewer come only when the items run out.
    pub fn questions(&self, count: usize, taken: &[Row]) -> Vec<Question> {
        ask::questions(self, count, taken)
    }

    /// The items believed relevant, likeliest first. Answers override the model.
    pub fn results(&self) -> &[Ranked] {
        self.results
            .get_or_init(|| results::ranked(self, results::likely_rows(self)))
    }

    /// The same from a scan of every item: the reference that [`Self::results`] is measured against.
    pub fn exhaustive_results(&self) -> Vec<Ranked> {
        results::ranked(
            self,
            results::positive(self, &self.pool.rows().collect::<Vec<_>>()),
        )
    }

    /// The model's own view, whatever the answers on these rows.
    pub fn probabilities(&self, rows: &[Row]) -> Vec<f32> {
        self.model.probabilities(Targets::Rows(rows))
    }

    pub fn classify(&self, outsiders: &[Outsider]) -> Vec<f32> {
        self.model.probabilities(Targets::Outsiders(outsiders))
    }

    /// The results of a session on a table, as SQL.
    pub fn describe(&self) -> Description {
        tabular::describe(self)
    }

    pub fn standing(&self, row: Row) -> Option<Standing<'_>> {
        let key = self.pool.index.key(row);
        Some(Standing {
            key,
            label: self.answers.label(row)?,
        })
    }

    pub fn verdict(&self, row: Row) -> Option<Verdict> {
        self.answers.verdict(row)
    }

    /// The labels in force with their rows, oldest first.
    pub fn labels(&self) -> Vec<(Row, &Label)> {
        let mut standing: Vec<_> = self.answers.standing().collect();
        standing.sort_unstable_by_key(|(_, position, _)| *position);
        standing
            .into_iter()
            .map(|(row, _, label)| (row, label))
            .collect()
    }

    /// The latest label by `author` on an item that still exists.
    pub fn latest_label(&self, author: &str) -> Option<&Label> {
        let mut latest_first = self.answers.history.iter().rev();
        latest_first
            .find(|(label, row)| row.is_some() && label.author == author)
            .map(|(label, _)| label)
    }

    /// How to divide a bag, or the corpus if `parent` is empty. Apply it as [`Event::Split`].
    pub fn plan_split(&self, parent: &str, count: usize) -> Result<Split, Error> {
        self.bags.plan(&self.pool, parent, count)
    }

    pub fn check_bag(&self, id: &str) -> Result<(), Error> {
        self.bags.check(id)
    }

    pub fn bags(&self, examples: usize) -> Vec<BagSummary> {
        self.bags.summaries(&self.pool, examples)
    }

    pub(crate) fn is_pruned(&self, row: Row) -> bool {
        self.bags.is_pruned(self.pool.index.cell_of(row))
    }

    pub fn pruned_bag(&self, row: Row) -> Option<&str> {
        self.is_pruned(row)
            .then(|| self.bags.id_of(self.pool.index.cell_of(row)))
            .flatten()
    }

    /// Roughly the memory held, apart from a pool that is shared.
    pub fn bytes(&self) -> usize {
        let results = self
            .results
            .get()
            .map_or_default(|results| size_of_val(&results[..]));
        self.model.bytes()
            + self.pool.own_bytes()
            + results
            + 150 * self.answers.history.len()
            + 8 * self.pool.sample.len()
    }
}
