//! How far two lists of numbers are apart.

/// How many numbers it takes to tell the size of a typical one.
const TYPICAL_SAMPLE: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Distance {
    /// The error that is held against the tolerance.
    pub relative: f64,
    pub tolerance: f64,
    /// The pair that is furthest apart.
    pub was: f64,
    pub now: f64,
    /// How many numbers are beyond the tolerance, and of how many.
    pub off: usize,
    pub compared: usize,
}

impl Distance {
    pub fn is_too_far(&self) -> bool {
        self.off > 0 && self.relative > self.tolerance
    }
}

/// Each number is judged against its own size, or against that of a typical number or `floor` if those are larger.
/// So neither a rounding error near zero counts, nor does one huge number, as in a mask, hide the rest.
/// `slack` gives for each position what the error may be in any case.
pub fn elementwise(
    old: &[f64],
    new: &[f64],
    tolerance: f64,
    floor: f64,
    slack: impl Fn(usize) -> f64,
) -> Distance {
    let floor = floor.max(typical(old));
    let mut distance = Distance {
        tolerance,
        compared: old.len().min(new.len()),
        ..Distance::default()
    };
    for (index, (&was, &now)) in old.iter().zip(new).enumerate() {
        let gap = gap(was, now) - slack(index);
        if gap <= 0.0 {
            continue;
        }
        let relative = if gap.is_finite() {
            gap / was.abs().max(now.abs()).max(floor)
        } else {
            1.0
        };
        if relative > tolerance {
            distance.off += 1;
        }
        if relative > distance.relative {
            distance = Distance {
                relative,
                was,
                now,
                ..distance
            };
        }
    }
    distance
}

/// For gradients, where a rounding error at the kink of a ReLU moves single numbers a long way.
pub fn overall(old: &[f64], new: &[f64], tolerance: f64, floor: f64) -> Distance {
    let gaps: Vec<f64> = old
        .iter()
        .zip(new)
        .map(|(&was, &now)| gap(was, now))
        .collect();
    let error = root_mean_square(&gaps);
    let size = root_mean_square(old).max(root_mean_square(new)).max(floor);
    let relative = match gaps.iter().all(|gap| gap.is_finite()) {
        true if error == 0.0 => 0.0,
        true => error / size,
        false => 1.0,
    };
    let mut distance = Distance {
        relative,
        tolerance,
        compared: gaps.len(),
        ..Distance::default()
    };
    distance.off = gaps.iter().filter(|&&gap| gap > tolerance * size).count();
    if let Some(widest) = (0..gaps.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])) {
        (distance.was, distance.now) = (old[widest], new[widest]);
    }
    distance
}

/// Of the finite numbers.
pub fn root_mean_square(numbers: &[f64]) -> f64 {
    let squares = numbers
        .iter()
        .filter(|number| number.is_finite())
        .map(|number| number * number);
    (squares.sum::<f64>() / numbers.len().max(1) as f64).sqrt()
}

fn gap(was: f64, now: f64) -> f64 {
    if was == now || (was.is_nan() && now.is_nan()) {
        return 0.0;
    }
    if was.is_finite() && now.is_finite() {
        (was - now).abs()
    } else {
        f64::INFINITY
    }
}

/// The median size of those that are not zero, leaving out the huge ones that fill masks.
fn typical(numbers: &[f64]) -> f64 {
    const MASKED: f64 = 9000.0;
    let step = (numbers.len() / TYPICAL_SAMPLE) | 1;
    let mut sizes: Vec<f64> = numbers
        .iter()
        .step_by(step)
        .map(|number| number.abs())
        .collect();
    sizes.retain(|&size| size > 0.0 && size.is_finite());
    sizes.sort_unstable_by(f64::total_cmp);
    let ordinary = sizes.partition_point(|&size| size < MASKED);
    let fills_a_mask = sizes
        .get(ordinary)
        .zip(sizes.last())
        .is_some_and(|(least, most)| most / least < 1.01);
    if fills_a_mask && ordinary > 0 {
        sizes.truncate(ordinary);
    }
    sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_off(old: &[f64], new: &[f64]) -> bool {
        elementwise(old, new, 1e-4, 0.0, |_| 0.0).is_too_far()
    }

    #[test]
    fn rounding_near_zero_is_no_difference() {
        assert!(!is_off(&[1.0, -2.0, 1e-8], &[1.0, -2.0, -1e-8]));
        assert!(is_off(&[1e-8, 2e-8], &[1e-8, 3e-8]));
    }

    #[test]
    fn a_mask_hides_nothing() {
        assert!(is_off(&[-1e9, -1e9, -1e9, 0.5], &[-1e9, -1e9, -1e9, 0.6]));
    }

    #[test]
    fn numbers_that_are_not_finite_equal_only_themselves() {
        assert!(!is_off(
            &[f64::NAN, f64::INFINITY],
            &[f64::NAN, f64::INFINITY]
        ));
        assert!(is_off(&[f64::NAN], &[1.0]) && is_off(&[1.0], &[f64::NAN]));
        assert!(overall(&[f64::INFINITY, 1.0], &[f64::NEG_INFINITY, 1.0], 1e-2, 0.0).is_too_far());
    }
}
