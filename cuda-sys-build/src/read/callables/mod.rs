//! Kernels and host functions, with their templates.

pub mod function_templates;
pub mod functions;
pub mod hidden_overloads;
pub mod host_templates;
pub mod kernel_templates;
pub mod ports;
pub mod selection;
