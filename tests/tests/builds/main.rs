//! Builds small crates with cargo, as a user would. None of this needs a GPU.

mod c_files;
mod cmake;
mod compile_fail;
mod concepts;
mod copies;
mod crates;
mod declarations;
mod document;
mod external;
mod flags;
#[path = "../../build/generator.rs"]
mod generator;
mod guards;
mod guide;
mod host_templates;
mod incremental;
mod kernels;
mod libraries;
mod like_nvcc;
mod linking;
mod methods;
mod names;
mod objects;
mod ported;
mod property;
mod records;
mod reference;
mod remedies;
mod runs;
mod samples;
mod scratch;
mod set_up;
mod shipping;
mod sources;
mod twins;
