//! Items as the default learner sees them: several views of each, all compared by cosine.

use crate::tuning::Views;
use exnav_index::lexical::Term;
use exnav_index::simd::sharpen;
use exnav_index::{COARSE, Direction, Index, Reduced, Row, cosines, direction};
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    /// Smoothed over neighbours: topics.
    Smooth,
    /// Every component, minor ones lifted: fine distinctions.
    Fine,
    /// The leading components: broad regions that cut across topics.
    Coarse,
    /// Words.
    Lexical,
}

impl View {
    pub const ALL: [Self; 4] = [Self::Smooth, Self::Fine, Self::Coarse, Self::Lexical];
}

#[derive(Clone)]
pub(crate) struct Point {
    pub smooth: Direction,
    pub fine: Direction,
    coarse: Direction<COARSE>,
    terms: Vec<Term>,
}

impl Point {
    pub fn of(index: &Index, views: &Views, row: Row) -> Self {
        Self::new(
            index,
            views,
            &index.reduced(row),
            &index.smoothed(row),
            index.terms(row).to_vec(),
        )
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.terms[..])
    }

    pub fn without_words(&self) -> Self {
        Self {
            terms: Vec::new(),
            ..*self
        }
    }

    pub fn new(
        index: &Index,
        views: &Views,
        reduced: &Reduced,
        smoothed: &Reduced,
        terms: Vec<Term>,
    ) -> Self {
        let coarse = direction(&index.projection().coarsen(reduced));
        let fine = direction(&index.projection().emphasise(reduced));
        Self {
            smooth: if views.smoothing {
                direction(smoothed)
            } else {
                fine
            },
            fine,
            coarse,
            terms,
        }
    }
}

/// Many points, laid out to be compared with one.
#[derive(Default)]
pub(crate) struct Points {
    pub smooth: Vec<Direction>,
    pub fine: Vec<Direction>,
    coarse: Vec<Direction<COARSE>>,
    terms: Vec<Vec<Term>>,
    /// Every term with the position of its point, in the order of the terms' numbers.
    postings: OnceLock<Vec<(Term, u32)>>,
}

impl Points {
    pub fn of(index: &Index, views: &Views, rows: &[Row]) -> Self {
        rows.iter()
            .map(|&row| Point::of(index, views, row))
            .collect()
    }

    pub fn len(&self) -> usize {
        self.fine.len()
    }

    /// The memory that they take, with their postings.
    pub fn bytes(&self) -> usize {
        let terms: usize = self.terms.iter().map(Vec::len).sum();
        self.len() * size_of::<Point>() + terms * (size_of::<Term>() + size_of::<(Term, u32)>())
    }

    pub fn get(&self, at: usize) -> Point {
        Point {
            smooth: self.smooth[at],
            fine: self.fine[at],
            coarse: self.coarse[at],
            terms: self.terms[at].clone(),
        }
    }

    pub fn cosines(&self, view: View, query: &Point) -> Vec<f32> {
        match view {
            View::Smooth => cosines(&self.smooth, &query.smooth),
            View::Fine => cosines(&self.fine, &query.fine),
            View::Coarse => cosines(&self.coarse, &query.coarse),
            View::Lexical => self.shared_words(&query.terms),
        }
    }

    /// How alike `query` is to each point in one view, from 0 to 1. Kernels are weighted sums of these.
    pub fn likenesses(&self, view: View, views: &Views, query: &Point) -> Vec<f32> {
        let mut values = self.cosines(view, query);
        match view {
            View::Smooth => sharpen(&mut values, views.smooth_sharpness),
            View::Fine => sharpen(&mut values, views.fine_sharpness),
            View::Coarse => sharpen(&mut values, views.coarse_sharpness),
            View::Lexical => {}
        }
        values
    }

    fn shared_words(&self, query: &[Term]) -> Vec<f32> {
        let mut postings = &self.postings()[..];
        let mut cosines = vec![0.0; self.len()];
        for term in query {
            postings =
                &postings[postings.partition_point(|(other, _)| other.number < term.number)..];
            for (other, at) in postings
                .iter()
                .take_while(|(other, _)| other.number == term.number)
            {
                cosines[*at as usize] += term.weight * other.weight;
            }
        }
        cosines
    }

    pub fn postings(&self) -> &Vec<(Term, u32)> {
        self.postings.get_or_init(|| {
            let placed = self
                .terms
                .iter()
                .zip(0..)
                .flat_map(|(terms, at)| terms.iter().map(move |&term| (term, at)));
            let mut postings: Vec<_> = placed.collect();
            postings.sort_unstable_by_key(|(term, _)| term.number);
            postings
        })
    }
}

impl FromIterator<Point> for Points {
    fn from_iter<I: IntoIterator<Item = Point>>(each: I) -> Self {
        let mut points = Self::default();
        for point in each {
            points.smooth.push(point.smooth);
            points.fine.push(point.fine);
            points.coarse.push(point.coarse);
            points.terms.push(point.terms);
        }
        points
    }
}
