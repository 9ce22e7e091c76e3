//! The default view: both photos, with lines between matches.

use crate::geometry::{Homography, Model};
use crate::render::caption::Key;
use crate::render::error::RenderError;
use crate::render::layout::Pair;
use crate::render::options::{Format, Options};
use crate::render::palette::{BACKGROUND, BLUE, Colour, ORANGE, Palette, WHITE};
use crate::render::scene::{DrawnMatch, Ink, Mark, Scene};
use crate::render::spread::spread;
use crate::render::subject::Subject;
use crate::render::text::grouped;
use crate::render::{clip, resample};
use crate::types::{Match, Point};

/// The default number of lines, at a width of 1,500 pixels or more.
const LINES: f64 = 64.0;
/// Past this many, more dots would only hide the photos. A page, which zooms, gets them all.
const DOTS: usize = 1000;

/// Two photos with any matches between them, and a caption.
#[derive(Clone, Copy, Debug)]
pub struct Overlay<'a> {
    /// A and B.
    pub subjects: [Subject<'a>; 2],
    /// The matches, with those to prefer for lines first. There may be none.
    pub matches: &'a [Match],
    /// The headline under the photos. Their names and a legend follow it.
    pub caption: &'a str,
    /// A plane's shared area is outlined, and colouring by residual needs a model.
    pub model: Option<&'a Model>,
    /// The largest plane of a 3-D scene. The matches on it are outlined.
    pub plane: Option<&'a Homography>,
    /// Whether each match is right. Right ones are then solid blue and end in dots, and wrong ones
    /// are dashed orange and end in crosses. Each kind gets its share of the lines.
    pub right: Option<&'a [bool]>,
}

impl<'a> Overlay<'a> {
    /// An overlay without a model or a truth.
    pub fn new(subjects: [Subject<'a>; 2], matches: &'a [Match], caption: &'a str) -> Self {
        Self { subjects, matches, caption, model: None, plane: None, right: None }
    }

    /// The picture, as the bytes of a file.
    pub fn render(&self, options: &Options) -> Result<Vec<u8>, RenderError> {
        options.validate()?;
        self.scene(None, options)?.encode(options.format)
    }

    pub(super) fn pair(&self, options: &Options) -> Pair {
        Pair::new(self.subjects.map(|subject| subject.size), options.width)
    }

    pub(super) fn palette(&self, options: &Options, stacked: bool) -> Result<Palette, RenderError> {
        Palette::new(options.colouring, self.matches, self.model, self.subjects[0].size, stacked)
    }

    /// The corners, in A and in B, of the convex hull of the matches on the largest plane.
    fn main_plane(&self) -> Option<Vec<[Point; 2]>> {
        let (plane, visible) = (self.plane?, self.subjects[1].size.visible_miss());
        let on_it = self.matches.iter().filter(|one| plane.apply(one.a).distance(one.b) <= visible);
        let pixels =
            on_it.map(|one| imageproc::point::Point::new(one.a.x.round() as i32, one.a.y.round() as i32));
        let hull = imageproc::geometry::convex_hull(pixels.collect::<Vec<_>>());
        Some(
            hull.iter()
                .map(|corner| Point::new(corner.x.into(), corner.y.into()))
                .map(|a| [a, plane.apply(a)])
                .collect(),
        )
    }

    pub(super) fn scene(&self, rejected: Option<&[Match]>, options: &Options) -> Result<Scene, RenderError> {
        let pair = self.pair(options);
        let (mut scene, palette) = (pair.scene(self.subjects), self.palette(options, pair.stacked)?);
        let (pen, total) = (Pen { pair: &pair, unit: scene.unit }, self.matches.len());
        let count = options.lines.unwrap_or((LINES * scene.unit.min(1.0)).round() as usize);
        let is_wrong = |index: usize| self.right.is_some_and(|right| right.get(index) == Some(&false));
        let colour = |index: usize| match self.right {
            Some(_) if is_wrong(index) => ORANGE,
            Some(_) => BLUE,
            None => palette.colour(&self.matches[index]),
        };

        let (wrong, mut right): (Vec<usize>, Vec<usize>) = (0..total).partition(|&index| is_wrong(index));
        if palette.meaning().is_some() {
            // Lines that show quality must be a fair sample, and not the best matches.
            right.sort_unstable_by_key(|index| index.reverse_bits());
        }
        let mut legend = match self.right {
            Some(_) => vec![
                Key::Solid(BLUE, format!("{} right", grouped(right.len()))),
                Key::Dashed(ORANGE, format!("{} wrong", grouped(wrong.len()))),
            ],
            None => Vec::from_iter(palette.meaning().map(Key::Quality)),
        };
        let wrong_lines = (count.min(total) * wrong.len()).div_ceil(total.max(1));
        let mut lines = spread(self.matches, right, count - wrong_lines);
        lines.extend(spread(self.matches, wrong, wrong_lines));

        let mut has_line = vec![false; total];
        lines.iter().for_each(|&index| has_line[index] = true);
        let step = if options.format == Format::Html { 1 } else { total.div_ceil(DOTS).max(1) };
        let dots = (0..total).step_by(step).filter(|&index| !has_line[index]);
        scene
            .matches
            .extend(dots.map(|index| pen.dots(&self.matches[index], colour(index), is_wrong(index))));
        scene.matches.extend(
            lines.iter().map(|&index| pen.line(&self.matches[index], colour(index), is_wrong(index))),
        );
        if lines.len() < total {
            legend.push(Key::Note(format!("{} drawn as lines", grouped(lines.len()))));
        }

        if let Some(rejected) = rejected {
            let chosen = spread(rejected, 0..rejected.len(), count.div_ceil(2));
            scene.matches.extend(chosen.iter().map(|&index| pen.line(&rejected[index], WHITE, true)));
            legend.push(Key::Dashed(
                WHITE,
                format!("{} of {} rejected", grouped(chosen.len()), grouped(rejected.len())),
            ));
        }
        if let Some(b_from_a) = self.model.and_then(Model::plane).filter(|_| total > 0) {
            let sizes = self.subjects.map(|subject| subject.size);
            let in_a = clip::shared_area(b_from_a, sizes, resample::middle(self.matches));
            let in_b = in_a.iter().map(|&corner| b_from_a.apply(corner)).collect();
            scene.marks.extend(pen.outline(0, in_a).into_iter().chain(pen.outline(1, in_b)));
            legend.push(Key::Solid(WHITE, "shared area".to_owned()));
        }
        if let Some(corners) = self.main_plane().filter(|corners| corners.len() > 2) {
            let [in_a, in_b] = [0, 1].map(|side| corners.iter().map(|corner| corner[side]).collect());
            scene.marks.extend(pen.outline(0, in_a).into_iter().chain(pen.outline(1, in_b)));
            legend.push(Key::Solid(WHITE, "largest plane".to_owned()));
        }
        Ok(scene.captioned(self.caption, self.subjects, legend))
    }
}

/// Makes the marks of matches on a pair of photos.
pub(super) struct Pen<'a> {
    pub pair: &'a Pair,
    pub unit: f64,
}

impl Pen<'_> {
    pub fn ends(&self, found: &Match) -> [Point; 2] {
        [self.pair.frames[0].place(found.a), self.pair.frames[1].place(found.b)]
    }

    /// A dot with a dark rim, which shows on any photo.
    pub fn knob(&self, centre: Point, colour: Colour) -> [Mark; 2] {
        let disc = |radius, colour| Mark::circle(centre, radius * self.unit, Ink::Fill, colour);
        [disc(4.3, BACKGROUND).faded(0.8), disc(3.1, colour)]
    }

    fn cross(&self, centre: Point, reach: f64, width: f64, colour: Colour) -> Mark {
        let arm = |x: f64, y: f64| centre + Point::new(x, y) * (reach * self.unit);
        let points = [arm(-1.0, -1.0), arm(1.0, 1.0), centre, arm(1.0, -1.0), arm(-1.0, 1.0)];
        Mark::path(points, Ink::Solid { width: width * self.unit }, colour)
    }

    fn dots(&self, found: &Match, colour: Colour, wrong: bool) -> DrawnMatch {
        let dot = |end| match wrong {
            true => self.cross(end, 2.4, 1.2, colour),
            false => Mark::circle(end, 1.5 * self.unit, Ink::Fill, colour),
        };
        DrawnMatch { source: *found, marks: self.ends(found).map(dot).into() }
    }

    fn line(&self, found: &Match, colour: Colour, wrong: bool) -> DrawnMatch {
        let (ends, width) = (self.ends(found), 1.6 * self.unit);
        let ink = if wrong { Ink::Dashed { width } } else { Ink::Solid { width } };
        let end = |end| match wrong {
            true => [self.cross(end, 4.6, 4.0, BACKGROUND).faded(0.8), self.cross(end, 4.0, 2.0, colour)],
            false => self.knob(end, colour),
        };
        let line = Mark::path(ends, ink, colour);
        DrawnMatch {
            source: *found,
            marks: [line].into_iter().chain(ends.into_iter().flat_map(end)).collect(),
        }
    }

    fn outline(&self, side: usize, corners: Vec<Point>) -> [Mark; 2] {
        // Going round past the first corner joins it like the others.
        let ring = corners.iter().chain(corners.iter().take(2));
        let ring: Vec<Point> = ring.map(|&corner| self.pair.frames[side].place(corner)).collect();
        let stroke =
            |width: f64, colour| Mark::path(ring.clone(), Ink::Solid { width: width * self.unit }, colour);
        [stroke(4.0, BACKGROUND).faded(0.5), stroke(2.0, WHITE)]
    }
}
