//! The count of two sets of vectors, kept while the solver runs.
//!
//! A [`JumpRule`] alone stops too early where the noise is unequal, and never where the outliers begin without a
//! jump. The [`Evidence`] corrects both. A pair of mutual nearest neighbours joins the matching at an increment
//! equal to its squared distance, which is how the two are brought together.

use super::evidence::{Evidence, Grade};
use super::jump_rule::JumpRule;

/// The count ends where ordinary pairs lead likely ones by this many, and a tenth of the count.
const PATIENCE: usize = 5;
/// This many withdrawn jumps show that the noise has a higher level than the closest pairs have.
const NEW_LEVEL: usize = 5;

#[derive(Default)]
struct Sample {
    pairs: usize,
    sum: f64,
}

impl Sample {
    fn add(&mut self, increment: f64) {
        (self.pairs, self.sum) = (self.pairs + 1, self.sum + increment);
    }
}

/// Takes the increments in order, and says when it has seen enough.
pub(crate) struct Tally<'a> {
    rule: JumpRule,
    /// Increments up to this are between duplicates.
    floor: f64,
    evidence: Option<&'a Evidence>,
    /// The pairs of the evidence that are still to come, and how many of them are certain.
    ahead: &'a [(f64, Grade)],
    certain_ahead: usize,
    size: usize,
    duplicates: usize,
    /// The increments that the noise level is taken from, and those of the jumps withdrawn since.
    noise: Sample,
    withdrawn: Sample,
    /// The size at the jump, and by how many the other pairs since then lead the certain ones.
    jump: Option<(usize, usize)>,
    /// The size at which likely pairs led ordinary ones by most, and how far that lead has fallen since.
    peak: usize,
    fall: usize,
}

impl<'a> Tally<'a> {
    /// Without `evidence` the rule decides alone.
    pub fn new(rule: JumpRule, floor: f64, evidence: Option<&'a Evidence>) -> Self {
        let ahead = evidence.map_or(&[][..], |evidence| &evidence.pairs);
        let certain_ahead = ahead.iter().filter(|pair| pair.1 == Grade::Certain).count();
        Self {
            rule,
            floor,
            evidence,
            ahead,
            certain_ahead,
            size: 0,
            duplicates: 0,
            noise: Sample::default(),
            withdrawn: Sample::default(),
            jump: None,
            peak: 0,
            fall: 0,
        }
    }

    /// Takes the next increment. False means that the count is settled without that pair.
    pub fn wants(&mut self, increment: f64) -> bool {
        if increment <= self.floor {
            self.size += 1;
            (self.duplicates, self.peak) = (self.size, self.size);
            return true;
        }
        if self.jump.is_none() && self.rule.is_jump(self.noise.pairs, self.noise.sum, increment) {
            self.jump = Some((self.size, 0));
        }
        self.size += 1;
        self.noise.add(increment);
        if self.evidence.is_none() {
            return self.jump.is_none();
        }
        let grade = self.grade(increment);
        match (grade, self.fall) {
            (Grade::Ordinary, _) => self.fall += 1,
            (_, 0 | 1) => (self.peak, self.fall) = (self.size, 0),
            _ => self.fall -= 1,
        }
        // A jump is withdrawn once most of the pairs after it are certain.
        match (&mut self.jump, grade) {
            (Some((_, 0)), Grade::Certain) => self.withdraw_jump(increment),
            (Some((_, lead)), Grade::Certain) => *lead -= 1,
            (Some((_, lead)), _) => *lead += 1,
            (None, _) => {}
        }
        if self.jump.is_none() && self.fall > PATIENCE + self.peak / 10 {
            self.jump = Some((self.peak, usize::MAX));
        }
        !self.is_unrelated() && self.jump.is_none_or(|(_, lead)| lead < self.certain_ahead)
    }

    /// The number of true pairs among the increments so far.
    pub fn count(&self) -> usize {
        match self.jump {
            Some((size, _)) => size,
            None if self.is_unrelated() => self.duplicates,
            None => self.size,
        }
    }

    fn withdraw_jump(&mut self, increment: f64) {
        self.jump = None;
        self.withdrawn.add(increment);
        if self.withdrawn.pairs == NEW_LEVEL {
            self.noise = std::mem::take(&mut self.withdrawn);
        }
    }

    fn is_unrelated(&self) -> bool {
        self.evidence.is_some_and(|evidence| evidence.pairs.is_empty())
    }

    fn grade(&mut self, increment: f64) -> Grade {
        while let [(distance, grade), rest @ ..] = self.ahead
            && *distance <= increment
        {
            self.ahead = rest;
            self.certain_ahead -= usize::from(*grade == Grade::Certain);
            if *distance >= increment * (1.0 - 1e-12) {
                return *grade;
            }
        }
        Grade::Ordinary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts increments of which those at the given places stand out.
    fn count(increments: &[f64], standing_out: impl IntoIterator<Item = usize>, grade: Grade) -> usize {
        let pairs = standing_out.into_iter().map(|place| (increments[place], grade)).collect();
        let evidence = Evidence { pairs };
        let mut tally = Tally::new(JumpRule::chi_squared(100, 100, 100), 0.0, Some(&evidence));
        increments.iter().all(|&increment| tally.wants(increment));
        tally.count()
    }

    #[test]
    fn only_a_majority_of_certain_pairs_overrules_a_jump() {
        let increments = [1.0, 1.1, 1.2, 10.0, 11.0, 90.0, 91.0, 92.0, 93.0];
        assert_eq!(count(&increments, 0..5, Grade::Likely), 3);
        assert_eq!(count(&increments, 0..5, Grade::Certain), 5);
        assert_eq!(count(&increments, [0, 1, 2, 4], Grade::Certain), 3);
    }

    #[test]
    fn without_a_jump_the_count_ends_with_the_likely_pairs() {
        let increments: Vec<f64> = (100..140).map(f64::from).collect();
        assert_eq!(count(&increments, 0..20, Grade::Likely), 20);
        assert_eq!(count(&increments, 0..37, Grade::Likely), 40);
    }

    #[test]
    fn without_evidence_only_duplicates_count() {
        assert_eq!(count(&[0.0, 0.0, 5.0, 5.1], [], Grade::Likely), 2);
    }
}
