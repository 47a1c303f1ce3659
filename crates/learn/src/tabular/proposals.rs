//! The prior over conditions, and the small changes by which a chain explores it.
//!
//! Each condition is drawn around an anchor, a row known to pass, at a distance that is about as likely
//! to be tiny as to span the data. So a narrow interest is pinned down in a few halvings.

use super::Block;
use super::condition::Condition;
use exnav_index::Random;
use exnav_index::table::{Domain, Field};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

/// A category with more levels is a name, not a property.
const MOST_LEVELS: usize = 5000;
/// Distances, in standard deviations, are log-uniform between these and uniform below.
const NEAR: f64 = 0.05;
const FAR: f64 = 5.0;
/// The chance of each of the three shapes that tie two columns together.
const PAIRED: f64 = 0.08;

/// A condition with the draws that it was made from, each uniform from 0 to 1.
#[derive(Clone)]
pub(super) struct Drawn {
    pub condition: Condition,
    shape: Shape,
    draws: [f64; 3],
}

#[derive(Clone, Copy)]
enum Shape {
    Bound {
        field: usize,
        sign: f64,
        or_missing: bool,
    },
    /// `a - b` in the columns' own units, such as a profit or a colour.
    Difference([usize; 2]),
    Slope([usize; 2]),
    /// Round in the columns' own units, or else in standard deviations.
    Disc {
        fields: [usize; 2],
        in_own_units: bool,
    },
    Levels,
}

/// The answered rows, and which of them is the anchor.
#[derive(Clone, Copy)]
pub(super) struct Anchor<'a> {
    pub block: &'a Block<'a>,
    pub at: usize,
}

pub(super) struct Prior {
    /// For each field, its standard deviation or its number of levels.
    spreads: Vec<f64>,
    numbers: Vec<usize>,
    categories: Vec<usize>,
    /// The numbers that are dates, on which SQL has no standard arithmetic.
    dates: Vec<usize>,
}

impl Prior {
    pub fn new(fields: &[Field], chosen: &[usize]) -> Self {
        let spread = |field: &Field| match &field.domain {
            Domain::Numbers { deviation, .. } => *deviation,
            Domain::Levels(levels) => levels.len() as f64,
        };
        let (numbers, mut categories): (Vec<_>, Vec<_>) = chosen
            .iter()
            .partition(|&&at| matches!(fields[at].domain, Domain::Numbers { .. }));
        categories.retain(|&at| spread(&fields[at]) <= MOST_LEVELS as f64);
        let dates = chosen
            .iter()
            .copied()
            .filter(|&at| fields[at].dates().is_some())
            .collect();
        Self {
            spreads: fields.iter().map(spread).collect(),
            numbers,
            categories,
            dates,
        }
    }

    /// The mean number of conditions in a conjunction.
    pub fn expected_conditions(&self) -> f64 {
        (2 * self.numbers.len() + self.categories.len()).min(5) as f64
    }

    /// Each item's distance, in standard deviations, from the nearest of a few of `others`.
    pub fn remoteness(&self, block: &Block, others: &Block) -> Vec<f64> {
        let mut nearest = vec![FAR * FAR; block.len()];
        for other in others.len().saturating_sub(16)..others.len() {
            let mut squares = vec![0.0; block.len()];
            for &field in &self.numbers {
                let from = others.column(field)[other];
                let scale = self.spreads[field].recip();
                squares
                    .iter_mut()
                    .zip(block.column(field))
                    .for_each(|(sum, value)| *sum += ((value - from) * scale).powi(2).max(0.0));
            }
            nearest
                .iter_mut()
                .zip(squares)
                .for_each(|(nearest, square)| *nearest = nearest.min(square));
        }
        nearest.into_iter().map(f64::sqrt).collect()
    }

    pub fn draw(&self, anchor: Anchor, random: &mut Random) -> Option<Drawn> {
        let choices = 2 * self.numbers.len() + self.categories.len();
        let choice = random.random_range(0..choices.max(1) as u32) as usize;
        let draws = [random.random(), random.random(), random.random()];
        if choice >= 2 * self.numbers.len() {
            let field = *self.categories.get(choice - 2 * self.numbers.len())?;
            let own = anchor.block.column(field)[anchor.at] as usize;
            let share = draws[0];
            let allowed = (0..self.spreads[field] as usize)
                .map(|level| level == own || random.random_bool(share))
                .collect();
            return Some(Drawn {
                condition: Condition::Among { field, allowed },
                shape: Shape::Levels,
                draws,
            });
        }
        let field = self.numbers[choice / 2];
        let other = *self.numbers.choose(random)?;
        let paired = if other == field || self.dates.contains(&field) || self.dates.contains(&other)
        {
            0.0
        } else {
            PAIRED
        };
        let shape = match random.random::<f64>() {
            roll if roll < paired => Shape::Difference([field, other]),
            roll if roll < 2.0 * paired => Shape::Slope([field, other]),
            roll if roll < 3.0 * paired => Shape::Disc {
                fields: [field, other],
                in_own_units: random.random(),
            },
            _ => Shape::Bound {
                field,
                sign: if choice.is_multiple_of(2) { 1.0 } else { -1.0 },
                or_missing: random.random_bool(0.2),
            },
        };
        self.build(shape, draws, anchor)
    }

    /// A symmetric random step away from `drawn`.
    pub fn nudge(&self, drawn: &Drawn, anchor: Anchor, random: &mut Random) -> Option<Drawn> {
        let (mut shape, mut draws) = (drawn.shape, drawn.draws);
        if let Condition::Among { field, allowed } = &drawn.condition {
            // A Gibbs step on the share of levels allowed, which is uniform a priori, and then on one level.
            let mut allowed = allowed.to_vec();
            let column = anchor.block.column(*field);
            let level = if random.random() {
                *column.choose(random)? as usize
            } else {
                random.random_range(0..allowed.len() as u32) as usize
            };
            let others =
                allowed.iter().filter(|&&allowed| allowed).count() - usize::from(allowed[level]);
            allowed[level] =
                random.random_bool((others as f64).max(1.0) / allowed.len().max(2) as f64);
            return Some(Drawn {
                condition: Condition::Among {
                    field: *field,
                    allowed: allowed.into(),
                },
                shape,
                draws,
            });
        }
        let size = libm::exp(random.random_range(-6.0..-0.5));
        draws
            .iter_mut()
            .for_each(|draw| *draw += size * random.sample::<f64, _>(StandardNormal));
        if let (Shape::Bound { or_missing, .. }, true) = (&mut shape, random.random_bool(0.1)) {
            *or_missing = random.random_bool(0.2);
        }
        draws[1..].iter_mut().for_each(|draw| *draw -= draw.floor());
        self.build(shape, draws, anchor)
            .filter(|_| (0.0..1.0).contains(&draws[0]))
    }

    fn build(&self, shape: Shape, draws: [f64; 3], anchor: Anchor) -> Option<Drawn> {
        let value = |field: usize| anchor.block.column(field)[anchor.at];
        let distance = NEAR * (libm::pow(1.0 + FAR / NEAR, draws[0]) - 1.0);
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * draws[1]);
        let slope = |terms: [(usize, f64); 2], spread: f64| {
            let limit = terms
                .iter()
                .map(|&(field, weight)| weight * value(field))
                .sum::<f64>()
                + distance * spread;
            limit
                .is_finite()
                .then_some(Condition::Slope { terms, limit })
        };
        let condition = match shape {
            Shape::Bound { field, sign, .. } if value(field).is_nan() => Condition::Bound {
                field,
                sign,
                limit: f64::NEG_INFINITY,
                or_missing: true,
            },
            Shape::Bound {
                field,
                sign,
                or_missing,
            } => Condition::Bound {
                field,
                sign,
                limit: sign * value(field) + distance * self.spreads[field],
                or_missing,
            },
            Shape::Difference([a, b]) => {
                slope([(a, 1.0), (b, -1.0)], self.spreads[a].max(self.spreads[b]))?
            }
            Shape::Slope([a, b]) => slope(
                [(a, cos / self.spreads[a]), (b, sin / self.spreads[b])],
                1.0,
            )?,
            Shape::Disc {
                fields: [a, b],
                in_own_units,
            } => {
                let spreads = if in_own_units {
                    [(self.spreads[a] * self.spreads[b]).sqrt(); 2]
                } else {
                    [self.spreads[a], self.spreads[b]]
                };
                let radii = spreads.map(|spread| spread * distance.max(1e-9));
                let offset = draws[2].sqrt();
                let centre = [
                    value(a) + radii[0] * offset * cos,
                    value(b) + radii[1] * offset * sin,
                ];
                (centre[0] + centre[1])
                    .is_finite()
                    .then_some(Condition::Ellipse {
                        fields: [a, b],
                        centre,
                        radii,
                    })?
            }
            Shape::Levels => return None,
        };
        Some(Drawn {
            condition,
            shape,
            draws,
        })
    }
}
