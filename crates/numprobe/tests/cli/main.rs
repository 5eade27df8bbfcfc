//! Tests of the built command, as a user runs it.

mod support;
