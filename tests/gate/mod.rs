//! The commands and the hook, driven as users and agents drive them.

mod blame;
mod branch;
mod commands;
mod commit;
mod commit_contents;
mod commit_scripts;
mod delegation;
mod foreign;
mod formatting;
mod judge;
mod lint;
mod observed;
mod payloads;
mod protect;
mod reports;
mod stop;
mod test_first;
mod todo;
mod uncovered;
mod vocabulary;
mod weakened;
mod whose_change;
