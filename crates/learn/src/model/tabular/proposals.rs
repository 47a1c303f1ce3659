//! The prior over conditions, and the small changes by which a chain explores it.
//!
//! Each condition is drawn around an anchor, a row known to pass, at a distance that is about as likely
//! to be tiny as to span the data. So a narrow interest is pinned down in a few halvings.

use crate::formula::{Block, Condition};
use crate::tuning;
use exnav_index::Random;
use exnav_index::table::{Domain, Field};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

/// A category with more levels is a name, not a property.
const MOST_LEVELS: usize = 5000;
/// How many of the latest failing rows the search for a first passing one keeps away from.
const ROWS_KEPT_AWAY_FROM: usize = 16;
/// A nudge's size is log-uniform, so that both loose and tight bounds can move.
const LOG_STEP_SIZES: std::ops::Range<f64> = -6.0..-0.5;
/// The chance that a nudge also draws again whether missing values pass.
const REDRAW_MISSING: f64 = 0.1;
const LEAST_RADIUS: f64 = 1e-9;

/// Each is uniform from 0 to 1.
#[derive(Clone, Copy)]
struct Draws {
    /// How far the condition reaches from the anchor, or what share of a category's levels it allows.
    reach: f64,
    /// A slope's direction, or that of a disc's centre, as a share of a full turn.
    turn: f64,
    /// How far off the disc's centre the anchor is.
    offset: f64,
}

/// A condition with what it was made from.
#[derive(Clone)]
pub(super) struct Drawn {
    pub condition: Condition,
    shape: Shape,
    draws: Draws,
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

impl Anchor<'_> {
    fn value(self, field: usize) -> f64 {
        self.block.column(field)[self.at]
    }

    /// The condition that a weighted sum is at most `margin` above the anchor's own.
    fn slope(self, terms: [(usize, f64); 2], margin: f64) -> Option<Condition> {
        let own: f64 = terms
            .iter()
            .map(|&(field, weight)| weight * self.value(field))
            .sum();
        let limit = own + margin;
        limit
            .is_finite()
            .then_some(Condition::Slope { terms, limit })
    }
}

pub(super) struct Prior {
    pub tuning: tuning::Rules,
    /// For each field, its standard deviation or its number of levels.
    spreads: Vec<f64>,
    numbers: Vec<usize>,
    categories: Vec<usize>,
    /// The numbers that are dates, on which SQL has no standard arithmetic.
    dates: Vec<usize>,
}

impl Prior {
    pub fn new(fields: &[Field], chosen: &[usize], tuning: tuning::Rules) -> Self {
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
            tuning,
            spreads: fields.iter().map(spread).collect(),
            numbers,
            categories,
            dates,
        }
    }

    /// A number offers a bound on either side, and a category one choice of levels.
    fn choices(&self) -> usize {
        2 * self.numbers.len() + self.categories.len()
    }

    /// The mean number of conditions in a conjunction.
    pub fn expected_conditions(&self) -> f64 {
        self.choices().min(self.tuning.conditions) as f64
    }

    /// Each item's distance, in standard deviations, from the nearest of the last few of `others`.
    pub fn remoteness(&self, block: &Block, others: &Block) -> Vec<f64> {
        let mut nearest = vec![self.tuning.far * self.tuning.far; block.len()];
        for other in others.len().saturating_sub(ROWS_KEPT_AWAY_FROM)..others.len() {
            let mut squares = vec![0.0; block.len()];
            for &field in &self.numbers {
                let from = others.column(field)[other];
                let scale = self.spreads[field].recip();
                for (sum, value) in squares.iter_mut().zip(block.column(field)) {
                    // A missing value adds nothing, as the greater of NaN and zero is zero.
                    *sum += ((value - from) * scale).powi(2).max(0.0);
                }
            }
            for (nearest, square) in nearest.iter_mut().zip(squares) {
                *nearest = nearest.min(square);
            }
        }
        nearest.into_iter().map(f64::sqrt).collect()
    }

    /// A condition that the anchor meets. `None` if the one drawn needs a value that the anchor lacks.
    pub fn draw(&self, anchor: Anchor, random: &mut Random) -> Option<Drawn> {
        let choice = random.random_range(0..self.choices().max(1) as u32) as usize;
        let draws = Draws {
            reach: random.random(),
            turn: random.random(),
            offset: random.random(),
        };
        let Some(&field) = self.numbers.get(choice / 2) else {
            let field = *self.categories.get(choice - 2 * self.numbers.len())?;
            let own = anchor.value(field) as usize;
            let levels = 0..self.spreads[field] as usize;
            let allowed = levels
                .map(|level| level == own || random.random_bool(draws.reach))
                .collect();
            return Some(Drawn {
                condition: Condition::Among { field, allowed },
                shape: Shape::Levels,
                draws,
            });
        };
        let sign = if choice.is_multiple_of(2) { 1.0 } else { -1.0 };
        self.build(self.draw_shape(field, sign, random)?, draws, anchor)
    }

    fn draw_shape(&self, field: usize, sign: f64, random: &mut Random) -> Option<Shape> {
        let other = *self.numbers.choose(random)?;
        let can_pair =
            other != field && !self.dates.contains(&field) && !self.dates.contains(&other);
        let paired = if can_pair { self.tuning.paired } else { 0.0 };
        Some(match random.random::<f64>() {
            roll if roll < paired => Shape::Difference([field, other]),
            roll if roll < 2.0 * paired => Shape::Slope([field, other]),
            roll if roll < 3.0 * paired => Shape::Disc {
                fields: [field, other],
                in_own_units: random.random(),
            },
            _ => Shape::Bound {
                field,
                sign,
                or_missing: random.random_bool(self.tuning.or_missing),
            },
        })
    }

    /// A symmetric random step away from `drawn`.
    pub fn nudge(&self, drawn: &Drawn, anchor: Anchor, random: &mut Random) -> Option<Drawn> {
        if let Condition::Among { field, ref allowed } = drawn.condition {
            let allowed = redraw_a_level(allowed, anchor.block.column(field), random)?.into();
            return Some(Drawn {
                condition: Condition::Among { field, allowed },
                ..*drawn
            });
        }
        let size = libm::exp(random.random_range(LOG_STEP_SIZES));
        let mut step = |draw: f64| draw + size * random.sample::<f64, _>(StandardNormal);
        let wrap = |draw: f64| draw - draw.floor();
        let draws = Draws {
            reach: step(drawn.draws.reach),
            turn: wrap(step(drawn.draws.turn)),
            offset: wrap(step(drawn.draws.offset)),
        };
        let mut shape = drawn.shape;
        if random.random_bool(REDRAW_MISSING)
            && let Shape::Bound { or_missing, .. } = &mut shape
        {
            *or_missing = random.random_bool(self.tuning.or_missing);
        }
        self.build(shape, draws, anchor)
            .filter(|_| (0.0..1.0).contains(&draws.reach))
    }

    fn build(&self, shape: Shape, draws: Draws, anchor: Anchor) -> Option<Drawn> {
        let (near, far, spreads) = (self.tuning.near, self.tuning.far, &self.spreads);
        let distance = near * (libm::pow(1.0 + far / near, draws.reach) - 1.0);
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * draws.turn);
        let condition = match shape {
            Shape::Bound { field, sign, .. } if anchor.value(field).is_nan() => Condition::Bound {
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
                limit: sign * anchor.value(field) + distance * spreads[field],
                or_missing,
            },
            Shape::Difference([a, b]) => {
                anchor.slope([(a, 1.0), (b, -1.0)], distance * spreads[a].max(spreads[b]))?
            }
            Shape::Slope([a, b]) => {
                anchor.slope([(a, cos / spreads[a]), (b, sin / spreads[b])], distance)?
            }
            Shape::Disc {
                fields: [a, b],
                in_own_units,
            } => {
                let units = if in_own_units {
                    [(spreads[a] * spreads[b]).sqrt(); 2]
                } else {
                    [spreads[a], spreads[b]]
                };
                let radii = units.map(|unit| unit * distance.max(LEAST_RADIUS));
                // The root puts the anchor evenly over the disc's area.
                let offset = draws.offset.sqrt();
                let centre = [
                    anchor.value(a) + radii[0] * offset * cos,
                    anchor.value(b) + radii[1] * offset * sin,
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

/// A Gibbs step on one level, given a uniform prior on the share of levels allowed. Half the time it is a level
/// that some `answered` row has, as only those change the likelihood.
fn redraw_a_level(allowed: &[bool], answered: &[f64], random: &mut Random) -> Option<Vec<bool>> {
    let level = if random.random() {
        *answered.choose(random)? as usize
    } else {
        random.random_range(0..allowed.len() as u32) as usize
    };
    let others = allowed.iter().filter(|&&allowed| allowed).count() - usize::from(allowed[level]);
    let mut allowed = allowed.to_vec();
    allowed[level] = random.random_bool((others as f64).max(1.0) / allowed.len().max(2) as f64);
    Some(allowed)
}
