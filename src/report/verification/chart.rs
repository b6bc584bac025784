//! The picture of the error along a network's layers.

use maud::{Markup, html};

use crate::execute::compare::result::Layer;
use crate::report::words::visible;

const WIDTH: f64 = 1000.0;
const LEFT: f64 = 80.0;
const TOP: f64 = 24.0;
const PLOT_HEIGHT: f64 = 170.0;
const BOTTOM: f64 = TOP + PLOT_HEIGHT;
const WIDEST_SLOT: f64 = 90.0;
/// With narrower slots, only the layers that differ are named.
const LABELLED_SLOT: f64 = 14.0;
const LABEL_HEIGHT: f64 = 110.0;
const MAX_LABEL_CHARACTERS: usize = 22;
/// The axis runs from this power of ten below the tolerance to the same above it.
const DECADES: f64 = 4.0;
const GRID: [(f64, &str); 5] = [
    (1e-4, "1/10,000"),
    (1e-2, "1/100"),
    (1.0, "tolerance"),
    (1e2, "100 ×"),
    (1e4, "10,000 ×"),
];

pub fn render(layers: &[Layer]) -> Markup {
    let slot = ((WIDTH - LEFT) / layers.len().max(1) as f64).min(WIDEST_SLOT);
    html! {
        svg viewBox={ "0 0 " (WIDTH) " " (BOTTOM + LABEL_HEIGHT) } role="img" font-size="11" fill="var(--faint)"
            aria-label="The error of each layer, as a multiple of its tolerance"
            style="width: 100%; background: var(--card); border: 1px solid var(--rule); border-radius: 8px" {
            @for (excess, label) in GRID {
                @let y = BOTTOM - height(excess);
                line x1=(LEFT) x2=(WIDTH) y1=(y) y2=(y) stroke=(if excess == 1.0 { "var(--amber)" } else { "var(--rule)" }) {}
                text x=(LEFT - 8.0) y=(y + 4.0) text-anchor="end" { (label) }
            }
            @for (index, layer) in layers.iter().enumerate() {
                (bar(layer, LEFT + index as f64 * slot, slot))
            }
        }
    }
}

fn bar(layer: &Layer, left: f64, slot: f64) -> Markup {
    let (colour, tall, remark) = match (layer.differs, layer.excess) {
        (true, Some(excess)) if excess > 1.0 && excess.is_finite() => (
            "var(--red)",
            height(excess),
            format!("{excess:.1e} times the tolerance"),
        ),
        (true, _) => ("var(--red)", PLOT_HEIGHT, "differs".into()),
        (false, Some(0.0)) => ("var(--green)", 0.0, "exactly the same".into()),
        (false, Some(excess)) => (
            "var(--green)",
            height(excess),
            format!("{excess:.1e} times the tolerance"),
        ),
        (false, None) => ("var(--faint)", 0.0, "no numbers compared".into()),
    };
    let tall = tall.max(3.0);
    let middle = format!("{:.1}", left + slot / 2.0);
    html! {
        g {
            title { (visible(&layer.cell)) " (" (visible(&layer.class)) "): " (remark) }
            rect x=(format!("{:.1}", left + slot * 0.1)) y=(format!("{:.1}", BOTTOM - tall))
                width=(format!("{:.1}", (slot * 0.8).max(1.0))) height=(format!("{tall:.1}")) fill=(colour) {}
            @if layer.differs || slot >= LABELLED_SLOT {
                text transform={ "translate(" (middle) " " (BOTTOM + 12.0) ") rotate(-45)" } text-anchor="end"
                    fill=[layer.differs.then_some(colour)] { (label(&layer.cell)) }
            }
        }
    }
}

fn height(excess: f64) -> f64 {
    (excess.log10().clamp(-DECADES, DECADES) + DECADES) / (2.0 * DECADES) * PLOT_HEIGHT
}

/// The end of the path, without the outermost cell's class.
fn label(cell: &str) -> String {
    let path = visible(cell.split_once('.').map_or(cell, |(_, path)| path));
    match path.char_indices().nth_back(MAX_LABEL_CHARACTERS) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path,
    }
}
