//! Reads, profiles, merges and compares overlapping feeds.
