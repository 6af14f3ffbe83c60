//! Numbers as people read them, on the command line and in the report.

/// A count with thousands separators.
pub fn thousands(count: u64) -> String {
    let mut text = count.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}
