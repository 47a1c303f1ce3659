//! Conditions on a row's values, and formulas made of them.

use super::block::Block;
use multiversion::multiversion;
use std::sync::Arc;

/// A field with the number that it is multiplied by.
pub(crate) type Weighted = (usize, f64);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Condition {
    /// `sign * value <= limit`
    Bound {
        field: usize,
        sign: f64,
        limit: f64,
        or_missing: bool,
    },
    /// The weighted sum of two fields is at most `limit`.
    Slope {
        terms: [Weighted; 2],
        limit: f64,
    },
    /// Two fields lie in an upright ellipse.
    Ellipse {
        fields: [usize; 2],
        centre: [f64; 2],
        radii: [f64; 2],
    },
    Among {
        field: usize,
        allowed: Arc<[bool]>,
    },
}

impl Condition {
    pub fn fields(&self) -> Vec<usize> {
        match self {
            Self::Bound { field, .. } | Self::Among { field, .. } => vec![*field],
            Self::Slope { terms, .. } => terms.map(|(field, _)| field).into(),
            Self::Ellipse { fields, .. } => fields.into(),
        }
    }
}

/// Clears `passes` wherever the condition fails. A missing value is NaN, which fails every comparison, as NULL does.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn narrow(condition: &Condition, block: &Block, passes: &mut [bool]) {
    match *condition {
        Condition::Bound {
            field,
            sign,
            limit,
            or_missing,
        } => {
            for (passes, value) in passes.iter_mut().zip(block.column(field)) {
                *passes &= (sign * value <= limit) | (or_missing & value.is_nan());
            }
        }
        Condition::Slope {
            terms: [(a, a_weight), (b, b_weight)],
            limit,
        } => {
            for ((passes, a), b) in passes.iter_mut().zip(block.column(a)).zip(block.column(b)) {
                *passes &= a_weight * a + b_weight * b <= limit;
            }
        }
        Condition::Ellipse {
            fields: [a, b],
            centre,
            radii,
        } => {
            let scales = radii.map(f64::recip);
            for ((passes, a), b) in passes.iter_mut().zip(block.column(a)).zip(block.column(b)) {
                let x = (a - centre[0]) * scales[0];
                let y = (b - centre[1]) * scales[1];
                *passes &= x * x + y * y <= 1.0;
            }
        }
        Condition::Among { field, ref allowed } => {
            for (passes, &level) in passes.iter_mut().zip(block.column(field)) {
                *passes &= allowed[level as usize];
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Test(Condition),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Not(Box<Formula>),
}

impl Formula {
    pub fn evaluate(&self, block: &Block) -> Vec<bool> {
        let fold = |parts: &[Self], start: bool, join: fn(bool, bool) -> bool| {
            let mut passes = vec![start; block.len()];
            for part in parts {
                for (so_far, one) in passes.iter_mut().zip(part.evaluate(block)) {
                    *so_far = join(*so_far, one);
                }
            }
            passes
        };
        match self {
            Self::Test(condition) => {
                let mut passes = vec![true; block.len()];
                narrow(condition, block, &mut passes);
                passes
            }
            Self::All(parts) => fold(parts, true, |all, one| all & one),
            Self::Any(parts) => fold(parts, false, |any, one| any | one),
            Self::Not(part) => part
                .evaluate(block)
                .into_iter()
                .map(|passes| !passes)
                .collect(),
        }
    }

    pub fn count_conditions(&self) -> usize {
        match self {
            Self::Test(_) => 1,
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::count_conditions).sum(),
            Self::Not(part) => part.count_conditions(),
        }
    }

    pub fn conditions(&mut self) -> Vec<&mut Condition> {
        match self {
            Self::Test(condition) => vec![condition],
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().flat_map(Self::conditions).collect()
            }
            Self::Not(part) => part.conditions(),
        }
    }

    /// Every formula that is this one with one part left out.
    pub fn shorter(&self) -> Vec<Self> {
        let variants = |parts: &Vec<Self>, join: fn(Vec<Self>) -> Self| -> Vec<Self> {
            let replaced = |at: usize, new: Option<Self>| {
                join([&parts[..at], new.as_slice(), &parts[at + 1..]].concat())
            };
            let of_part = |at: usize| {
                parts[at]
                    .shorter()
                    .into_iter()
                    .map(Some)
                    .chain([None])
                    .map(move |new| replaced(at, new))
            };
            (0..parts.len()).flat_map(of_part).collect()
        };
        match self {
            Self::Test(_) => Vec::new(),
            Self::All(parts) => variants(parts, Self::All),
            Self::Any(parts) => variants(parts, Self::Any),
            Self::Not(part) => part
                .shorter()
                .into_iter()
                .map(|part| Self::Not(part.into()))
                .collect(),
        }
    }
}
