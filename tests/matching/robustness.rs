//! Any input gives an answer, and the same one every time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tiepoint::candidates::Candidates;
use tiepoint::pipeline::{Effort, ModelChoice, Prepared, match_prepared};
use tiepoint::{Options, Outcome, Photo, match_photos};

use crate::runs::*;
use crate::scenes::*;

#[test]
fn every_thread_count_gives_the_same_answer() {
    let (a, b) = (asset("motorcycle-left"), asset("motorcycle-right"));
    let with_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        Outcome { timings: Vec::new(), ..pool.install(|| run(&a, &b)) }
    };
    assert!(with_threads(1) == with_threads(5));
}

#[test]
fn kept_features_give_what_one_call_gives() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let (a, b, options) = (photo(&asset("astronaut")), photo(&asset("astronaut-warped")), Options::default());
    let features = Prepared::new(a.clone(), &options).features().clone();
    let kept = shared(Prepared::with_features(a.clone(), features, &options));
    let outcome = shared(match_prepared(&kept, &Prepared::new(b.clone(), &options), &options));
    assert!(found(&outcome) == found(&match_photos(&a, &b, &options)));
}

#[test]
fn the_tree_finds_what_the_scan_finds() {
    let (a, b) = (photo(&asset("astronaut")), photo(&asset("astronaut-warped")));
    let count = |candidates| {
        match_photos(&a, &b, &Options { candidates, ..Options::default() }).round_one.count_by_increments
    };
    assert!((0.95..1.1).contains(&(count(Candidates::Tree) as f64 / count(Candidates::Scan) as f64)));
}

fn odd_photo() -> impl Strategy<Value = Photo> {
    let side = || prop_oneof![1u32..24, 1u32..130];
    (side(), side(), 0u32..40)
        .prop_map(|(width, height, left)| photo(&cropped(&leaves(170, 130, 1), left, 0, width, height)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn odd_sizes_give_points_inside_both_photos(
        a in odd_photo(),
        b in odd_photo(),
        model in prop::sample::select(&[ModelChoice::Auto, ModelChoice::Similarity, ModelChoice::Fundamental, ModelChoice::None][..]),
        effort in prop::sample::select(&[Effort::Fast, Effort::Thorough][..]),
        max_size in prop_oneof![0u32..60, Just(1600), Just(u32::MAX)],
        keypoints in prop_oneof![0usize..20, Just(300), Just(usize::MAX)],
    ) {
        let outcome = match_photos(&a, &b, &Options { model, effort, max_size, keypoints, ..Options::default() });
        for one in outcome.matches() {
            prop_assert!(a.size().contains(one.a) && b.size().contains(one.b) && (0.0..=1.0).contains(&one.confidence));
        }
    }
}
