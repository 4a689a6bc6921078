//! Pareto fronts and the volume that they dominate. Lower is better in every objective.

fn is_nowhere_worse(point: &[f64], other: &[f64]) -> bool {
    point.iter().zip(other).all(|(a, b)| a <= b)
}

/// The indices, ascending, of the points that no other dominates. Equal points stay together, and
/// points that hold a NaN are left out.
pub fn front<P: AsRef<[f64]>>(points: &[P]) -> Vec<usize> {
    let at = |index: usize| points[index].as_ref();
    let mut order: Vec<usize> =
        (0..points.len()).filter(|&index| !at(index).iter().any(|v| v.is_nan())).collect();
    // In this order, a point can only be dominated by an earlier one.
    order.sort_by(|&a, &b| at(a).partial_cmp(at(b)).expect("no value is NaN"));
    let mut kept: Vec<usize> = Vec::new();
    for index in order {
        let point = at(index);
        let repeats = kept.last().is_some_and(|&last| at(last) == point);
        // With two objectives, the last point kept is the best so far in the second.
        let rivals = if point.len() <= 2 { 1 } else { kept.len() };
        if repeats
            || !kept.iter().rev().take(rivals).any(|&other| is_nowhere_worse(at(other), point))
        {
            kept.push(index);
        }
    }
    kept.sort_unstable();
    kept
}

/// The volume that the points dominate below `reference`. It is exact, and its cost grows
/// quickly with the number of objectives past five or so.
pub fn hypervolume<P: AsRef<[f64]>>(points: &[P], reference: &[f64]) -> f64 {
    let is_inside = |point: &&[f64]| point.iter().zip(reference).all(|(value, end)| value < end);
    let inside = points.iter().map(AsRef::as_ref).filter(is_inside);
    dominated(&inside.map(<[f64]>::to_vec).collect::<Vec<_>>(), reference)
}

/// Sweeps the last objective, and adds what each point alone dominates in the others.
fn dominated(points: &[Vec<f64>], reference: &[f64]) -> f64 {
    let Some((end, others)) = reference.split_last() else {
        return if points.is_empty() { 0.0 } else { 1.0 };
    };
    let last = others.len();
    let mut sorted: Vec<&Vec<f64>> = front(points).into_iter().map(|i| &points[i]).collect();
    sorted.sort_by(|a, b| a[last].total_cmp(&b[last]).then(a.partial_cmp(b).expect("no NaN")));
    sorted.dedup();
    let slab = |(index, point): (usize, &&Vec<f64>)| {
        let base: f64 = others.iter().zip(*point).map(|(end, value)| end - value).product();
        // With two objectives, the point before covers all that the earlier ones do.
        let earlier = &sorted[if last == 1 { index.saturating_sub(1) } else { 0 }..index];
        let shared: Vec<Vec<f64>> = earlier
            .iter()
            .map(|other| (0..last).map(|axis| other[axis].max(point[axis])).collect())
            .collect();
        (end - point[last]) * (base - dominated(&shared, others))
    };
    sorted.iter().enumerate().map(slab).fold(0.0, |sum, slab| sum + slab)
}

/// The lower and upper end in each objective.
pub(crate) type Cell = Vec<(f64, f64)>;

/// Disjoint cells that fill what the points leave undominated below `reference`. Once there are
/// `most` cells, the remaining points are ignored.
pub(crate) fn open_cells(points: &[&[f64]], reference: &[f64], most: usize) -> Vec<Cell> {
    let mut cells: Vec<Cell> =
        vec![reference.iter().map(|&end| (f64::NEG_INFINITY, end)).collect()];
    for &point in points {
        if cells.len() >= most {
            break;
        }
        for mut cell in std::mem::take(&mut cells) {
            if cell.iter().zip(point).any(|(&(_, high), &value)| high <= value) {
                cells.push(cell);
                continue;
            }
            for (axis, &value) in point.iter().enumerate() {
                if cell[axis].0 < value {
                    let mut better = cell.clone();
                    better[axis].1 = value;
                    cells.push(better);
                    cell[axis].0 = value;
                }
            }
        }
    }
    cells
}
