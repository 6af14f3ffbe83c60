//! Pages in, PNGs out sooner: drawn while layout goes on, or over what was drawn a turn ago.
//!
//! Either way the bytes are those that drawing the page afresh gives.

use std::sync::Arc;

use rayon::Yield;

use super::page::{Content, Early, Page};
use super::raster::Bitmap;

/// When a page that has filled up is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drawing {
    /// When its PNG is asked for, which may be never.
    OnRequest,
    /// At once, if a thread is idle.
    Ahead,
}

impl Page {
    /// The frame: a palette PNG of at most 500,000 bytes.
    pub fn png(&self) -> Vec<u8> {
        // While another thread is drawing this page, there may be others to draw or to write.
        let early = &self.content.early;
        while early.try_lock().is_err() && rayon::yield_now() == Some(Yield::Executed) {}
        match early.lock().map(|mut early| std::mem::replace(&mut *early, Early::Over)) {
            Ok(Early::Drawn(size, png)) if size == self.size => png,
            _ => self.bitmap().png(),
        }
    }

    /// Offers the page to an idle thread. The offer lapses once the page is asked for or dropped.
    pub(super) fn draw_ahead(&self) {
        let Self { size, chars, turns, profile, .. } = *self;
        let content = Arc::downgrade(&self.content);
        let draw = move |content: Arc<Content>| {
            let page = Self { size, chars, turns, profile, content };
            // Nothing under the lock waits for the pool, whose next job might want this page.
            if let Ok(mut early) = page.content.early.lock()
                && matches!(*early, Early::Open)
            {
                page.digest();
                let mut bitmap = Bitmap::blank(&page);
                bitmap.draw(&page, 0);
                *early = Early::Drawn(size, bitmap.png());
            }
        };
        rayon::spawn(move || content.upgrade().map_or((), draw));
    }
}

/// Keeps the pixels of the page that it drew last, so that a page that grew needs only its new rows.
#[derive(Default)]
pub struct Easel(Option<(Page, Bitmap)>);

impl Easel {
    pub fn png(&mut self, page: &Page) -> Vec<u8> {
        let (kept, mut bitmap) = match self.0.take() {
            Some((old, bitmap)) => (page.rows_shared_with(&old), bitmap),
            None => (0, Bitmap::blank(page)),
        };
        bitmap.draw(page, kept);
        self.0.insert((page.clone(), bitmap)).1.png()
    }
}
