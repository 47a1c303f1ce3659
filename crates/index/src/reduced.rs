//! A vector once PCA has reduced it, in each of its forms.

/// How many principal components are kept.
pub const DIMENSIONS: usize = 128;
/// How many leading components the paper's learners see.
pub const LEADING: usize = 32;
/// Room for those and one more, in whole vector registers.
pub const COARSE: usize = 48;

pub type Reduced = [f32; DIMENSIONS];
pub type Code = [i8; DIMENSIONS];
pub type Leading = [f32; LEADING];
