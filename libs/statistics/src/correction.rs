//! Corrections for testing many hypotheses at once.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    /// Holm's step-down method: bounds the chance of any false rejection.
    Holm,
    /// Bounds the same chance, with less power.
    Bonferroni,
    /// Bounds the expected share of false rejections.
    BenjaminiHochberg,
    None,
}

impl Correction {
    /// The adjusted p-values of one family, in the order given.
    pub fn adjust(self, p_values: &[f64]) -> Vec<f64> {
        let count = p_values.len() as f64;
        let mut order: Vec<usize> = (0..p_values.len()).collect();
        order.sort_by(|&left, &right| p_values[left].total_cmp(&p_values[right]));
        let mut adjusted = p_values.to_vec();
        match self {
            Self::Holm => {
                let mut floor = 0.0_f64;
                for (smaller, &index) in order.iter().enumerate() {
                    floor = floor.max(p_values[index] * (count - smaller as f64));
                    adjusted[index] = floor.min(1.0);
                }
            }
            Self::Bonferroni => adjusted.iter_mut().for_each(|p| *p = (*p * count).min(1.0)),
            Self::BenjaminiHochberg => {
                let mut ceiling = 1.0_f64;
                for (smaller, &index) in order.iter().enumerate().rev() {
                    ceiling = ceiling.min(p_values[index] * count / (smaller + 1) as f64);
                    adjusted[index] = ceiling;
                }
            }
            Self::None => {}
        }
        adjusted
    }
}
