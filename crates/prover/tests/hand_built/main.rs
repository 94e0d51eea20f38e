//! The prover on IR that is written by hand. Each proof stands beside a near twin that must not be proved.

mod aliasing;
mod builder;
mod objects;
mod outside;
