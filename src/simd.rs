//! The choice of vector instructions, made once at run time, and the one operation that needs its own.

use std::sync::LazyLock;

use fearless_simd::{Level, i16x32, prelude::*, u8x64, u16x32};

/// The levels that this processor runs, by name, from the portable one to the widest.
pub(crate) fn levels() -> Vec<(&'static str, Level)> {
    let mut levels = vec![("portable", Level::baseline())];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        let best = Level::new();
        levels.extend(best.as_sse4_2().map(|simd| ("sse4.2", simd.level())));
        levels.extend(best.as_avx2().map(|simd| ("avx2", simd.level())));
        levels.extend(best.as_avx512().map(|simd| ("avx512", simd.level())));
    }
    levels
}

/// The widest level, unless `TIEPOINT_SIMD` names a narrower one.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = UNDER_TEST.get() {
        return level;
    }
    static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
        let wanted = std::env::var("TIEPOINT_SIMD").unwrap_or_default();
        let named = levels().into_iter().find(|(name, _)| *name == wanted);
        named.map_or_else(Level::new, |(_, level)| level)
    });
    *CHOSEN
}

/// Multiplies the unsigned bytes of `a` by the signed ones of `b`, and adds neighbours, whose sum must fit
/// in 15 bits and a sign. x86 has one instruction for that.
#[inline(always)]
pub(crate) fn pair_products<S: Simd>(simd: S, a: u8x64<S>, b: u8x64<S>) -> u16x32<S> {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{__m256i, __m512i, _mm256_maddubs_epi16, _mm512_maddubs_epi16};

        use fearless_simd::{kernel, u16x16};

        kernel!(
            #[inline(always)]
            fn whole(_token: Avx512, a: __m512i, b: __m512i) -> __m512i {
                _mm512_maddubs_epi16(a, b)
            }
        );
        kernel!(
            #[inline(always)]
            fn half(_token: Avx2, a: __m256i, b: __m256i) -> __m256i {
                _mm256_maddubs_epi16(a, b)
            }
        );
        if let Some(token) = simd.level().as_avx512() {
            return whole(token, a.into(), b.into()).simd_into(simd);
        }
        if let Some(token) = simd.level().as_avx2() {
            let (a, b) = (a.split(), b.split());
            let low: u16x16<S> = half(token, a.0.into(), b.0.into()).simd_into(simd);
            let high: u16x16<S> = half(token, a.1.into(), b.1.into()).simd_into(simd);
            return low.combine(high);
        }
    }
    let (a, b) = (a.bitcast::<u16x32<S>>(), b.bitcast::<i16x32<S>>());
    let (low, high) = (((b << 8) >> 8).bitcast::<u16x32<S>>(), (b >> 8).bitcast::<u16x32<S>>());
    (a & u16x32::splat(simd, 0xff)) * low + (a >> 8) * high
}

/// Runs `work` on this thread alone, at each level in turn. The portable level's result is first.
#[cfg(test)]
pub(crate) fn at_each_level<T: Send>(work: impl Fn() -> T + Sync) -> Vec<T> {
    let run = |(_, level)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| {
            UNDER_TEST.set(Some(level));
            work()
        })
    };
    levels().into_iter().map(run).collect()
}

#[cfg(test)]
thread_local!(static UNDER_TEST: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) });
