//! Where each turn lies in the frames, and the frames and their previews as data for the page.

use std::io::Cursor;

use askama::filters::Safe;
use image::buffer::ConvertBuffer;
use image::{GrayImage, ImageFormat, ImageResult, Rgb, RgbImage, imageops};
use imageproc::drawing::draw_filled_rect_mut;
use imageproc::map::map_pixels2;
use imageproc::pixelops::interpolate;
use rayon::prelude::*;
use serde::Serialize;

use crate::bundle::{Bundle, Frame};
use crate::encoded::base64;
use crate::error::{Error, Result};
use crate::fold;
use crate::frame::{self, Page, Rect};
use crate::model::Size;
use crate::turn::TurnNo;

const PREVIEW_WIDTH_PX: u32 = 128;
/// The same as `--user`, `--evidence` and `--cut` in the style sheet.
const USER: Rgb<u8> = Rgb([0x25, 0x63, 0xeb]);
const EVIDENCE: Rgb<u8> = Rgb([0xf5, 0x9e, 0x0b]);
const CUT: Rgb<u8> = Rgb([0xdc, 0x26, 0x26]);

/// The part of one frame that a turn takes, or a gap of cut turns.
#[derive(Serialize)]
pub struct Outline {
    turns: [TurnNo; 2],
    frame: usize,
    /// The left, top, width and height of its part of each row.
    rows: Vec<[u32; 4]>,
}

/// A frame and its preview, each as a PNG in base64, which has nothing to escape.
pub struct Picture {
    pub png: Safe<String>,
    pub preview: Safe<String>,
}

/// A frame at the size of its preview, with no marks yet.
pub struct Thumbnail {
    plain: RgbImage,
    frame_width_px: u32,
}

/// Lays the bundle out again. It gives `None` if that is not how its frames were drawn.
pub fn outlines(bundle: &Bundle) -> Option<Vec<Outline>> {
    let manifest = &bundle.manifest;
    if manifest.frames.is_empty() {
        return Some(Vec::new());
    }
    let document = fold::fold(&bundle.turns, manifest.session.cwd.as_deref(), &manifest.cuts);
    let count = manifest.frames.len();
    let pages = frame::layout(&document, manifest.profile, manifest.frame_size, count).pages()?;
    let is_same =
        |(page, frame): (&Page, &Frame)| (page.chars, page.turns) == (frame.chars, frame.turns);
    if pages.len() != count || !pages.iter().zip(&manifest.frames).all(is_same) {
        return None;
    }
    let mut outlines = Vec::new();
    for (frame, page) in pages.iter().enumerate() {
        let first = document.passages.partition_point(|passage| passage.turns[1] < page.turns[0]);
        let turns = document.passages[first..].iter().map(|passage| passage.turns);
        for turns in turns.take_while(|turns| turns[0] <= page.turns[1]) {
            let row = |Rect { x, y, width, height }| [x, y, width, height];
            let rows = page.outline(turns[0]).into_iter().map(row).collect();
            outlines.push(Outline { turns, frame, rows });
        }
    }
    Some(outlines)
}

/// One for each frame.
pub fn thumbnails(bundle: &Bundle) -> Result<Vec<Thumbnail>> {
    let thumbnail = |(png, frame): (&Vec<u8>, &Frame)| {
        let (ink, Size { width, height }) = ink_of(png)
            .map_err(|cause| Error::Bundle(format!("{} is damaged: {cause}", frame.file)))?;
        let plain = imageops::thumbnail(&ink, PREVIEW_WIDTH_PX, scaled(height, width)).convert();
        Ok(Thumbnail { plain, frame_width_px: width })
    };
    bundle.frames.par_iter().zip(&bundle.manifest.frames).map(thumbnail).collect()
}

/// A length in a frame, as it is in the preview.
fn scaled(px: u32, frame_width_px: u32) -> u32 {
    (px * PREVIEW_WIDTH_PX).div_ceil(frame_width_px)
}

/// Each frame, with a preview that shows the cuts, where the user spoke, and the `evidence`.
pub fn pictures(
    bundle: &Bundle,
    thumbnails: &[Thumbnail],
    outlines: &[Outline],
    evidence: &[TurnNo],
) -> Result<Vec<Picture>> {
    let colour = |[turn, _]: [TurnNo; 2]| match bundle.turns[turn as usize - 1].role.is_users() {
        _ if super::cut_of(&bundle.manifest.cuts, turn).is_some() => Some(CUT),
        true => Some(USER),
        false => evidence.contains(&turn).then_some(EVIDENCE),
    };
    let picture = |(index, png): (usize, &Vec<u8>)| {
        let drawn = outlines.iter().filter(|outline| outline.frame == index);
        let marks = drawn.filter_map(|outline| Some((outline, colour(outline.turns)?)));
        let preview = preview(&thumbnails[index], marks).map_err(|cause| {
            Error::Bundle(format!("{} is damaged: {cause}", bundle.manifest.frames[index].file))
        })?;
        Ok(Picture { png: Safe(base64(png)), preview: Safe(base64(&preview)) })
    };
    bundle.frames.par_iter().enumerate().map(picture).collect()
}

fn preview<'a>(
    Thumbnail { plain, frame_width_px }: &Thumbnail,
    marks: impl Iterator<Item = (&'a Outline, Rgb<u8>)>,
) -> ImageResult<Vec<u8>> {
    let scaled = |px: u32| scaled(px, *frame_width_px);
    let mut marked = plain.clone();
    for (outline, colour) in marks {
        for &[x, y, width, height] in &outline.rows {
            // A row is under a pixel tall here, and one short message must still show.
            let row = imageproc::rect::Rect::at(scaled(x) as i32, scaled(y) as i32 - 1);
            draw_filled_rect_mut(
                &mut marked,
                row.of_size(scaled(width) + 2, scaled(height) + 2),
                colour,
            );
        }
    }
    let preview = map_pixels2(plain, &marked, |plain, marked| interpolate(plain, marked, 0.3));
    let mut png = Cursor::new(Vec::new());
    preview.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// A frame's size, and a narrower picture with one pixel for each of its packed bytes. More bits set
/// means more ink at either depth, which is all that a preview needs.
fn ink_of(png: &[u8]) -> Result<(GrayImage, Size), png::DecodingError> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
    let (width, height) = reader.info().size();
    let row_bytes = reader.output_line_size(width).ok_or(png::DecodingError::LimitsExceeded)?;
    let mut ink = GrayImage::new(row_bytes as u32, height);
    reader.next_frame(&mut ink)?;
    ink.iter_mut().for_each(|byte| *byte = 255 - 31 * byte.count_ones() as u8);
    Ok((ink, Size { width, height }))
}
