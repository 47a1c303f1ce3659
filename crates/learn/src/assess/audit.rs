//! An audit freezes the results and draws questions at random, as the learner's own are a biased sample.

use crate::{Exploration, Verdict};
use exnav_index::{Key, Row, random};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::{Beta, Binomial};
use serde::{Deserialize, Serialize};
use statrs::function::beta::inv_beta_reg;

const DRAWS: usize = 4000;
/// Small, so that a stratum most likely holds nothing, but may hold many times what is expected.
const PRIOR_SHAPE: f64 = 0.2;

/// Items that had no answer when the audit began, and those of them that it asks about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stratum {
    size: u64,
    asked: Vec<Key>,
    /// How many relevant items it is thought to hold, before its answers.
    expected: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditPlan {
    /// The results that had been answered "yes".
    known: u64,
    results: Stratum,
    /// The other items, pruned ones too, by rank, in strata that double in size.
    others: Vec<Stratum>,
    /// All the questions, shuffled so that their order gives nothing away.
    pub(crate) questions: Vec<Key>,
}

/// Ranges are at 95%.
#[derive(Debug, PartialEq)]
pub struct AuditReport {
    pub results: u64,
    pub questions: usize,
    pub answered: usize,
    pub precision: [f64; 2],
    pub recall: [f64; 2],
}

impl Exploration {
    /// Half of the questions check the results, and half look for what they miss. Apply it as `Event::Audit`.
    pub fn plan_audit(&self, questions: usize) -> AuditPlan {
        let pool = &self.pool;
        let mut random = random(!self.settings.seed, !(self.answers.history.len() as u64));
        let is_open = |row: &Row| self.answers.relevant(*row).is_none();
        let inside: Vec<_> = self
            .results()
            .iter()
            .map(|result| result.row)
            .filter(is_open)
            .collect();
        let mut stratum = |rows: &[Row], size: f64, count: usize, expected: f64| {
            let askable: Vec<_> = rows
                .iter()
                .filter(|&&row| self.verdict(row) != Some(Verdict::Skip))
                .collect();
            Stratum {
                size: size.round() as u64,
                asked: askable
                    .sample(&mut random, count)
                    .map(|&&row| pool.index.key(row))
                    .collect(),
                expected,
            }
        };
        let results = stratum(&inside, inside.len() as f64, questions / 2, 0.0);

        // The pool's sample is a random one, so a draw from it is a draw from the corpus.
        let scores = self.model.sample_scores(pool);
        let is_result = self.sampled_results();
        let uncovered = self.coverage.uncovered();
        let mut outside: Vec<_> = (0..scores.len())
            .filter(|&at| !is_result[at] && is_open(&pool.sample[at]))
            .collect();
        outside.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let refused = self
            .answers
            .decided()
            .filter(|&(row, relevant)| !relevant && pool.contains(row))
            .count();
        let found = self.results().len() as f64;
        let scale =
            (pool.len() - self.results().len() - refused) as f64 / outside.len().max(1) as f64;
        let mut parts = Vec::new();
        let mut rest = &outside[..];
        let mut size = ((found / scale.max(1.0)) as usize / 2).max(10);
        while !rest.is_empty() {
            parts.extend(rest.split_off(
                ..if rest.len() < 2 * size {
                    rest.len()
                } else {
                    size
                },
            ));
            size *= 2;
        }
        let mut others = Vec::new();
        let mut left = questions - results.asked.len();
        for (rank, part) in parts.iter().enumerate() {
            // Misses lie just past the boundary, ever fewer with rank, or in a region that no answer has touched.
            let untouched =
                part.iter().map(|&at| f64::from(uncovered[at])).sum::<f64>() / scores.len() as f64;
            let typical = found.max(0.025 * pool.len() as f64);
            let expected = typical * (0.12 * 0.7f64.powi(rank as i32) + 0.9 * untouched);
            let rows: Vec<_> = part.iter().map(|&at| pool.sample[at]).collect();
            others.push(stratum(
                &rows,
                scale * part.len() as f64,
                left.div_ceil(parts.len() - rank),
                expected,
            ));
            left -= others[rank].asked.len();
        }
        let mut questions: Vec<_> = others
            .iter()
            .chain([&results])
            .flat_map(|stratum| stratum.asked.clone())
            .collect();
        questions.shuffle(&mut random);
        AuditPlan {
            known: (self.results().len() - inside.len()) as u64,
            results,
            others,
            questions,
        }
    }

    /// The latest audit, by the answers so far.
    pub fn audit(&self) -> Option<AuditReport> {
        let (plan, index) = (self.audit.as_ref()?, &self.pool.index);
        let tally = |stratum: &Stratum| {
            let answers: Vec<_> = stratum
                .asked
                .iter()
                .filter_map(|&key| self.answers.relevant(index.row(key)?))
                .collect();
            let yes = answers.iter().filter(|&&relevant| relevant).count() as f64;
            (
                yes,
                answers.len() as f64 - yes,
                stratum.size.saturating_sub(answers.len() as u64),
            )
        };
        let known = plan.known as f64;
        let total = (plan.known + plan.results.size) as f64;
        let (yes, no, unseen) = tally(&plan.results);
        let shares = [
            if yes > 0.0 {
                inv_beta_reg(yes, no + 1.0, 0.025)
            } else {
                0.0
            },
            if no > 0.0 {
                inv_beta_reg(yes + 1.0, no, 0.975)
            } else {
                1.0
            },
        ];
        let possible =
            |share: f64| (share * plan.results.size as f64).clamp(yes, yes + unseen as f64);
        let precision = if total > 0.0 {
            shares.map(|share| (known + possible(share)) / total)
        } else {
            [0.0, 1.0]
        };

        let mut random = random(0, 0);
        let mut relevant_in = |stratum: &Stratum, prior: (f64, f64)| -> Vec<f64> {
            let (yes, no, unseen) = tally(stratum);
            let rate = Beta::new(prior.0 + yes, prior.1 + no).expect("both shapes are positive");
            let mut draw = || {
                let count = Binomial::new(unseen, random.sample::<f64, _>(rate).clamp(0.0, 1.0));
                yes + count.map_or_default(|count| random.sample(count)) as f64
            };
            (0..DRAWS).map(|_| draw()).collect()
        };
        // The low end fears misses in every stratum; the high end counts them only where an answer showed one.
        let found = relevant_in(&plan.results, (0.5, 0.5));
        let mut missed = [vec![0.0; DRAWS], vec![0.0; DRAWS]];
        for stratum in &plan.others {
            let rate = (stratum.expected / stratum.size.max(1) as f64).clamp(1e-9, 0.5);
            let counts = relevant_in(stratum, (PRIOR_SHAPE, PRIOR_SHAPE * (1.0 - rate) / rate));
            for sums in missed
                .iter_mut()
                .take(if tally(stratum).0 > 0.0 { 2 } else { 1 })
            {
                exnav_index::simd::add_scaled(sums, 1.0, &counts);
            }
        }
        let [low, high] = missed.map(|missed| {
            let recall = |(found, missed): (&f64, f64)| {
                if missed == 0.0 {
                    1.0
                } else {
                    (known + found) / (known + found + missed)
                }
            };
            let mut recalls: Vec<_> = found.iter().zip(missed).map(recall).collect();
            recalls.sort_by(f64::total_cmp);
            recalls
        });
        let answered = plan
            .questions
            .iter()
            .filter(|&&key| index.row(key).is_none_or(|row| self.verdict(row).is_some()))
            .count();
        let recall = [low[DRAWS / 40], high[DRAWS - 1 - DRAWS / 40]];
        Some(AuditReport {
            results: total as u64,
            questions: plan.questions.len(),
            answered,
            precision,
            recall,
        })
    }
}
