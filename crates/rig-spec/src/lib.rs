//! YAML in, a resolved team or a list of problems out.
