//! What comes back after a stop or a crash, judged by what the model is sent on the next prompt.

mod boundaries;
mod causes;
mod damage;
mod dialogs;
mod edits;
mod hidden_losses;
mod launches;
mod normal_use;
mod races;
mod reconcile;
mod rewinds;
mod settings;
mod stops;
