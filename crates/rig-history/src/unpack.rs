//! The bytes in a pack, for a reader that does not care what they mean.

use std::path::Path;

use crate::Result;
use crate::lines::Extent;
use crate::salvage::salvage;

/// Every line of a pack of any kind, also those that no branch of its conversation holds any more.
pub fn each_packed_line(pack: &Path, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let Some(pack) = salvage(pack, &Extent::default(), None)? else { return Ok(()) };
    let mut lines = pack.lines()?;
    while let Some(line) = lines.next()? {
        visit(line);
    }
    Ok(())
}
