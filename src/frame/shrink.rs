//! A frame in, the same pixels in fewer bytes out, for frames that are uploaded with every request.

use libdeflater::{CompressionLvl, Compressor, Decompressor};

/// Higher levels take several times as long, for about 2% more.
const LEVEL: i32 = 6;

/// `None` if the frame is not one that we encoded, or gets no smaller.
pub fn shrunk(frame: &[u8]) -> Option<Vec<u8>> {
    let reader = png::Decoder::new(std::io::Cursor::new(frame)).read_info().ok()?;
    let info = reader.info().clone();
    // Our frames have one chunk of data, which only the end follows.
    let start = memchr::memmem::find(frame, b"IDAT")? + 4;
    let mut scanlines = vec![0; info.raw_bytes()];
    Decompressor::new().zlib_decompress(frame.get(start..)?, &mut scanlines).ok()?;
    let mut data = vec![0; frame.len() - start];
    let len = Compressor::new(CompressionLvl::new(LEVEL).ok()?)
        .zlib_compress(&scanlines, &mut data)
        .ok()?;
    let mut file = Vec::with_capacity(start + len + 16);
    let mut writer = png::Encoder::with_info(&mut file, info).ok()?.write_header().ok()?;
    writer.write_chunk(png::chunk::IDAT, &data[..len]).ok()?;
    drop(writer);
    (file.len() < frame.len()).then_some(file)
}
