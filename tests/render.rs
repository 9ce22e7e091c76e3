//! Pictures show matches where they are, in every format.

use std::io::Cursor;

use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageEncoder, ImageReader, Luma, Rgb, RgbImage};
use tiepoint::features::Keypoint;
use tiepoint::geometry::{Fundamental, Homography, Model};
use tiepoint::photo::{Photo, Raster, ReadOptions};
use tiepoint::pipeline::{Found, Outcome, Reason, RoundOne, Step, Tentative, Verdict};
use tiepoint::render::{self, Colouring, Format, Options, Overlay, RenderError, Subject, View, WarpFormat};
use tiepoint::types::{Linear, Match, Measurement, Point, Size};

const COLOUR: ReadOptions = ReadOptions { max_pixels: 500_000_000, colour: true };
const VIEWS: [View; 7] =
    [View::Lines, View::Keypoints, View::Patches, View::Blend, View::Checker, View::Epipolar, View::Count];
const ASTRONAUTS: [&str; 2] = ["assets/astronaut.jpg", "assets/astronaut-warped.jpg"];

fn astronaut_homography() -> Homography {
    let text = std::fs::read_to_string("assets/astronaut-homography.txt").unwrap();
    let mut numbers = text.split_whitespace().map(|word| word.parse().unwrap());
    Homography::from([[(); 3]; 3].map(|row| row.map(|()| numbers.next().unwrap())))
}

fn shift(x: f64, y: f64) -> Homography {
    [[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]].into()
}

/// A grid of exact matches under a map.
fn planted(map: Homography, [size_a, size_b]: [Size; 2]) -> Outcome {
    let corner = size_a.corners()[2];
    let grid = (0..400)
        .map(|at| Point::new(f64::from(at % 20) * corner.x, f64::from(at / 20) * corner.y) * (1.0 / 19.0));
    let matches: Vec<Match> = grid
        .map(|a| Match { a, b: map.apply(a), confidence: 0.99, b_from_a: map.local_map(a) })
        .filter(|found| size_b.contains(found.b))
        .collect();
    let keypoint = |position| Keypoint { position, frame: Linear::IDENTITY, strength: 1.0, place: 0 };
    let tentative =
        |at| Tentative { in_order: 0.5, a: at, b: at, cost: 1.0, probability: 0.9, rejected: at % 9 == 0 };
    let round_one = RoundOne {
        keypoints_a: matches.iter().map(|found| keypoint(found.a)).collect(),
        keypoints_b: matches.iter().map(|found| keypoint(found.b)).collect(),
        increments: (0..matches.len()).map(|at| at as f64).collect(),
        count_by_increments: matches.len() / 2,
        count_by_order: matches.len(),
        matches: (0..matches.len()).map(tentative).collect(),
    };
    let verdict = Verdict::Match(Found {
        plane: None,
        measurement: Measurement::Patches,
        expected_error: None,
        confirming: 0,
        warnings: Vec::new(),
        model: Some(Model::Homography(map)),
        matches,
        residual: Some(0.0),
        coverage: [1.0; 2],
        overlap: [1.0; 2],
        evidence: 99.0,
        step: Step::First,
        mirrored: false,
    });
    Outcome { size_a, size_b, verdict, rivals: Vec::new(), round_one, timings: Vec::new() }
}

fn with_model(mut outcome: Outcome, model: Option<Model>) -> Outcome {
    if let Verdict::Match(found) = &mut outcome.verdict {
        found.model = model;
    }
    outcome
}

fn rectified() -> Model {
    Model::Fundamental(Fundamental::from([[0.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]]))
}

fn astronauts() -> ([Photo; 2], Outcome) {
    let photos = ASTRONAUTS.map(|path| Photo::open(path, &COLOUR).unwrap());
    let outcome = planted(astronaut_homography(), photos.each_ref().map(Photo::size));
    (photos, outcome)
}

fn subjects(photos: &[Photo; 2]) -> [Subject<'_>; 2] {
    photos.each_ref().map(|photo| Subject::new(photo, "photo.jpg"))
}

fn small(format: Format) -> Options {
    Options { format, width: Some(600), ..Options::default() }
}

/// A PNG file with an EXIF orientation and a colour profile.
fn png_file(image: &DynamicImage, orientation: u8, profile: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut encoder = PngEncoder::new(file.as_file());
    let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[orientation], &[0; 7]];
    encoder.set_exif_metadata(exif.concat()).unwrap();
    encoder.set_icc_profile(profile.to_vec()).unwrap();
    image.write_with_encoder(encoder).unwrap();
    file
}

/// The centre of what `weight` picks out near a place, with the picture's corner at (0, 0).
fn centroid(picture: &RgbImage, near: Point, weight: impl Fn(u32, u32) -> f64) -> Point {
    let (mut sum, mut total) = (Point::default(), 0.0);
    for (x, y, _) in picture.enumerate_pixels() {
        let centre = Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5);
        if centre.distance(near) < 30.0 {
            (sum, total) = (sum + centre * weight(x, y), total + weight(x, y));
        }
    }
    sum * total.recip()
}

#[test]
fn lines_end_on_their_matches_pixels() {
    let cases = [((400, 300), (400, 300), 1), ((2400, 1800), (150, 200), 6), ((900, 200), (1300, 400), 3)];
    for (size_a, size_b, orientation) in cases {
        // Each photo is black, with a white square around its end of the match.
        let spotted = |(width, height): (u32, u32), orientation| {
            let (x, y, reach) = (width / 3, height * 2 / 3, width / 80);
            let white = |u: u32, v: u32| u.abs_diff(x) <= reach && v.abs_diff(y) <= reach;
            let upright = DynamicImage::from(ImageBuffer::from_fn(width, height, |u, v| {
                Luma([255 * u8::from(white(u, v))])
            }));
            let stored = match orientation {
                6 => upright.rotate270(),
                3 => upright.rotate180(),
                _ => upright,
            };
            (
                Photo::open(png_file(&stored, orientation, &[]), &COLOUR).unwrap(),
                Point::new(x.into(), y.into()),
            )
        };
        let ((photo_a, a), (photo_b, b)) = (spotted(size_a, 1), spotted(size_b, orientation));
        let (photos, matches) =
            ([photo_a, photo_b], [Match { a, b, confidence: 1.0, b_from_a: Linear::IDENTITY }]);
        let draw = |matches: &[Match], format| {
            Overlay::new(subjects(&photos), matches, "")
                .render(&Options { format, ..Options::default() })
                .unwrap()
        };
        let pixels =
            |matches: &[Match]| image::load_from_memory(&draw(matches, Format::Png)).unwrap().into_rgb8();
        let (bare, drawn) = (pixels(&[]), pixels(&matches));

        let svg = String::from_utf8(draw(&matches, Format::Svg)).unwrap();
        let line = svg.split("<g><polyline points=\"").nth(1).unwrap().split('"').next().unwrap();
        let numbers: Vec<f64> = line.split([' ', ',']).map(|word| word.parse().unwrap()).collect();
        assert_eq!(numbers.len(), 4);
        for end in numbers.chunks(2).map(|end| Point::new(end[0], end[1])) {
            let spot = centroid(&bare, end, |x, y| bare[(x, y)][0].into());
            assert!(spot.distance(end) < 0.2, "{size_b:?}: the spot is at {spot:?}, the end at {end:?}");
            // Only the dot is wide enough to have the pure colour on a pixel and all round it.
            let colour = drawn[(end.x as u32, end.y as u32)];
            let around = |x: u32, y: u32| [(x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            let dot =
                centroid(&drawn, end, |x, y| f64::from(around(x, y).map(|at| drawn[at]) == [colour; 5]));
            assert!(dot.distance(end) < 0.5, "{size_b:?}: the dot is at {dot:?}, the end at {end:?}");
        }
    }
}

#[test]
fn wide_photos_are_stacked_and_tall_ones_stand_side_by_side() {
    for (size, stacked) in [(Size::new(900, 200), true), (Size::new(300, 400), false)] {
        let photos = [0, 255].map(|level| Photo::from_luma(size, vec![level; size.area() as usize]).unwrap());
        let png = Overlay::new(subjects(&photos), &[], "").render(&Options::default()).unwrap();
        let picture = image::load_from_memory(&png).unwrap().into_rgb8();
        assert_eq!(picture[(picture.width() - 5, 5)], Rgb([if stacked { 0 } else { 255 }; 3]));
    }
}

#[test]
fn every_view_draws_odd_sizes_and_no_match() {
    for sizes in [[(1, 1), (1, 1)], [(1, 5000), (40, 30)], [(3000, 2), (2, 3000)]] {
        let sizes = sizes.map(|(width, height)| Size::new(width, height));
        let photos = sizes.map(|size| Photo::from_luma(size, vec![99; size.area() as usize]).unwrap());
        let plane = planted(shift(0.0, 0.0), sizes);
        let none = Outcome {
            verdict: Verdict::NoMatch(Reason::Chance),
            round_one: RoundOne::default(),
            ..plane.clone()
        };
        for view in VIEWS {
            let matched = if view == View::Epipolar {
                with_model(plane.clone(), Some(rectified()))
            } else {
                plane.clone()
            };
            for (outcome, lines) in [(&matched, None), (&matched, Some(0)), (&none, Some(usize::MAX))] {
                let options = Options { width: Some(200), lines, rejected: true, ..Options::default() };
                let png = render::draw(subjects(&photos), outcome, view, &options).unwrap();
                assert_eq!(image::load_from_memory(&png).unwrap().width(), 200, "{view} of {sizes:?}");
            }
        }
    }
}

#[test]
fn the_caption_gives_the_model_or_the_reason() {
    let (photos, outcome) = astronauts();
    let svg = |outcome: &Outcome| {
        let options = Options { format: Format::Svg, lines: Some(7), ..Options::default() };
        String::from_utf8(render::draw(subjects(&photos), outcome, View::Lines, &options).unwrap()).unwrap()
    };
    let matched = svg(&outcome);
    assert!(matched.contains(&format!(">{} matches · homography · ", outcome.matches().len())));
    assert!(matched.contains(">shared area<") && matched.contains("photo.jpg"));
    assert_eq!(matched.matches("<g><polyline").count(), 7);
    let refused = svg(&Outcome { verdict: Verdict::NoMatch(Reason::Ambiguous), ..outcome });
    assert!(refused.contains(&format!(">No match: {}<", Reason::Ambiguous)));
    assert_eq!((refused.matches("<image").count(), refused.matches("<g").count()), (2, 0));
}

#[test]
fn a_view_that_the_model_cannot_give_names_one_that_it_can() {
    let (photos, plane) = astronauts();
    let [scene, free] = [Some(rectified()), None].map(|model| with_model(plane.clone(), model));
    for (outcome, view, other) in [
        (&plane, View::Epipolar, View::Blend),
        (&scene, View::Checker, View::Epipolar),
        (&free, View::Blend, View::Lines),
    ] {
        let draw = |view| render::draw(subjects(&photos), outcome, view, &small(Format::Jpeg));
        assert!(draw(view).unwrap_err().to_string().contains(&format!("--view {other}")));
        assert!(draw(other).unwrap().starts_with(b"\xff\xd8"));
    }
    let options = Options { colouring: Colouring::Residual, ..Options::default() };
    assert!(matches!(
        render::draw(subjects(&photos), &free, View::Lines, &options),
        Err(RenderError::NoResiduals)
    ));
}

#[test]
fn names_stay_text() {
    let (photos, outcome) = astronauts();
    let name = "</svg><script>x</script>&\u{1}";
    for format in [Format::Svg, Format::Html] {
        let overlay = Overlay::new([Subject::new(&photos[0], name); 2], outcome.matches(), name);
        let page = String::from_utf8(overlay.render(&small(format)).unwrap()).unwrap();
        assert!(page.contains("&lt;script&gt;x&lt;/script&gt;&amp;"));
        assert!(!page.contains("<script>x") && !page.contains('\u{1}'));
    }
}

#[test]
fn wrong_matches_differ_in_shape_as_well_as_colour() {
    let (photos, outcome) = astronauts();
    let overlay = Overlay::new(subjects(&photos), &outcome.matches()[..3], "");
    let svg = Overlay { right: Some(&[true, false, true]), ..overlay }.render(&small(Format::Svg)).unwrap();
    let svg = String::from_utf8(svg).unwrap();
    let dashed = svg.lines().filter(|line| line.starts_with("<g>")).map(|line| line.contains("dasharray"));
    assert_eq!(dashed.collect::<Vec<_>>(), [false, false, true]);
    assert!(svg.contains(">2 right<") && svg.contains(">1 wrong<"));
}

#[test]
fn pictures_do_not_depend_on_the_number_of_threads() {
    let (photos, outcome) = astronauts();
    for view in [View::Lines, View::Blend] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| render::draw(subjects(&photos), &outcome, view, &Options::default()).unwrap())
        });
        assert!(one == three, "{view}");
    }
}

#[test]
fn a_warp_keeps_depth_and_profile_and_is_transparent_where_b_ends() {
    let level = |x: f64, y: f64| 20_000.0 + 9000.0 * (x / 9.0).sin() + 50.0 * y;
    let b = ImageBuffer::from_fn(200, 150, |x, y| Rgb([level(x.into(), y.into()).round() as u16, 1001, 3]));
    let profile = [[0; 16].as_slice(), b"RGB and the rest of a profile"].concat();
    let b = Raster::open(png_file(&DynamicImage::from(b).rotate270(), 6, &profile), &COLOUR).unwrap();
    let outcome = planted(shift(30.5, 2.25), [Size::new(180, 140), Size::new(200, 150)]);
    for format in [WarpFormat::Png, WarpFormat::Tiff] {
        let file = Cursor::new(render::warp(&b, &outcome, format).unwrap());
        let mut decoder = ImageReader::new(file).with_guessed_format().unwrap().into_decoder().unwrap();
        assert_eq!(decoder.icc_profile().unwrap().as_ref(), Some(&profile), "{format:?}");
        let DynamicImage::ImageRgba16(warped) = DynamicImage::from_decoder(decoder).unwrap() else {
            panic!("{format:?} lost the depth");
        };
        assert_eq!(warped.dimensions(), (180, 140));
        for (x, y, pixel) in warped.enumerate_pixels() {
            assert_eq!(pixel[3], if x <= 169 { u16::MAX } else { 0 });
            let expected = level(f64::from(x) + 30.5, f64::from(y) + 2.25);
            assert!(x > 166 || (f64::from(pixel[0]) - expected).abs() < 3.0 && pixel[1] == 1001, "{x}, {y}");
        }
    }
    let jpeg =
        image::load_from_memory(&render::warp(&b, &outcome, WarpFormat::Jpeg).unwrap()).unwrap().into_rgb8();
    assert!(jpeg[(50, 50)][0].abs_diff((level(80.5, 52.25) / 256.0) as u8) < 4 && jpeg[(178, 50)][0] < 4);
}

#[test]
fn floats_are_warped_into_tiff_only() {
    let b = Raster::from(DynamicImage::from(ImageBuffer::from_pixel(20, 20, Rgb([-5.0_f32, 0.5, 700.0]))));
    let outcome = planted(shift(0.5, 0.0), [Size::new(20, 20); 2]);
    let warped = image::load_from_memory(&render::warp(&b, &outcome, WarpFormat::Tiff).unwrap()).unwrap();
    assert_eq!(warped.as_rgba32f().unwrap()[(9, 9)].0, [-5.0, 0.5, 700.0, 1.0]);
    assert!(matches!(render::warp(&b, &outcome, WarpFormat::Png), Err(RenderError::FloatsNeedTiff)));
}

#[cfg(all(feature = "cli", target_os = "linux"))]
mod command_line {
    use std::fs;
    use std::process::{Command, Output, Stdio};

    use super::ASTRONAUTS;

    fn run(arguments: &[&str], stdout: impl Into<Stdio>) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tiepoint"));
        command.arg("match").args(arguments).stdout(stdout).output().unwrap()
    }

    fn assert_refused(run: &Output, cause: &str) {
        let message = String::from_utf8_lossy(&run.stderr);
        assert!(message.contains(cause) && message.lines().count() == 1, "{message}");
        assert_eq!(run.status.code(), Some(2));
    }

    #[test]
    fn the_overlay_and_the_warp_come_from_one_run() {
        let (folder, [a, b]) = (tempfile::tempdir().unwrap(), ASTRONAUTS);
        let warped = folder.path().join("warped.TIF");
        let done =
            run(&[a, b, "-o", "-", "--width", "500", "--warp", warped.to_str().unwrap()], Stdio::piped());
        assert!(done.status.success() && done.stderr.is_empty(), "{}", String::from_utf8_lossy(&done.stderr));
        assert!(
            done.stdout.ends_with(b"IEND\xae\x42\x60\x82"),
            "standard output holds more than the picture"
        );
        assert_eq!(image::load_from_memory(&done.stdout).unwrap().width(), 500);

        // B is A darkened, so once aligned their levels rise and fall together.
        let (a, b) = (image::open(a).unwrap().into_luma8(), image::open(warped).unwrap().into_luma_alpha8());
        let covered = a.iter().zip(b.pixels()).filter(|(_, b)| b[1] == 255);
        let levels: Vec<[f64; 2]> = covered.map(|(&a, b)| [a.into(), b[0].into()]).collect();
        let mean = |of: fn(&[f64; 2]) -> f64| levels.iter().map(of).sum::<f64>() / levels.len() as f64;
        let (x, y) = (mean(|[x, _]| *x), mean(|[_, y]| *y));
        let spread = (mean(|[x, _]| x * x) - x * x) * (mean(|[_, y]| y * y) - y * y);
        assert!((mean(|[x, y]| x * y) - x * y) / spread.sqrt() > 0.98);
    }

    #[test]
    fn outputs_are_checked_before_the_photos_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let [input, new, gif, lost] = ["in.png", "new.png", "new.gif", "none/new.png"]
            .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
        fs::write(&input, "not a photo").unwrap();
        for (flags, cause) in [
            (["-o", &input, "--lines", "5"], "would overwrite the input"),
            (["-o", &new, "--warp", &input], "would overwrite the input"),
            (["-o", &new, "--warp", &new], "same place"),
            (["-o", &new, "--json", &new], "same place"),
            (["-o", &gif, "--lines", "5"], "must end in .png"),
            (["-o", &lost, "--lines", "5"], "folder does not exist"),
            (["-o", &new, "--width", "5"], "--width"),
            (["--warp", &new, "--model", "fundamental"], "needs a plane"),
        ] {
            assert_refused(&run(&[[&*input; 2].as_slice(), &flags].concat(), Stdio::null()), cause);
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
        let arguments = [ASTRONAUTS[0], ASTRONAUTS[1], "-o", "-", "--width", "300"];
        assert_refused(
            &run(&arguments, fs::File::options().write(true).open("/dev/full").unwrap()),
            "cannot write",
        );
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = run(&arguments, writer);
        assert!(closed.status.success() && closed.stderr.is_empty());
    }
}
