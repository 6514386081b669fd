//! Proof that a prompt reached the model: it is in the conversation as a prompt, not quoted.

use rig_model::Token;
use rig_runtime::Fact;
use serde::{Deserialize, Serialize};

use crate::conversation::Part;
use crate::lines::{LiveFile, parse};
use crate::vault::sound_packs;
use crate::{Baseline, Conversation, Result};

/// How many bytes before a mark show that the file is still the one that was marked.
const WITNESS: u64 = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Delivery {
    Absent,
    /// It waits inside the runtime, or did when the runtime was killed.
    Queued,
    Sent,
}

/// A place in a conversation. The default is its beginning.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    part: Option<Token>,
    offset: u64,
    witness: String,
}

impl Conversation {
    /// The conversation's present end.
    pub fn mark(&self) -> Result<Mark> {
        let main = self.parts(&self.ledger(&Baseline::default())?)?.pop();
        let Some(Part { id, live: Some(live), .. }) = main else { return Ok(Mark::default()) };
        let offset = if live.is_compressed() { 0 } else { live.stamp.length };
        Ok(Mark { part: Some(id), offset, witness: witness(&live, offset)? })
    }

    /// Whether the vault has every byte of the file that the runtime appends to.
    pub fn is_all_in_vault(&self) -> Result<bool> {
        let ledger = self.ledger(&Baseline::default())?;
        let Some(main) = self.parts(&ledger)?.pop() else { return Ok(false) };
        let Some(held) = ledger.newest(&main.id) else { return Ok(false) };
        let extent = &held.edition.extent;
        main.live
            .map_or(Ok(true), |it| Ok(it.stamp.length <= extent.length && it.continues(extent)?))
    }

    /// Looks for a prompt that holds `needle`. Where the file was cut, replaced or deleted since
    /// the mark, all of it is searched and the vault too, so the needle must be unique.
    pub fn find_prompt(&self, needle: &str, since: &Mark) -> Result<Delivery> {
        // Any other character may be escaped in the file.
        let words = needle.split(|c: char| !c.is_ascii_alphanumeric() && !" -_".contains(c));
        let plain =
            memchr::memmem::Finder::new(words.max_by_key(|it| it.len()).unwrap_or_default());
        let judge = |line: &[u8]| {
            let Some(record) = plain.find(line).and_then(|_| parse(self.format, line)) else {
                return Delivery::Absent;
            };
            let is_queued =
                |fact: &Fact| matches!(fact, Fact::Queued(text) if text.contains(needle));
            #[expect(clippy::disallowed_methods, reason = "only a yes or a no leaves here")]
            match record.prompt() {
                Some(prompt) if prompt.unredacted().contains(needle) => Delivery::Sent,
                _ if record.facts.iter().any(is_queued) => Delivery::Queued,
                _ => Delivery::Absent,
            }
        };

        let ledger = self.ledger(&Baseline::default())?;
        let mut found = Delivery::Absent;
        for part in self.parts(&ledger)?.iter().rev() {
            let is_marked = since.part.as_ref() == Some(&part.id);
            let editions = ledger.editions(&part.id);
            let (mut sources, mut needs_vault) = (Vec::new(), true);
            if let Some(live) = &part.live {
                let is_in_place = is_marked && witness(live, since.offset)? == since.witness;
                sources.push(live.lines_from(if is_in_place { since.offset } else { 0 })?);
                needs_vault = !matches!(editions, [only] if live.continues(&only.edition.extent)?);
            }
            if needs_vault {
                for pack in sound_packs(editions)?.unwrap_or_default() {
                    sources.push(pack.lines()?);
                }
            }
            for mut lines in sources {
                while found != Delivery::Sent
                    && let Some(line) = lines.next()?
                {
                    found = found.max(judge(line));
                }
            }
            if is_marked {
                break;
            }
        }
        Ok(found)
    }
}

fn witness(live: &LiveFile, offset: u64) -> Result<String> {
    let start = offset.saturating_sub(WITNESS);
    Ok(blake3::hash(&live.bytes(start, offset)?).to_hex()[..16].to_owned())
}
