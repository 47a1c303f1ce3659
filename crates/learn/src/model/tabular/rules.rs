//! A posterior over rules, each a union of conjunctions, kept as particles.
//!
//! An answer reweights the particles, and Metropolis steps then spread them again. Any answer may be a slip,
//! so contradictions never leave it empty. The columns that the rules use are the learned factorization.

use super::chain::{Chain, Rule, Scratch};
use super::judge::Judge;
use super::proposals::Prior;
use crate::formula::{Block, Formula, fields};
use crate::space::Pool;
use exnav_index::{Index, Random, Row, random};
use rand::RngExt;
use rayon::prelude::*;
use std::sync::Arc;

const PARTICLES: usize = 64;
/// How many particles a rough pass consults.
const SCOUTS: usize = 8;
/// The particles are moved in so many parts, each with its own random stream, however many threads there are.
const CHAINS: usize = 4;
/// An update's streams are numbered from its own number shifted by this.
const STREAM_BITS: u32 = 8;
/// Under one half, so that nothing is a result while no row is known to pass.
const GREATEST_GUESS: f64 = 0.45;

pub(super) struct Rules {
    index: Arc<Index>,
    prior: Prior,
    seed: u64,
    updates: u64,
    /// Every row that has had an answer; a withdrawn one stays, as it may be an anchor.
    rows: Vec<Row>,
    answers: Vec<Option<bool>>,
    particles: Vec<Rule>,
}

/// The share of `rules` by which each item passes.
fn votes<'a>(block: &Block, rules: impl ExactSizeIterator<Item = &'a Rule>) -> Vec<f32> {
    let voters = rules.len() as f32;
    let mut scratch = Scratch::new(block);
    let mut counts = vec![0u8; block.len()];
    for rule in rules {
        for (count, &passes) in counts.iter_mut().zip(rule.evaluate(block, &mut scratch)) {
            *count += u8::from(passes);
        }
    }
    counts
        .into_iter()
        .map(|count| f32::from(count) / voters)
        .collect()
}

impl Rules {
    pub fn new(pool: &Pool, chosen: &[usize], seed: u64) -> Self {
        Self {
            index: pool.index.clone(),
            prior: Prior::new(&fields(&pool.index), chosen, pool.tuning.rules.clone()),
            seed,
            updates: 0,
            rows: Vec::new(),
            answers: Vec::new(),
            particles: vec![Rule::default(); PARTICLES],
        }
    }

    /// Returns the row's answer before.
    fn record(&mut self, row: Row, passes: Option<bool>) -> Option<bool> {
        if let Some(at) = self.rows.iter().position(|&other| other == row) {
            return std::mem::replace(&mut self.answers[at], passes);
        }
        self.rows.push(row);
        self.answers.push(passes);
        None
    }

    /// How much likelier each particle becomes when the answer on `row` changes.
    fn weights(&self, row: Row, before: Option<bool>, now: Option<bool>) -> Vec<f64> {
        let rows = [row];
        let block = Block::of(&self.index, &rows);
        let mut scratch = Scratch::new(&block);
        let weight = |rule: &Rule| {
            let contradiction = Some(!rule.evaluate(&block, &mut scratch)[0]);
            let more_errors = f64::from(now == contradiction) - f64::from(before == contradiction);
            libm::exp(-self.prior.tuning.slip_cost * more_errors)
        };
        self.particles.iter().map(weight).collect()
    }

    /// Systematic resampling, which keeps the copies of a particle next to each other.
    fn resample(&mut self, weights: &[f64], random: &mut Random) {
        let stride = weights.iter().sum::<f64>() / PARTICLES as f64;
        let mut due = random.random::<f64>() * stride;
        let mut drawn = Vec::new();
        for (particle, weight) in self.particles.iter().zip(weights) {
            due -= weight;
            while due < 0.0 {
                drawn.push(particle.clone());
                due += stride;
            }
        }
        drawn.resize(PARTICLES, self.particles[0].clone());
        self.particles = drawn;
    }

    /// Spreads the particles again, as resampling leaves many copies.
    fn rejuvenate(&mut self) {
        let Self {
            index,
            prior,
            seed,
            updates,
            rows,
            answers,
            particles,
        } = self;
        particles
            .par_chunks_mut(PARTICLES / CHAINS)
            .enumerate()
            .for_each(|(part, particles)| {
                let block = Block::of(index, rows);
                let random = random(*seed, *updates << STREAM_BITS | (part as u64 + 1));
                let mut chain = Chain {
                    prior,
                    block: &block,
                    answers,
                    random,
                    scratch: Scratch::new(&block),
                };
                for particle in particles {
                    chain.run(particle);
                }
            });
    }
}

impl Judge for Rules {
    fn observe(&mut self, row: Row, passes: Option<bool>) {
        let before = self.record(row, passes);
        let weights = self.weights(row, before, passes);
        let was_foreseen = weights.iter().all(|&weight| weight == 1.0);
        if was_foreseen && self.rows.len() > self.prior.tuning.settled_answers {
            return;
        }
        self.updates += 1;
        self.resample(
            &weights,
            &mut random(self.seed, self.updates << STREAM_BITS),
        );
        self.rejuvenate();
    }

    fn probabilities(&self, block: &Block, rough: bool) -> Vec<f32> {
        if self.answers.contains(&Some(true)) {
            let stride = if rough { PARTICLES / SCOUTS } else { 1 };
            return votes(block, self.particles.iter().step_by(stride));
        }
        // With no row known to pass, the likeliest are those furthest from the ones that failed.
        let failed = Block::of(&self.index, &self.rows);
        let guess = |distance: f64| (GREATEST_GUESS * distance / (1.0 + distance)) as f32;
        self.prior
            .remoteness(block, &failed)
            .into_iter()
            .map(guess)
            .collect()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + self.particles.iter().map(Rule::bytes).sum::<usize>()
    }

    fn formulas(&self) -> Vec<Formula> {
        self.particles.iter().map(Rule::formula).collect()
    }

    fn doubts(&self) -> Vec<(Row, f32)> {
        let votes = votes(&Block::of(&self.index, &self.rows), self.particles.iter());
        let doubt = |at: usize| {
            Some((
                self.rows[at],
                if self.answers[at]? {
                    1.0 - votes[at]
                } else {
                    votes[at]
                },
            ))
        };
        (0..self.rows.len()).filter_map(doubt).collect()
    }
}
