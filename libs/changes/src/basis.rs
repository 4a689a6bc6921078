//! Least squares that grow by one column at a time, from inner products alone.

/// A column of which a smaller share of the squared length is new depends on the earlier ones.
const ROUNDING: f64 = 1e-10;

/// What a column adds to the earlier ones: its row of a Cholesky factor.
pub(crate) struct Step {
    coordinates: Vec<f64>,
    length: f64,
    /// The target's coordinate along it.
    projection: f64,
}

impl Step {
    /// How much of the target's sum of squares it explains.
    pub fn explained(&self) -> f64 {
        self.projection * self.projection
    }
}

#[derive(Default)]
pub(crate) struct Basis(Vec<Step>);

impl Basis {
    /// From the column's inner products with the earlier columns, with itself and with the target.
    /// `None` if it is a combination of the earlier ones.
    pub fn step(&self, mut products: Vec<f64>, square: f64, with_target: f64) -> Option<Step> {
        let (mut left, mut projection) = (square, with_target);
        for (at, earlier) in self.0.iter().enumerate() {
            let shared: f64 = earlier.coordinates.iter().zip(&products).map(|(a, b)| a * b).sum();
            products[at] = (products[at] - shared) / earlier.length;
            left -= products[at] * products[at];
            projection -= products[at] * earlier.projection;
        }
        let length = Some(left).filter(|&left| left > ROUNDING * square)?.sqrt();
        Some(Step { coordinates: products, length, projection: projection / length })
    }

    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    pub fn explained(&self) -> f64 {
        self.0.iter().map(Step::explained).sum()
    }

    pub fn coefficients(&self) -> Vec<f64> {
        let mut coefficients: Vec<f64> = self.0.iter().map(|step| step.projection).collect();
        for (at, step) in self.0.iter().enumerate().rev() {
            let own = coefficients[at] / step.length;
            coefficients.iter_mut().zip(&step.coordinates).for_each(|(it, by)| *it -= by * own);
            coefficients[at] = own;
        }
        coefficients
    }
}
