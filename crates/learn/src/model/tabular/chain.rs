//! A rule, and the Metropolis steps that move one about its posterior.

use super::proposals::{Anchor, Drawn, Prior};
use crate::formula::{Block, Formula, narrow};
use exnav_index::Random;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// A rule that contradicts an answer gets up to this many times the steps to mend itself.
const MENDING_FACTOR: usize = 3;
/// How many conditions are tried on a new clause.
const DRAWS_A_CLAUSE: usize = 60;
/// The odds of a change that must be made.
const CERTAIN: f64 = 1e9;

#[derive(Clone, Copy, PartialEq)]
enum Move {
    AddClause,
    DropClause,
    AddCondition,
    DropCondition,
    RedrawCondition,
    NudgeCondition,
}

impl Move {
    /// For a uniform `roll` from 0 to 1. Most steps are small ones.
    fn of(roll: f64) -> Self {
        match roll {
            ..0.02 => Self::AddClause,
            ..0.04 => Self::DropClause,
            ..0.26 => Self::AddCondition,
            ..0.46 => Self::DropCondition,
            ..0.60 => Self::RedrawCondition,
            _ => Self::NudgeCondition,
        }
    }
}

/// A conjunction around one of the answered rows.
#[derive(Clone, Default)]
struct Clause {
    anchor: usize,
    conditions: Vec<Drawn>,
}

/// A union of clauses.
#[derive(Clone, Default)]
pub(super) struct Rule {
    clauses: Vec<Clause>,
}

/// Room to evaluate rules on one block in.
pub(super) struct Scratch {
    clause_holds: Vec<bool>,
    rule_holds: Vec<bool>,
}

impl Scratch {
    pub fn new(block: &Block) -> Self {
        Self {
            clause_holds: vec![false; block.len()],
            rule_holds: vec![false; block.len()],
        }
    }
}

impl Rule {
    /// Whether each item of the block passes.
    pub fn evaluate<'a>(&self, block: &Block, scratch: &'a mut Scratch) -> &'a [bool] {
        let Scratch {
            clause_holds,
            rule_holds,
        } = scratch;
        rule_holds.fill(false);
        for clause in &self.clauses {
            clause_holds.fill(true);
            for drawn in &clause.conditions {
                narrow(&drawn.condition, block, clause_holds);
            }
            for (any, one) in rule_holds.iter_mut().zip(&*clause_holds) {
                *any |= one;
            }
        }
        rule_holds
    }

    pub fn formula(&self) -> Formula {
        let test = |drawn: &Drawn| Formula::Test(drawn.condition.clone());
        let conjunction =
            |clause: &Clause| Formula::All(clause.conditions.iter().map(test).collect());
        Formula::Any(self.clauses.iter().map(conjunction).collect())
    }

    pub fn bytes(&self) -> usize {
        self.clauses
            .iter()
            .map(|clause| size_of::<Clause>() + clause.conditions.capacity() * size_of::<Drawn>())
            .sum()
    }

    /// Reuses its own memory, as this is done at every step.
    fn copy_from(&mut self, other: &Self) {
        self.clauses
            .resize_with(other.clauses.len(), Clause::default);
        for (copy, clause) in self.clauses.iter_mut().zip(&other.clauses) {
            copy.anchor = clause.anchor;
            copy.conditions.clone_from(&clause.conditions);
        }
    }
}

pub(super) struct Chain<'a> {
    pub prior: &'a Prior,
    /// The answered rows, and whether each passes.
    pub block: &'a Block<'a>,
    pub answers: &'a [Option<bool>],
    pub random: Random,
    pub scratch: Scratch,
}

impl Chain<'_> {
    /// How many answers a rule contradicts.
    fn errors(&mut self, rule: &Rule) -> f64 {
        let verdicts = self
            .answers
            .iter()
            .zip(rule.evaluate(self.block, &mut self.scratch));
        verdicts
            .filter(|(answer, passes)| **answer == Some(!**passes))
            .count() as f64
    }

    pub fn run(&mut self, rule: &mut Rule) {
        let tuning = &self.prior.tuning;
        let steps = (tuning.steps_per_condition * self.prior.expected_conditions()) as usize;
        let mut errors = self.errors(rule);
        let mut proposal = Rule::default();
        for step in 0..MENDING_FACTOR * steps {
            if step >= steps && errors == 0.0 {
                return;
            }
            proposal.copy_from(rule);
            let Some(odds) = self.propose(&mut proposal) else {
                continue;
            };
            let proposed = self.errors(&proposal);
            if self.random.random::<f64>()
                < odds * libm::exp(tuning.slip_cost * (errors - proposed))
            {
                std::mem::swap(rule, &mut proposal);
                errors = proposed;
            }
        }
    }

    /// Changes a rule, and returns the prior odds of the change. `None` if the move drawn cannot be made.
    fn propose(&mut self, rule: &mut Rule) -> Option<f64> {
        let chosen_move = Move::of(self.random.random());
        let at = self
            .random
            .random_range(0..rule.clauses.len().max(1) as u32) as usize;
        let another_clause = libm::exp(-self.prior.tuning.clause_cost);
        if rule.clauses.is_empty() || chosen_move == Move::AddClause {
            let clause = self.new_clause(rule)?;
            rule.clauses.push(clause);
            return Some(if rule.clauses.len() == 1 {
                CERTAIN
            } else {
                another_clause
            });
        }
        if chosen_move == Move::DropClause {
            let has_lost_its_anchor =
                self.answers[rule.clauses.swap_remove(at).anchor] != Some(true);
            if has_lost_its_anchor {
                return Some(CERTAIN);
            }
            return (!rule.clauses.is_empty()).then_some(1.0 / another_clause);
        }
        self.change_conditions(&mut rule.clauses[at], chosen_move)
    }

    /// The number of conditions has a Poisson prior, which gives the odds of one more or one fewer.
    fn change_conditions(&mut self, clause: &mut Clause, chosen_move: Move) -> Option<f64> {
        let Self {
            prior,
            block,
            random,
            ..
        } = self;
        let anchor = Anchor {
            block,
            at: clause.anchor,
        };
        let conditions = &mut clause.conditions;
        let count = conditions.len();
        let at = random.random_range(0..count.max(1) as u32) as usize;
        match chosen_move {
            Move::AddCondition => {
                conditions.push(prior.draw(anchor, random)?);
                return Some(prior.expected_conditions() / (count + 1) as f64);
            }
            _ if count == 0 => return None,
            Move::DropCondition => {
                conditions.swap_remove(at);
                return Some(count as f64 / prior.expected_conditions());
            }
            Move::RedrawCondition => conditions[at] = prior.draw(anchor, random)?,
            _ => conditions[at] = prior.nudge(&conditions[at], anchor, random)?,
        }
        Some(1.0)
    }

    /// A clause around a passing row that `rule` misses, with draws from the prior that shut out the failing rows.
    fn new_clause(&mut self, rule: &Rule) -> Option<Clause> {
        let Self {
            prior,
            block,
            answers,
            random,
            scratch,
        } = self;
        let passes = rule.evaluate(block, scratch);
        let missed: Vec<_> = (0..answers.len())
            .filter(|&at| answers[at] == Some(true) && !passes[at])
            .collect();
        let at = *missed
            .choose(random)
            .filter(|_| rule.clauses.len() < prior.tuning.most_clauses)?;
        let mut failing_inside: Vec<_> = answers
            .iter()
            .map(|answer| *answer == Some(false))
            .collect();
        let mut conditions = Vec::new();
        for _ in 0..DRAWS_A_CLAUSE {
            if !failing_inside.contains(&true) {
                break;
            }
            let Some(drawn) = prior.draw(Anchor { block, at }, random) else {
                continue;
            };
            let still_inside = &mut scratch.clause_holds;
            still_inside.copy_from_slice(&failing_inside);
            narrow(&drawn.condition, block, still_inside);
            if *still_inside != failing_inside {
                failing_inside.copy_from_slice(still_inside);
                conditions.push(drawn);
            }
        }
        Some(Clause {
            anchor: at,
            conditions,
        })
    }
}
