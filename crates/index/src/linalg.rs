//! Dense linear algebra on `ndarray` matrices.

use faer::{Mat, Side};
use ndarray::{Array2, ArrayView2};

/// The eigenvalues of a symmetric matrix, largest first, and the eigenvectors as columns in that order.
pub fn eigen(matrix: ArrayView2<f32>) -> (Vec<f32>, Array2<f32>) {
    let size = matrix.nrows();
    let decomposition = Mat::from_fn(size, size, |i, j| f64::from(matrix[[i, j]]))
        .self_adjoint_eigen(Side::Lower)
        .expect("a finite symmetric matrix has an eigendecomposition");
    let values = (0..size)
        .rev()
        .map(|i| decomposition.S()[i] as f32)
        .collect();
    (
        values,
        Array2::from_shape_fn((size, size), |(i, j)| {
            decomposition.U()[(i, size - 1 - j)] as f32
        }),
    )
}

/// Views vectors of one length as the rows of a matrix.
pub(crate) fn matrix<const N: usize>(rows: &[[f32; N]]) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((rows.len(), N), rows.as_flattened()).expect("the rows have one length")
}
