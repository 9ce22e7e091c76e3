//! The three depths of sample that files hold, and how each becomes luma.

use bytemuck::Pod;

use super::grey::Luma;
use super::plane::Plane;
use crate::types::Size;

/// The weights of red, green and blue in JPEG's luma (Rec. 601), so that formats agree.
pub(super) const WEIGHTS: [f32; 3] = [0.299, 0.587, 0.114];

/// A channel's value in a decoded row.
pub(super) trait Sample: Pod + Into<f32> + PartialOrd {
    /// The alpha of an opaque pixel.
    const OPAQUE: Self;

    fn nearest(value: f32) -> Self;

    fn luma(red: Self, green: Self, blue: Self) -> Self;

    /// The finished luma, and the factor that takes a difference of samples to 8-bit levels.
    /// `clear` is each pixel's transparency, or empty if there is none.
    fn finish(size: Size, luma: Vec<Self>, clear: &[u8]) -> (Luma, f32);

    /// Whether this is a measurement, and not a mark for missing data.
    #[inline(always)]
    fn is_data(self) -> bool {
        true
    }
}

impl Sample for u8 {
    const OPAQUE: Self = Self::MAX;

    fn nearest(value: f32) -> Self {
        (value + 0.5) as Self
    }

    #[inline(always)]
    fn luma(red: Self, green: Self, blue: Self) -> Self {
        let weighted = |value: Self, weight: u16| u16::from(value).wrapping_mul(weight);
        let sum = weighted(red, 77).wrapping_add(weighted(green, 150)).wrapping_add(weighted(blue, 29));
        (sum.wrapping_add(128) >> 8) as Self
    }

    fn finish(size: Size, mut luma: Vec<Self>, clear: &[u8]) -> (Luma, f32) {
        for (value, &clear) in luma.iter_mut().zip(clear) {
            *value = faded(u32::from(*value), 128, clear) as Self;
        }
        (Luma::Eight(Plane::new(size, luma)), 1.0)
    }
}

impl Sample for u16 {
    const OPAQUE: Self = Self::MAX;

    fn nearest(value: f32) -> Self {
        (value + 0.5) as Self
    }

    #[inline(always)]
    fn luma(red: Self, green: Self, blue: Self) -> Self {
        ((u32::from(red) * 19595 + u32::from(green) * 38470 + u32::from(blue) * 7471 + 32768) >> 16) as Self
    }

    fn finish(size: Size, mut luma: Vec<Self>, clear: &[u8]) -> (Luma, f32) {
        let stretch = Stretch::fit(&luma, clear);
        luma.iter_mut().for_each(|value| *value = stretch.apply(f32::from(*value)));
        stretch.finish(size, luma, clear)
    }
}

impl Sample for f32 {
    const OPAQUE: Self = 1.0;

    fn nearest(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn luma(red: Self, green: Self, blue: Self) -> Self {
        red * WEIGHTS[0] + green * WEIGHTS[1] + blue * WEIGHTS[2]
    }

    fn finish(size: Size, luma: Vec<Self>, clear: &[u8]) -> (Luma, f32) {
        let stretch = Stretch::fit(&luma, clear);
        stretch.finish(size, luma.iter().map(|&value| stretch.apply(value)).collect(), clear)
    }

    /// Maps mark their gaps with NaN or with the most negative float.
    #[inline(always)]
    fn is_data(self) -> bool {
        self.abs() < 1e30
    }
}

/// A value laid over grey, with a transparency from 0 to 255.
fn faded(value: u32, grey: u32, clear: u8) -> u32 {
    (value * u32::from(!clear) + grey * u32::from(clear) + 127) / 255
}

/// The linear map that takes the values in use to 0..=65535.
struct Stretch {
    low: f32,
    gain: f32,
}

impl Stretch {
    /// Spans the visible values, but for a few far outliers, such as hot pixels, that would crush the rest.
    fn fit<T: Sample>(luma: &[T], clear: &[u8]) -> Self {
        let seen = |step| {
            let shown = |&(index, _): &(usize, &T)| clear.get(index).is_none_or(|&clear| clear < u8::MAX);
            luma.iter().enumerate().step_by(step).filter(shown).map(|(_, &value)| value.into())
        };
        let (mut low, mut high) =
            seen(1).fold((f32::MAX, f32::MIN), |(low, high), value: f32| (low.min(value), high.max(value)));
        if low >= high {
            return Self { low: 0.0, gain: 65535.0 / T::OPAQUE.into() };
        }
        let mut some: Vec<f32> = seen((luma.len() / 50_000) | 1).collect();
        some.sort_unstable_by(f32::total_cmp);
        let tail = some.len() / 1000;
        if let [first, .., last] = some[tail..some.len() - tail]
            && first < last
        {
            let margin = (last - first) / 2.0;
            (low, high) = (low.max(first - margin), high.min(last + margin));
        }
        Self { low, gain: 65535.0 / (high - low) }
    }

    fn apply(&self, value: f32) -> u16 {
        ((value - self.low) * self.gain + 0.5) as u16
    }

    fn finish(&self, size: Size, mut luma: Vec<u16>, clear: &[u8]) -> (Luma, f32) {
        for (value, &clear) in luma.iter_mut().zip(clear) {
            *value = faded(u32::from(*value), 32768, clear) as u16;
        }
        (Luma::Sixteen(Plane::new(size, luma)), self.gain / 257.0)
    }
}
