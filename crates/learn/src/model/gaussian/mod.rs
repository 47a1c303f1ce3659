//! The default learner: Gaussian-process classifiers over several kernels, weighted by their evidence.

mod active;
mod average;
mod ensemble;
mod ep;
mod kernels;
mod prediction;

use super::belief::Belief;
use super::contract::{LookAhead, Model, Recipe, TopicSense};
use super::probit::Observation;
use crate::answers::Answers;
use crate::space::{Pool, Targets};
use active::Active;
use average::Average;
use ensemble::Ensemble;
use exnav_index::Row;
use kernels::Kernel;
use prediction::Predictor;
use std::sync::{Arc, OnceLock};

pub(super) struct GaussianProcess {
    pool: Arc<Pool>,
    /// The chance that an answer is a slip.
    slip: f64,
    ensemble: Ensemble,
    /// Worked out once after each change.
    average: OnceLock<Average>,
}

impl GaussianProcess {
    pub fn new(
        Recipe {
            pool,
            leads,
            is_reading,
            ..
        }: Recipe,
    ) -> Self {
        let tuning = &pool.tuning;
        let slip = if is_reading {
            tuning.fit.reading_slip
        } else {
            tuning.fit.slip
        };
        let mut ensemble = Ensemble::new(Kernel::all(
            &tuning.kernels,
            pool.index.has_terms(),
            is_reading,
        ));
        let hint = leads.hint.map(|hint| (hint, tuning.fit.hint_slip));
        for (lead, slip) in hint
            .into_iter()
            .chain(leads.examples.iter().map(|example| (example, slip)))
        {
            ensemble.push(
                &pool,
                Active::new(None, pool.place(lead)),
                Observation {
                    relevant: true,
                    slip,
                },
            );
        }
        Self {
            pool,
            slip,
            ensemble,
            average: OnceLock::new(),
        }
    }

    fn predictor(&self) -> Predictor<'_> {
        Predictor {
            pool: &self.pool,
            ensemble: &self.ensemble,
            average: self
                .average
                .get_or_init(|| Average::of(&self.ensemble, &self.pool.tuning.fit)),
        }
    }

    fn observation(&self, row: Row, answers: &Answers) -> Option<Observation> {
        let is_second_look = answers.times_answered(row) > 1;
        let share = if is_second_look {
            self.pool.tuning.fit.second_look_slip_share
        } else {
            1.0
        };
        Some(Observation {
            relevant: answers.relevant(row)?,
            slip: self.slip * share,
        })
    }
}

impl Model for GaussianProcess {
    fn observe(&mut self, row: Row, answers: &Answers) {
        let tuning = &self.pool.tuning.fit;
        self.average.take();
        if let Some(at) = self.ensemble.position(row) {
            self.ensemble.remove(at);
        }
        if let Some(observation) = self.observation(row, answers) {
            self.ensemble.push(
                &self.pool,
                Active::new(Some(row), self.pool.point(row)),
                observation,
            );
        }
        if self.ensemble.active.len() > tuning.active_answers {
            self.ensemble.make_room(tuning);
        }
        self.ensemble.settle(tuning);
    }

    fn scores(&self, targets: Targets) -> Vec<f32> {
        self.predictor().means(&targets.points(&self.pool))
    }

    fn probabilities(&self, targets: Targets) -> Vec<f32> {
        let predictor = self.predictor();
        predictor.probabilities(&predictor.compare(&targets.points(&self.pool)))
    }

    fn bytes(&self) -> usize {
        self.ensemble.bytes()
    }

    /// The variances cost most, so only the likely rows get one.
    fn likely(&self, rows: &[Row]) -> Vec<(Row, f32)> {
        let predictor = self.predictor();
        let comparison = predictor.compare(&self.pool.points_of(rows));
        let likely: Vec<_> = (0..rows.len())
            .filter(|&at| comparison.means[at] > 0.0)
            .collect();
        let probabilities = predictor.probabilities(&comparison.select(&likely));
        likely
            .into_iter()
            .map(|at| rows[at])
            .zip(probabilities)
            .collect()
    }

    fn sample_scores(&self, _: &Pool) -> Vec<f32> {
        self.predictor().sample_means()
    }

    fn doubts(&self) -> Vec<(Row, f32)> {
        let posterior = &self.predictor().leader().posterior;
        let doubt = |(at, active): (usize, &Active)| {
            let support = posterior.support(at, self.pool.tuning.fit.suspicion_of_no);
            let slipped = self.slip * (1.0 - support);
            Some((active.row?, (slipped / (slipped + support)) as f32))
        };
        self.ensemble
            .active
            .iter()
            .enumerate()
            .filter_map(doubt)
            .collect()
    }

    fn learns_from_yes_alone(&self) -> bool {
        true
    }

    fn look_ahead(&self) -> Option<&dyn LookAhead> {
        Some(self)
    }

    fn topic_sense(&self) -> Option<&dyn TopicSense> {
        Some(self)
    }
}

impl LookAhead for GaussianProcess {
    fn belief(&self, rows: &[Row], askable: usize) -> Belief {
        self.predictor().belief(&self.pool.points_of(rows), askable)
    }
}

impl TopicSense for GaussianProcess {
    fn topicality(&self) -> f32 {
        self.predictor().average.topicality
    }

    fn resemblance(&self) -> Vec<f32> {
        self.predictor().resemblance()
    }
}
