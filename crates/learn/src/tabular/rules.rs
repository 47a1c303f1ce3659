//! A posterior over rules, each a union of conjunctions, kept as particles.
//!
//! An answer reweights the particles, and Metropolis steps then spread them again. Any answer may be a slip,
//! so contradictions never leave it empty. The columns that the rules use are the learned factorization.

use super::condition::{Formula, narrow};
use super::proposals::{Anchor, Drawn, Prior};
use super::{Block, Judge};
use exnav_index::{Index, Random, Row, random};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use std::sync::Arc;

const PARTICLES: usize = 64;
/// How many particles a rough pass consults.
const SCOUTS: usize = 8;
const MOST_CLAUSES: usize = 4;
/// Minus the log odds of an answer being a slip, and of a rule having one more clause.
const SLIP_COST: f64 = 4.0;
const CLAUSE_COST: f64 = 5.0;
const STEPS_PER_CONDITION: f64 = 30.0;
/// Past this many answers, one that every particle foresaw changes nothing.
const SETTLED: usize = 100;

/// A conjunction around one of the answered rows.
#[derive(Clone)]
struct Clause {
    anchor: usize,
    conditions: Vec<Drawn>,
}

#[derive(Clone, Default)]
struct Particle {
    clauses: Vec<Clause>,
}

/// Sets `passes` to whether any clause holds. It and `scratch` are as long as the block.
fn evaluate(clauses: &[Clause], block: &Block, scratch: &mut [bool], passes: &mut [bool]) {
    passes.fill(false);
    for clause in clauses {
        scratch.fill(true);
        clause
            .conditions
            .iter()
            .for_each(|drawn| narrow(&drawn.condition, block, scratch));
        passes
            .iter_mut()
            .zip(&*scratch)
            .for_each(|(any, one)| *any |= one);
    }
}

pub(super) struct Rules {
    index: Arc<Index>,
    prior: Prior,
    seed: u64,
    updates: u64,
    /// Every row that has had an answer; a withdrawn one stays, as it may be an anchor.
    rows: Vec<Row>,
    answers: Vec<Option<bool>>,
    particles: Vec<Particle>,
}

impl Rules {
    pub fn new(index: Arc<Index>, chosen: &[usize], seed: u64) -> Self {
        let prior = Prior::new(&super::fields(&index), chosen);
        Self {
            index,
            prior,
            seed,
            updates: 0,
            rows: Vec::new(),
            answers: Vec::new(),
            particles: vec![Particle::default(); PARTICLES],
        }
    }

    fn votes(&self, block: &Block, particles: impl Iterator<Item = usize>) -> Vec<f32> {
        let mut scratch = vec![false; block.len()];
        let mut passes = vec![false; block.len()];
        let mut votes = vec![0u8; block.len()];
        let mut voters = 0.0;
        for particle in particles {
            evaluate(
                &self.particles[particle].clauses,
                block,
                &mut scratch,
                &mut passes,
            );
            votes
                .iter_mut()
                .zip(&passes)
                .for_each(|(votes, &passes)| *votes += u8::from(passes));
            voters += 1.0;
        }
        votes
            .into_iter()
            .map(|votes| f32::from(votes) / voters)
            .collect()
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
}

impl Judge for Rules {
    fn observe(&mut self, row: Row, passes: Option<bool>) {
        let at = self
            .rows
            .iter()
            .position(|&other| other == row)
            .unwrap_or(self.rows.len());
        if at == self.rows.len() {
            self.rows.push(row);
            self.answers.push(None);
        }
        let before = std::mem::replace(&mut self.answers[at], passes);
        let (index, rows) = (self.index.clone(), [row]);
        let block = Block::of(&index, &rows);
        let errors = |particle| {
            let says = Some(self.votes(&block, [particle].into_iter())[0] == 0.0);
            f64::from(says == passes) - f64::from(says == before)
        };
        let weights: Vec<_> = (0..PARTICLES)
            .map(|particle| libm::exp(-SLIP_COST * errors(particle)))
            .collect();
        if self.rows.len() > SETTLED && weights.iter().all(|&weight| weight == 1.0) {
            return;
        }
        self.updates += 1;
        self.resample(&weights, &mut random(self.seed, self.updates << 8));
        let Self {
            prior,
            seed,
            updates,
            rows,
            answers,
            particles,
            ..
        } = self;
        let steps = (STEPS_PER_CONDITION * prior.expected_conditions()) as usize;
        particles
            .par_chunks_mut(PARTICLES / 4)
            .zip(1..5u32)
            .for_each(|(particles, stream)| {
                let block = Block::of(&index, rows);
                let random = random(*seed, *updates << 8 | u64::from(stream));
                let scratch = vec![false; rows.len()];
                let passes = vec![false; rows.len()];
                let mut chain = Chain {
                    prior,
                    block: &block,
                    answers,
                    random,
                    scratch,
                    passes,
                };
                particles
                    .iter_mut()
                    .for_each(|particle| chain.run(particle, steps));
            });
    }

    fn probabilities(&self, block: &Block, rough: bool) -> Vec<f32> {
        if self.answers.contains(&Some(true)) {
            return self.votes(
                block,
                (0..PARTICLES).step_by(if rough { PARTICLES / SCOUTS } else { 1 }),
            );
        }
        // With no row known to pass, the likeliest are those furthest from the ones that failed.
        let failed = Block::of(&self.index, &self.rows);
        self.prior
            .remoteness(block, &failed)
            .into_iter()
            .map(|distance| (0.45 * distance / (1.0 + distance)) as f32)
            .collect()
    }

    fn formulas(&self) -> Vec<Formula> {
        let clause = |clause: &Clause| {
            Formula::All(
                clause
                    .conditions
                    .iter()
                    .map(|drawn| Formula::Test(drawn.condition.clone()))
                    .collect(),
            )
        };
        self.particles
            .iter()
            .map(|particle| Formula::Any(particle.clauses.iter().map(clause).collect()))
            .collect()
    }

    fn doubts(&self) -> Vec<(Row, f32)> {
        let votes = self.votes(&Block::of(&self.index, &self.rows), 0..PARTICLES);
        let doubt = |((&row, answer), vote): ((&Row, &Option<bool>), f32)| {
            Some((row, if (*answer)? { 1.0 - vote } else { vote }))
        };
        self.rows
            .iter()
            .zip(&self.answers)
            .zip(votes)
            .filter_map(doubt)
            .collect()
    }
}

struct Chain<'a> {
    prior: &'a Prior,
    block: &'a Block<'a>,
    answers: &'a [Option<bool>],
    random: Random,
    scratch: Vec<bool>,
    passes: Vec<bool>,
}

impl Chain<'_> {
    fn errors(&mut self, particle: &Particle) -> f64 {
        evaluate(
            &particle.clauses,
            self.block,
            &mut self.scratch,
            &mut self.passes,
        );
        self.answers
            .iter()
            .zip(&self.passes)
            .filter(|(answer, passes)| **answer == Some(!**passes))
            .count() as f64
    }

    /// A particle that contradicts an answer gets longer to mend itself.
    fn run(&mut self, particle: &mut Particle, steps: usize) {
        let mut errors = self.errors(particle);
        let mut proposal = Particle::default();
        for step in 0..3 * steps {
            if step >= steps && errors == 0.0 {
                return;
            }
            proposal.clauses.resize(
                particle.clauses.len(),
                Clause {
                    anchor: 0,
                    conditions: Vec::new(),
                },
            );
            for (copy, clause) in proposal.clauses.iter_mut().zip(&particle.clauses) {
                copy.anchor = clause.anchor;
                copy.conditions.clone_from(&clause.conditions);
            }
            let Some(odds) = self.propose(&mut proposal.clauses) else {
                continue;
            };
            let proposed = self.errors(&proposal);
            if self.random.random::<f64>() < odds * libm::exp(SLIP_COST * (errors - proposed)) {
                std::mem::swap(particle, &mut proposal);
                errors = proposed;
            }
        }
    }

    /// A clause around a passing row that `clauses` miss, with draws from the prior that shut out the failing rows.
    fn new_clause(&mut self, clauses: &[Clause]) -> Option<Clause> {
        let Self {
            prior,
            block,
            answers,
            random,
            scratch,
            passes,
        } = self;
        evaluate(clauses, block, scratch, passes);
        let missed: Vec<_> = (0..answers.len())
            .filter(|&at| answers[at] == Some(true) && !passes[at])
            .collect();
        let anchor = Anchor {
            block,
            at: *missed
                .choose(random)
                .filter(|_| clauses.len() < MOST_CLAUSES)?,
        };
        let mut inside: Vec<_> = answers
            .iter()
            .map(|answer| *answer == Some(false))
            .collect();
        let mut conditions = Vec::new();
        for _ in 0..60 {
            if !inside.contains(&true) {
                break;
            }
            let Some(drawn) = prior.draw(anchor, random) else {
                continue;
            };
            scratch.copy_from_slice(&inside);
            narrow(&drawn.condition, block, scratch);
            if *scratch != inside {
                inside.copy_from_slice(scratch);
                conditions.push(drawn);
            }
        }
        Some(Clause {
            anchor: anchor.at,
            conditions,
        })
    }

    /// Changes a rule, and returns the prior odds of the change.
    fn propose(&mut self, clauses: &mut Vec<Clause>) -> Option<f64> {
        let roll = self.random.random::<f64>();
        let at = self.random.random_range(0..clauses.len().max(1) as u32) as usize;
        let another_clause = libm::exp(-CLAUSE_COST);
        if clauses.is_empty() || roll < 0.02 {
            let clause = self.new_clause(clauses)?;
            clauses.push(clause);
            return Some(if clauses.len() == 1 {
                1e9
            } else {
                another_clause
            });
        } else if roll < 0.04 {
            let withdrawn = self.answers[clauses.swap_remove(at).anchor] != Some(true);
            return (withdrawn || !clauses.is_empty()).then_some(if withdrawn {
                1e9
            } else {
                1.0 / another_clause
            });
        }
        let Self {
            prior,
            block,
            random,
            ..
        } = self;
        let Clause { anchor, conditions } = &mut clauses[at];
        let anchor = Anchor { block, at: *anchor };
        let count = conditions.len();
        let chosen = random.random_range(0..count.max(1) as u32) as usize;
        match roll {
            ..0.26 => {
                conditions.push(prior.draw(anchor, random)?);
                return Some(prior.expected_conditions() / (count + 1) as f64);
            }
            _ if count == 0 => return None,
            ..0.46 => {
                conditions.swap_remove(chosen);
                return Some(count as f64 / prior.expected_conditions());
            }
            ..0.60 => conditions[chosen] = prior.draw(anchor, random)?,
            _ => conditions[chosen] = prior.nudge(&conditions[chosen], anchor, random)?,
        }
        Some(1.0)
    }
}
