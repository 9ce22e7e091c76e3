//! A few lines for the terminal.

use std::fmt;

use super::Placement;
use crate::pipeline::{ExpectedError, Outcome, Step, Verdict};

/// Displays an outcome in a few lines.
#[derive(Clone, Copy, Debug)]
pub struct Summary<'a>(pub &'a Outcome);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = match &self.0.verdict {
            Verdict::Match(found) => found,
            Verdict::NoMatch(reason) => return writeln!(f, "No match: {reason}."),
        };
        write!(f, "Match: {} points", found.matches.len())?;
        match found.model.zip(found.residual) {
            Some((model, residual)) => {
                writeln!(f, ", {} model, median residual {residual:.2} px", model.kind())?
            }
            None => writeln!(f, ", by appearance alone")?,
        }
        if let Some(map) = found.model.as_ref().and_then(|model| model.plane()) {
            let Placement { scale, rotation, .. } = Placement::of(map, found, self.0.size_a);
            let direction = if rotation <= -0.05 { "anticlockwise" } else { "clockwise" };
            writeln!(f, "B shows A at {scale:.2} times the size, turned {:.1}° {direction}", rotation.abs())?;
        }
        if let Some(plane) = found.plane {
            writeln!(f, "Its largest plane holds {:.0}% of the points", 100.0 * plane.share)?;
        }
        if let Some(ExpectedError { at_matches, at_edge }) = found.expected_error {
            writeln!(
                f,
                "Expected error of the model: {at_matches:.2} px at the points, {at_edge:.2} px at the far edge"
            )?;
        }
        if found.mirrored {
            writeln!(f, "B is a mirror image of A")?;
        }
        let [in_a, in_b] = found.coverage.map(|share| 100.0 * share);
        writeln!(f, "The matches cover {in_a:.0}% of A and {in_b:.0}% of B")?;
        let round = &self.0.round_one;
        writeln!(
            f,
            "Keypoints: {} and {}; right matches among them: about {} by cost, {} by spatial order",
            round.keypoints_a.len(),
            round.keypoints_b.len(),
            round.count_by_increments,
            round.count_by_order,
        )?;
        let means = match found.step {
            Step::First => return Ok(()),
            Step::Finer => "with more and finer keypoints",
            Step::Tilted => "by allowing for a steep viewpoint",
            Step::Tiles => "by searching at full resolution",
            Step::Structure => "by the shapes of edges, whatever their light",
            Step::Mirror => "by trying the mirror image",
        };
        writeln!(f, "Found {means}")
    }
}
