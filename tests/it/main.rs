//! Tests through the public API and the real binary. They share one executable, which links once.

mod bundle;
mod campaign;
mod chat;
mod clean;
mod clients;
mod compact;
mod conversation;
mod cost;
mod docs;
mod eval;
mod fold;
mod frames;
mod handoff;
mod message;
mod misuse;
mod more_clients;
mod pitfalls;
mod places;
mod readers;
mod render;
mod repair;
mod report;
mod run;
mod stored;
mod subagents;
mod support;
