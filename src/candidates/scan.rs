//! The exact search: every descriptor of A against every descriptor of B, in 16-bit arithmetic.

use fearless_simd::{dispatch, prelude::*, u8x64, u16x32, u32x16};
use rayon::prelude::*;

use super::shortlist::{Shortlist, half_norm};
use crate::features::DESCRIPTOR_BYTES;
use crate::simd::{level, pair_products};

type Descriptor = [u8; DESCRIPTOR_BYTES];

const COLUMNS: usize = 32;
const ROWS: usize = 4;
/// The blocks of B that stay in the second-level cache while all of A passes by.
const BLOCKS_IN_CACHE: usize = 32;

/// 32 descriptors of B, interleaved so that one vector holds the same two bytes of each.
#[repr(align(64))]
struct Block {
    bytes: [[u8; 2 * COLUMNS]; DESCRIPTOR_BYTES / 2],
    half_norms: [u16; COLUMNS],
    /// One bit for each column that holds a descriptor.
    filled: u64,
}

impl Block {
    fn new(descriptors: &[Descriptor]) -> Self {
        let filled = (1 << descriptors.len()) - 1;
        let mut block =
            Self { bytes: [[0; 2 * COLUMNS]; DESCRIPTOR_BYTES / 2], half_norms: [0; COLUMNS], filled };
        for (column, descriptor) in descriptors.iter().enumerate() {
            block.half_norms[column] = half_norm(descriptor);
            for (bytes, pair) in block.bytes.iter_mut().zip(descriptor.as_chunks::<2>().0) {
                bytes.as_chunks_mut().0[column] = *pair;
            }
        }
        block
    }
}

/// The nearest of B for each of A, and the nearest of A for each of B.
pub(super) fn shortlists(a: &[Descriptor], b: &[Descriptor]) -> (Vec<Shortlist>, Vec<Shortlist>) {
    let blocks: Vec<Block> = b.par_chunks(COLUMNS).with_min_len(16).map(Block::new).collect();
    let mut of_a = vec![Shortlist::EMPTY; a.len()];
    // Each share fills its own lists for B, so there are no more shares than threads.
    let share = a.len().div_ceil(rayon::current_num_threads()).max(256);
    let of_b = (a.par_chunks(share).zip(of_a.par_chunks_mut(share)).enumerate())
        .map(|(index, (rows, of_rows))| dispatch!(level(), simd => scan(simd, rows, index * share, of_rows, &blocks)))
        .reduce_with(|mut merged, other| {
            for (list, other) in merged.iter_mut().zip(other) {
                other.entries().for_each(|(half, index)| list.offer(half, index));
            }
            merged
        });
    (of_a, of_b.unwrap_or_default())
}

#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    rows: &[Descriptor],
    first_row: usize,
    of_rows: &mut [Shortlist],
    blocks: &[Block],
) -> Vec<Shortlist> {
    let mut of_columns = vec![Shortlist::EMPTY; blocks.len() * COLUMNS];
    let mut column_bars = vec![[u16::MAX; COLUMNS]; blocks.len()];
    for first_block in (0..blocks.len()).step_by(BLOCKS_IN_CACHE) {
        for (group, (rows, of_rows)) in rows.chunks(ROWS).zip(of_rows.chunks_mut(ROWS)).enumerate() {
            // Each pair of bytes twice over, because a 32-bit broadcast is a plain load.
            let (mut pairs, mut half_norms) = ([[0u32; DESCRIPTOR_BYTES / 2]; ROWS], [0; ROWS]);
            for (i, row) in rows.iter().enumerate() {
                half_norms[i] = half_norm(row);
                for (twice, &pair) in pairs[i].iter_mut().zip(row.as_chunks::<2>().0) {
                    *twice = u32::from(u16::from_ne_bytes(pair)) * 0x1_0001;
                }
            }
            for (index, block) in blocks.iter().enumerate().skip(first_block).take(BLOCKS_IN_CACHE) {
                let dots = dot_products(simd, &pairs, block);
                for (i, of_row) in of_rows.iter_mut().enumerate() {
                    let halves = u16x32::from_slice(simd, &block.half_norms) + half_norms[i] - dots[i];
                    let bars = u16x32::from_slice(simd, &column_bars[index]).max(of_row.bar());
                    let mut lanes = halves.simd_lt(bars).to_bitmask() & block.filled;
                    let halves = halves.to_array();
                    while lanes != 0 {
                        let lane = lanes.trailing_zeros() as usize % COLUMNS;
                        lanes &= lanes - 1;
                        let column = index * COLUMNS + lane;
                        of_row.offer(halves[lane], column as u32);
                        of_columns[column].offer(halves[lane], (first_row + group * ROWS + i) as u32);
                        column_bars[index][lane] = of_columns[column].bar();
                    }
                }
            }
        }
    }
    of_columns
}

#[inline(always)]
fn dot_products<S: Simd>(
    simd: S,
    rows: &[[u32; DESCRIPTOR_BYTES / 2]; ROWS],
    block: &Block,
) -> [u16x32<S>; ROWS] {
    let mut sums = [u16x32::splat(simd, 0); ROWS];
    for (pair, bytes) in block.bytes.iter().enumerate() {
        let columns = u8x64::from_slice(simd, bytes);
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum += pair_products(simd, u32x16::splat(simd, row[pair]).to_bytes(), columns);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simd::at_each_level;

    fn descriptors() -> impl Strategy<Value = Vec<Descriptor>> {
        // Few distinct values make ties, and four bytes of 127 come close to the longest descriptor.
        let sparse =
            prop::collection::vec((0..DESCRIPTOR_BYTES, prop_oneof![Just(127u8), Just(3), 0..=127u8]), 4);
        let descriptor = sparse.prop_map(|entries| {
            let mut descriptor = [0; DESCRIPTOR_BYTES];
            entries.into_iter().for_each(|(at, byte)| descriptor[at] = byte);
            descriptor
        });
        prop::collection::vec(descriptor, 1..70)
    }

    fn by_definition(from: &[Descriptor], to: &[Descriptor]) -> Vec<Vec<(u16, u32)>> {
        let dot = |a: &Descriptor, b: &Descriptor| {
            a.iter().zip(b).map(|(&a, &b)| u32::from(a) * u32::from(b)).sum::<u32>()
        };
        let nearest = |a| {
            let half = |b| (dot(a, a).div_ceil(2) + dot(b, b).div_ceil(2) - dot(a, b)) as u16;
            let mut all: Vec<_> = to.iter().map(half).zip(0..).collect();
            all.sort_unstable();
            all.truncate(4);
            all
        };
        from.iter().map(nearest).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_level_finds_the_exact_neighbours(a in descriptors(), b in descriptors()) {
            let entries = |lists: &[Shortlist]| lists.iter().map(|list| list.entries().collect()).collect::<Vec<Vec<_>>>();
            for (of_a, of_b) in at_each_level(|| shortlists(&a, &b)) {
                prop_assert_eq!(entries(&of_a), by_definition(&a, &b));
                prop_assert_eq!(entries(&of_b[..b.len()]), by_definition(&b, &a));
            }
        }
    }
}
