//! Former names, kept until their callers have moved.

#[deprecated(note = "RestartCause")]
pub type Cause = super::RestartCause;
#[deprecated(note = "NoRestartReason")]
pub type Withheld = super::NoRestartReason;
#[deprecated(note = "RestartStreak")]
pub type Streak = super::RestartStreak;
#[deprecated(note = "RestartPhase")]
pub type Phase = super::RestartPhase;
#[deprecated(note = "SeatDeath")]
pub type Death = super::SeatDeath;
#[deprecated(note = "AlertDelivery")]
pub type Delivery = super::AlertDelivery;
#[deprecated(note = "AlertChannel")]
pub type Channel = super::AlertChannel;
