//! Words that are printed in a colour of their own.

pub(crate) use rig_model::Tone;
use rig_model::{BoundaryState, CheckResult, OutcomeKind, RigResult, SeatState};

pub(crate) trait Toned: std::fmt::Display {
    fn tone(&self) -> Tone;
}

macro_rules! toned_by_the_model {
    ($($word:ty),+) => {
        $(impl Toned for $word {
            fn tone(&self) -> Tone {
                <$word>::tone(*self)
            }
        })+
    };
}

toned_by_the_model!(BoundaryState, CheckResult, RigResult, SeatState, OutcomeKind);
