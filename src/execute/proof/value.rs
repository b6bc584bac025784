//! The result of an example, and how two of them compare.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    /// As Python writes it.
    Exact(String),
    /// Floating-point numbers, of which `digits` significant ones must agree.
    Numbers {
        form: String,
        digits: i32,
        values: Vec<String>,
    },
    Container {
        form: String,
        items: Vec<Value>,
    },
}

impl Value {
    /// The first place at which `new` is not the same.
    pub fn difference(&self, new: &Self) -> Option<String> {
        self.difference_at("result", new)
    }

    fn difference_at(&self, place: &str, new: &Self) -> Option<String> {
        let differs =
            |place: &str, old: &str, new: &str| format!("{place} was {old}, and is now {new}");
        match (self, new) {
            _ if self.form() != new.form() => Some(differs(place, self.form(), new.form())),
            (
                Self::Numbers {
                    digits,
                    values: old,
                    ..
                },
                Self::Numbers { values: new, .. },
            ) => {
                let position = first_apart(old, new, *digits)?;
                let place = if old.len() == 1 {
                    place.into()
                } else {
                    format!("{place}[{position}]")
                };
                Some(differs(&place, &old[position], &new[position]))
            }
            (Self::Container { items: old, .. }, Self::Container { items: new, .. })
                if old.len() != new.len() =>
            {
                Some(differs(
                    &format!("the length of {place}"),
                    &old.len().to_string(),
                    &new.len().to_string(),
                ))
            }
            (Self::Container { items: old, .. }, Self::Container { items: new, .. }) => {
                (old.iter().zip(new))
                    .enumerate()
                    .find_map(|(position, (old, new))| {
                        old.difference_at(&format!("{place}[{position}]"), new)
                    })
            }
            _ => None,
        }
    }

    /// All that must be equal outright: the type, and an array's shape and dtype.
    pub fn form(&self) -> &str {
        match self {
            Self::Exact(form) | Self::Numbers { form, .. } | Self::Container { form, .. } => form,
        }
    }
}

fn first_apart(old: &[String], new: &[String], digits: i32) -> Option<usize> {
    let number = |text: &String| text.parse().unwrap_or(f64::NAN);
    // A sum that cancels keeps the rounding error of its terms, for which the largest element stands.
    let largest = old
        .iter()
        .map(number)
        .filter(|old| old.is_finite())
        .map(f64::abs)
        .fold(0.0, f64::max);
    let is_close = |old: f64, new: f64| {
        old.is_finite() && (old - new).abs() <= 10f64.powi(-digits) * (old.abs() + largest / 100.0)
    };
    old.iter()
        .zip(new)
        .position(|(old, new)| old != new && !is_close(number(old), number(new)))
}
