//! Ids, outcomes, evidence and the rules that judge them.
