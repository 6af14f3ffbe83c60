//! Draws ASCII in every face, so that English text needs no font at run time.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs, io};

#[path = "src/frame/font/draw.rs"]
mod draw;
#[path = "src/frame/font/face.rs"]
#[expect(dead_code, reason = "only layout needs the space between rows")]
mod face;

use draw::GlyphSource;
use face::{BUILT_IN, FACES, Face, PHASES, Width};

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let out = Path::new(&out);
    let mut tables = String::from("[");
    // Part of each frame's digest, so that a frame drawn in other glyphs is never reused.
    let mut glyphs = DefaultHasher::new();
    for (index, face) in FACES.iter().enumerate() {
        let (mut advances, mut starts, mut coverage) = (Vec::new(), vec![0], Vec::new());
        for code in 0..BUILT_IN {
            let (advance, bitmaps) = built_in(face, code);
            advances.push(advance);
            coverage.extend(bitmaps.iter().cycle().take(PHASES).flatten());
            starts.push(coverage.len());
        }
        glyphs.write(&advances);
        glyphs.write(&coverage);
        fs::write::<_, Vec<u8>>(out.join(format!("{index}.bin")), coverage)?;
        let coverage = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{index}.bin"))"#);
        let fields = format!("advances: {advances:?}, starts: {starts:?}, coverage: {coverage}");
        write!(tables, "BuiltIn {{ {fields} }},").expect("a string takes any text");
    }
    fs::write(out.join("built_in.rs"), tables + "]")?;

    // Glyphs beyond ASCII are drawn from these at run time.
    for font in ["SnapSans.ttf", "SnapCJK.ttf", "6x10.hex"] {
        println!("cargo::rerun-if-changed=fonts/{font}");
        glyphs.write(&fs::read(Path::new("fonts").join(font))?);
    }
    println!("cargo::rustc-env=SNAP_GLYPHS={:016x}", glyphs.finish());
    Ok(())
}

/// The advance and the bitmaps of one built-in glyph.
fn built_in(face: &'static Face, code: usize) -> (u8, Vec<Vec<u8>>) {
    let source = GlyphSource::find(face, char::from((code % 128) as u8), Width::ALL[code / 128]);
    source.map_or_else(Default::default, |it| (it.metrics(face).advance, it.bitmaps(face)))
}
