//! The catalog's rules, and its domains other than notes and code.

mod arguments;
mod chat;
mod compat;
mod dispatcher;
mod files;
mod limits;
mod namespaces;
mod schemas;
mod tasks;
