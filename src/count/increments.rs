//! Counting by the increments Φ(k + 1) − Φ(k) of the matching's cost.

use super::jump_rule::JumpRule;
use super::tally::Tally;

/// The number of pairs before the first that adds more than `unmatched_cost`, the price of leaving a row and
/// a column without a partner. That size has the least total cost.
pub fn by_limit(increments: &[f64], unmatched_cost: f64) -> usize {
    increments.iter().take_while(|&&increment| increment <= unmatched_cost).count()
}

/// The number of pairs before the first jump in the increments of squared distances. Exact duplicates are
/// counted, and say nothing about the noise.
pub fn by_jump(increments: &[f64], rule: JumpRule) -> usize {
    let mut tally = Tally::new(rule, 0.0, None);
    let _ = increments.iter().all(|&increment| tally.wants(increment));
    tally.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duplicates_do_not_stop_the_count() {
        let rule = JumpRule::chi_squared(9, 9, 100);
        assert_eq!(by_jump(&[0.0, 0.0, 90.0, 100.0, 110.0, 400.0, 410.0], rule), 5);
        assert_eq!(by_jump(&[], rule), 0);
    }
}
