//! Images and other files in a message. Each leaves a placeholder in the text, and an image that
//! the user attached is also kept. Data that does not decode is no error.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Attachment;
use super::events::{Event, Events};
use super::json::{Json, Object};

/// The longest path or address that a placeholder repeats.
const MAX_PLACE_BYTES: usize = 2048;

/// A block that holds or names a file, in any client's spelling.
#[derive(Clone, Copy)]
pub(crate) struct Media<'a> {
    is_image: bool,
    mime: Json<'a>,
    /// Base64, bare or in a `data:` address.
    data: Json<'a>,
    /// A file name, path or address.
    place: Json<'a>,
}

impl<'a> Media<'a> {
    /// `inner` is the object in the block that describes the file, if there is one.
    pub fn new(block: &Object<'a>, inner: &Object<'a>) -> Self {
        let field = |keys: &[&str]| block.any_of(keys).or(inner.any_of(keys));
        let address = field(&["url", "fileUri", "file_uri"]).or(block.get("image_url"));
        let (inline, address) = match address.word().starts_with("data:") {
            true => (address, Json::default()),
            false => (Json::default(), address),
        };
        let mime = field(&["media_type", "mimeType", "mime_type", "mime"]);
        Self {
            is_image: block.kind().contains("image") || mime.word().starts_with("image"),
            mime,
            data: field(&["data"]).or(inline),
            place: field(&["filename", "title", "path", "file_id"]).or(address),
        }
    }

    fn decode(self) -> Option<Attachment> {
        let data = self.is_image.then(|| self.data.str())?;
        let base64 = data.split_once(',').map_or(&*data, |(_, base64)| base64);
        let bytes = STANDARD.decode(base64.trim()).ok()?;
        let extension = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xff, 0xd8, ..] => "jpg",
            [b'G', b'I', b'F', b'8', ..] => "gif",
            [b'R', b'I', b'F', b'F', ..] => "webp",
            _ => return None,
        };
        let file = format!("{}.{extension}", &blake3::hash(&bytes).to_hex()[..12]);
        Some(Attachment { file, bytes })
    }
}

impl Events<'_> {
    /// Keeps an image that the user attached, and returns the words that stand for it.
    pub fn attach(&mut self, media: Media) -> String {
        let Some(image) = media.decode() else { return self.placeholder(media) };
        let words = format!("[image: attachments/{}]", image.file);
        self.list.push(Event::Image(image));
        words
    }

    /// The words that stand for a file that is not kept.
    pub fn placeholder(&mut self, media: Media) -> String {
        self.list.push(Event::Placeholder);
        let mut words = String::from(if media.is_image { "[image" } else { "[file" });
        let about = [media.place, media.mime].map(Json::str);
        let known = about.iter().filter(|text| (1..=MAX_PLACE_BYTES).contains(&text.len()));
        for (index, text) in known.enumerate() {
            words += if index == 0 { ": " } else { ", " };
            words += text;
        }
        words + "]"
    }
}
