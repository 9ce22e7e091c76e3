//! How firmly pairs fix a model, by the jackknife: it is fitted again without each part of them in turn.
//!
//! The parts are areas of A, because neighbouring matches share their errors.

use rayon::prelude::*;

use super::model::Model;
use super::pair::Pair;
use crate::types::{Point, median};

const SECTORS: usize = 8;

/// A model with its refits.
pub(crate) struct Jackknife {
    pub model: Model,
    refits: Vec<Model>,
}

impl Jackknife {
    pub fn new(model: Model, pairs: &[Pair]) -> Self {
        let middle = |along: fn(&Pair) -> f64| median(pairs.iter().map(along)).unwrap_or(0.0);
        let middle = Point::new(middle(|pair| pair.a.x), middle(|pair| pair.a.y));
        let mut around: Vec<(f64, Pair)> =
            pairs.iter().map(|pair| ((pair.a.y - middle.y).atan2(pair.a.x - middle.x), *pair)).collect();
        around.sort_by(|one, other| one.0.total_cmp(&other.0));
        let model = model.refined(pairs, 2);
        let without = |sector: usize| {
            let rest = around.iter().enumerate().filter(|(rank, _)| rank * SECTORS / around.len() != sector);
            model.refined(&rest.map(|(_, &(_, pair))| pair).collect::<Vec<_>>(), 1)
        };
        Self { model, refits: (0..SECTORS).into_par_iter().map(without).collect() }
    }

    /// The standard error of the model at `a`, whose partner is about `b`, in the model's own residual.
    pub fn error_at(&self, a: Point, b: Point) -> f64 {
        let b = match &self.model {
            Model::Fundamental(geometry) => geometry.onto_line(a, b),
            plane => plane.plane().map_or(b, |map| map.apply(a)),
        };
        let squares: f64 = self.refits.iter().map(|refit| refit.residual(a, b).powi(2)).sum();
        (squares * (SECTORS - 1) as f64 / SECTORS as f64).sqrt()
    }
}
